package memstore

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/portico/portico/oauthas"
)

var _ oauthas.Store = (*Store)(nil)

type oauthTables struct {
	requests   map[string]oauthas.Request
	codes      map[string]oauthas.Code
	sessions   map[string]oauthas.Session
	assertions map[string]time.Time
}

func newOAuthTables() oauthTables {
	return oauthTables{map[string]oauthas.Request{}, map[string]oauthas.Code{}, map[string]oauthas.Session{},
		map[string]time.Time{}}
}

func lookUp[T any](s *Store, table map[string]T, id string) (T, error) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	v, ok := table[id]
	if !ok {
		return v, oauthas.ErrNotFound
	}
	return v, nil
}

// CreateRequest implements [oauthas.Store].
func (s *Store) CreateRequest(_ context.Context, r oauthas.Request) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.oauth.requests[r.ID] = r
	return nil
}

// Request implements [oauthas.Store].
func (s *Store) Request(_ context.Context, id string) (oauthas.Request, error) {
	return lookUp(s, s.oauth.requests, id)
}

// AnswerRequest implements [oauthas.Store].
func (s *Store) AnswerRequest(_ context.Context, id string, code *oauthas.Code) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, ok := s.oauth.requests[id]; !ok {
		return oauthas.ErrConflict
	}
	delete(s.oauth.requests, id)
	if code != nil {
		s.oauth.codes[code.ID] = *code
	}
	return nil
}

// Code implements [oauthas.Store].
func (s *Store) Code(_ context.Context, id string) (oauthas.Code, error) {
	return lookUp(s, s.oauth.codes, id)
}

// SpendCode implements [oauthas.Store].
func (s *Store) SpendCode(_ context.Context, id string, session *oauthas.Session) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	code, ok := s.oauth.codes[id]
	if !ok || code.Spent {
		return oauthas.ErrConflict
	}
	code.Spent = true
	s.oauth.codes[id] = code
	if session != nil {
		s.oauth.sessions[session.ID] = *session
	}
	return nil
}

// Session implements [oauthas.Store].
func (s *Store) Session(_ context.Context, id string) (oauthas.Session, error) {
	return lookUp(s, s.oauth.sessions, id)
}

// Sessions implements [oauthas.Store].
func (s *Store) Sessions(_ context.Context, tenant, user string) ([]oauthas.Session, error) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return slices.DeleteFunc(slices.Collect(maps.Values(s.oauth.sessions)), func(v oauthas.Session) bool {
		return v.Tenant != tenant || v.User != user
	}), nil
}

// RotateSession implements [oauthas.Store].
func (s *Store) RotateSession(_ context.Context, id string, next oauthas.Rotation) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	session, ok := s.oauth.sessions[id]
	if !ok || session.Generation != next.Generation-1 {
		return oauthas.ErrConflict
	}
	session.Rotation = next
	s.oauth.sessions[id] = session
	return nil
}

// TouchSession implements [oauthas.Store].
func (s *Store) TouchSession(_ context.Context, id string, at, stale time.Time) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if session, ok := s.oauth.sessions[id]; ok && !session.LastUsedAt.After(stale) {
		session.LastUsedAt = at
		s.oauth.sessions[id] = session
	}
	return nil
}

// DeleteSession implements [oauthas.Store].
func (s *Store) DeleteSession(_ context.Context, id string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.oauth.sessions, id)
	return nil
}

// DeleteSessions implements [oauthas.Store].
func (s *Store) DeleteSessions(_ context.Context, tenant, user string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.oauth.codes, func(_ string, v oauthas.Code) bool { return v.Tenant == tenant && v.User == user })
	maps.DeleteFunc(s.oauth.sessions, func(_ string, v oauthas.Session) bool {
		return v.Tenant == tenant && v.User == user
	})
	return nil
}

// UseAssertion implements [oauthas.Store].
func (s *Store) UseAssertion(_ context.Context, id string, expires time.Time) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, used := s.oauth.assertions[id]; used {
		return oauthas.ErrConflict
	}
	s.oauth.assertions[id] = expires
	return nil
}

// OpenSession implements [oauthas.Store].
func (s *Store) OpenSession(_ context.Context, assertionID string, expires time.Time, session oauthas.Session) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, used := s.oauth.assertions[assertionID]; used {
		return oauthas.ErrConflict
	}
	s.oauth.assertions[assertionID], s.oauth.sessions[session.ID] = expires, session
	return nil
}

// Purge implements [oauthas.Store].
func (s *Store) Purge(_ context.Context, before time.Time, limit int) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return deleteUpTo(s.oauth.requests, limit, func(v oauthas.Request) bool { return v.ExpiresAt.Before(before) }) +
		deleteUpTo(s.oauth.codes, limit, func(v oauthas.Code) bool { return v.ExpiresAt.Before(before) }) +
		deleteUpTo(s.oauth.sessions, limit, func(v oauthas.Session) bool { return v.ExpiresAt.Before(before) }) +
		deleteUpTo(s.oauth.assertions, limit, before.After), nil
}

func deleteUpTo[T any](table map[string]T, limit int, expired func(T) bool) (n int) {
	for id, v := range table {
		if n < limit && expired(v) {
			delete(table, id)
			n++
		}
	}
	return n
}
