package oauthas

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/internal/site"
)

// ErrInToolCall is returned by the methods that manage sessions when they are called inside a tool
// call.
var ErrInToolCall = errors.New("oauthas: sessions cannot be managed from a tool call")

// SessionInfo describes a session, for a "connected apps" page.
type SessionInfo struct {
	// ID is what [Server.Revoke] takes. It is not a secret.
	ID string `json:"id"`
	// ShortID is the start of ID. Show it to the user: it is what an audit hook gets as
	// caller.Identity.Session.
	ShortID string `json:"short_id"`
	Client  Client `json:"client"`
	Access  Access `json:"access"`
	// Destination is where the access went, as the consent page said: a host name
	// like "claude.ai" or "127.0.0.1:5000", or an app's scheme like "cursor://".
	// It is empty if there is a Provider, or if release 0.1.0 opened the session.
	Destination string `json:"destination,omitempty"`
	// Loopback says that Destination is a program on the user's own device.
	Loopback bool `json:"loopback,omitempty"`
	// Provider is the issuer of the identity provider that vouched for the user, if any.
	Provider    string    `json:"provider,omitempty"`
	CreatedAt   time.Time `json:"created_at"`
	RefreshedAt time.Time `json:"refreshed_at"`
	// LastUsedAt is zero if no use is on record. It lags by up to Config.LastUseInterval.
	LastUsedAt time.Time `json:"last_used_at,omitzero"`
	ExpiresAt  time.Time `json:"expires_at"`
}

// Sessions returns a user's live sessions, newest first. The tenant is empty
// unless Config.Tenants or Config.TenantFromLogin is set.
func (s *Server) Sessions(ctx context.Context, tenant, user string) ([]SessionInfo, error) {
	if caller.InToolCall(ctx) {
		return nil, ErrInToolCall
	}
	sessions, err := s.config.Store.Sessions(ctx, tenant, user)
	if err != nil {
		return nil, fmt.Errorf("oauthas: listing sessions: %w", err)
	}
	live := []SessionInfo{}
	for _, v := range sessions {
		if end := s.endOf(v); time.Now().Before(end) {
			live = append(live, SessionInfo{
				ID: v.ID, ShortID: v.shortID(), Client: v.Client, Access: v.Access,
				Destination: v.Destination, Loopback: v.Loopback, Provider: v.Provider,
				CreatedAt: v.CreatedAt, RefreshedAt: v.RefreshedAt, LastUsedAt: v.LastUsedAt, ExpiresAt: end,
			})
		}
	}
	slices.SortFunc(live, func(a, b SessionInfo) int { return b.CreatedAt.Compare(a.CreatedAt) })
	return live, nil
}

// Revoke ends one of a user's sessions. Once it has returned nil, no replica
// accepts that session's tokens. It returns [ErrNotFound] if the user has no
// such session, so the id may come straight from a form.
func (s *Server) Revoke(ctx context.Context, tenant, user, id string) error {
	if caller.InToolCall(ctx) {
		return ErrInToolCall
	}
	session, err := s.session(ctx, id)
	if err != nil {
		return err
	}
	if session.Tenant != tenant || session.User != user {
		return ErrNotFound
	}
	if err := s.config.Store.DeleteSession(ctx, id); err != nil {
		return fmt.Errorf("oauthas: revoking a session: %w", err)
	}
	return nil
}

// RevokeAll ends all of a user's sessions, and voids their unredeemed codes. Call
// it when a password changes or an account is recovered. On a server with no
// tenants, any tenant but "" is an error, since it would match nothing and leave
// the user's sessions working.
func (s *Server) RevokeAll(ctx context.Context, tenant, user string) error {
	if caller.InToolCall(ctx) {
		return ErrInToolCall
	}
	if err := s.config.Store.DeleteSessions(ctx, tenant, user); err != nil {
		return fmt.Errorf("oauthas: revoking sessions: %w", err)
	}
	if tenant != "" && s.config.Tenants == nil && !s.config.TenantFromLogin {
		return fmt.Errorf(`oauthas: the server has no tenants, so no session belongs to %q: pass ""`, tenant)
	}
	return nil
}

// destinationOf names where a redirect URI leads. For an app's own scheme it gives only the scheme,
// since the host name there decides nothing.
func destinationOf(redirectURI string) string {
	scheme, _, _ := strings.Cut(strings.ToLower(redirectURI), ":")
	if scheme == "https" || scheme == "http" {
		return hostOf(redirectURI)
	}
	return scheme + "://"
}

// session reads a session by an id that anyone may have chosen.
func (s *Server) session(ctx context.Context, id string) (Session, error) {
	if !isRandom(id) {
		return Session{}, ErrNotFound
	}
	session, err := s.config.Store.Session(ctx, id)
	if err != nil {
		return Session{}, orGone(fmt.Errorf("oauthas: reading a session: %w", err), ErrNotFound)
	}
	return session, nil
}

// liveSession returns ErrNotFound for a session that has ended or is another site's.
func (s *Server) liveSession(ctx context.Context, at site.Site, id string) (Session, error) {
	session, err := s.session(ctx, id)
	if err == nil && (!s.owns(at, session.Grant) || !time.Now().Before(s.endOf(session))) {
		return Session{}, ErrNotFound
	}
	return session, err
}

// endOf returns when a session ends. It uses the current SessionMax, so that lowering it affects existing
// sessions.
func (s *Server) endOf(session Session) time.Time {
	if limit := session.CreatedAt.Add(s.config.SessionMax); limit.Before(session.ExpiresAt) {
		return limit
	}
	return session.ExpiresAt
}

// orGone returns gone if err means that a record is missing, and otherwise err.
func orGone(err, gone error) error {
	if errors.Is(err, ErrNotFound) {
		return gone
	}
	return err
}
