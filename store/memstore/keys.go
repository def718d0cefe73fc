package memstore

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/portico/portico/apikey"
)

var _ apikey.Store = (*Store)(nil)

type keyTable map[string]apikey.Record

// storedKey returns r as a database would: a deep copy, with no status.
func storedKey(r apikey.Record) apikey.Record {
	r.Permissions, r.Status = slices.Clone(r.Permissions), ""
	return r
}

// CreateKey implements [apikey.Store].
func (s *Store) CreateKey(_ context.Context, r apikey.Record) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, taken := s.keys[r.ID]; taken {
		return errors.New("memstore: the key's id is taken")
	}
	s.keys[r.ID] = storedKey(r)
	return nil
}

// GetKey implements [apikey.Store].
func (s *Store) GetKey(_ context.Context, id string) (apikey.Record, error) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	r, ok := s.keys[id]
	if !ok {
		return r, apikey.ErrNotFound
	}
	return storedKey(r), nil
}

// ListKeys implements [apikey.Store].
func (s *Store) ListKeys(_ context.Context, tenant, owner string) ([]apikey.Record, error) {
	return s.keysWhere(func(r apikey.Record) bool { return r.Tenant == tenant && r.Owner == owner }), nil
}

// ListTenantKeys implements [apikey.Store].
func (s *Store) ListTenantKeys(_ context.Context, tenant string) ([]apikey.Record, error) {
	return s.keysWhere(func(r apikey.Record) bool { return r.Tenant == tenant }), nil
}

func (s *Store) keysWhere(wanted func(apikey.Record) bool) []apikey.Record {
	s.mu.RLock()
	defer s.mu.RUnlock()
	var records []apikey.Record
	for _, r := range s.keys {
		if wanted(r) {
			records = append(records, storedKey(r))
		}
	}
	slices.SortFunc(records, func(a, b apikey.Record) int {
		return cmp.Or(b.CreatedAt.Compare(a.CreatedAt), cmp.Compare(a.ID, b.ID))
	})
	return records
}

// RevokeKey implements [apikey.Store].
func (s *Store) RevokeKey(_ context.Context, id string, at time.Time) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if r, ok := s.keys[id]; ok && r.RevokedAt.IsZero() {
		r.RevokedAt = at
		s.keys[id] = r
	}
	return nil
}

// DeleteKey implements [apikey.Store].
func (s *Store) DeleteKey(_ context.Context, id string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.keys, id)
	return nil
}

// TouchKey implements [apikey.Store].
func (s *Store) TouchKey(_ context.Context, id string, at, stale time.Time) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if r, ok := s.keys[id]; ok && !r.LastUsedAt.After(stale) {
		r.LastUsedAt = at
		s.keys[id] = r
	}
	return nil
}
