package oauthas

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"
)

// maxRetired is how many of a session's replaced refresh tokens can be within their grace period at once.
const maxRetired = 256

// The default graces. A desktop client, whose code goes to a loopback address, can run several processes on one
// stored token, and one of them may refresh minutes after the others.
const (
	defaultGrace  = time.Minute
	loopbackGrace = 10 * time.Minute
)

var errRefreshToken = invalidGrant("the refresh token is not valid, or its session has ended; sign in again")

// refresh returns the session whose current tokens the client should get.
func (s *Server) refresh(ctx context.Context, q clientRequest) (Session, error) {
	if q.form.Get("refresh_token") == "" {
		return Session{}, invalidRequest("refresh_token is missing")
	}
	session, generation, err := s.openRefreshToken(ctx, q.at, q.form.Get("refresh_token"))
	if err != nil {
		return Session{}, orGone(err, errRefreshToken)
	}
	if q.namesAnother(session.Client) {
		return Session{}, invalidGrant("the refresh token was issued to another client")
	}
	signed, err := s.authenticateHolder(ctx, q, session)
	if err != nil {
		return Session{}, err
	}
	stale := s.stale(session, generation)
	if !stale { // nothing may keep a replay from ending the session
		if err := s.checkRefresh(ctx, q, session); err != nil {
			return Session{}, err
		}
	}
	switch err := s.spendAssertion(ctx, signed); {
	case err != nil:
		return Session{}, err
	case stale:
		return Session{}, s.replayed(ctx, "refresh token", session.ID, session.Grant)
	case generation < session.Generation:
		return session, nil // within the grace: nothing rotates and nothing is extended
	}
	return s.rotate(ctx, q, session)
}

// checkRefresh runs before the token rotates, so that a disabled user's token works again once the user is
// enabled.
func (s *Server) checkRefresh(ctx context.Context, q clientRequest, session Session) error {
	if err := s.checkResource(q.at, q.form); err != nil {
		return err
	}
	if _, err := s.admit(ctx, session.Grant, invalidGrant); err != nil {
		return err
	}
	return s.limit(ctx, "refreshes:"+session.ID, s.config.Limits.Refreshes)
}

func (s *Server) rotate(ctx context.Context, q clientRequest, session Session) (Session, error) {
	now := time.Now()
	next := s.issuedAt(now, session)
	next.Generation, next.AuthMethod = session.Generation+1, session.AuthMethod
	// If the session has no recorded method, record this one. That is safe because only the real
	// client has credentials: a thief would have to use "none".
	if next.AuthMethod == "" && q.method != methodNone {
		next.AuthMethod = q.method
	}
	next.Retired = []time.Time{now}
	for _, retired := range session.Retired {
		if len(next.Retired) == maxRetired || !s.inGrace(session, retired) {
			break
		}
		next.Retired = append(next.Retired, retired)
	}
	err := s.config.Store.RotateSession(ctx, session.ID, next)
	if err == nil {
		session.Rotation = next
		return session, nil
	}
	if !errors.Is(err, ErrConflict) {
		return Session{}, fmt.Errorf("rotating a refresh token: %w", err)
	}
	// Another request rotated the session first, so the token that we hold has just been retired.
	latest, err := s.liveSession(ctx, q.at, session.ID)
	if err := cmp.Or(err, s.checkSecretIsHere(latest)); err != nil {
		return Session{}, orGone(err, errRefreshToken)
	}
	if s.stale(latest, session.Generation) {
		return Session{}, s.replayed(ctx, "refresh token", session.ID, session.Grant)
	}
	return latest, nil
}

// issuedAt returns the Rotation for a refresh token that is issued now.
func (s *Server) issuedAt(now time.Time, session Session) Rotation {
	session.ExpiresAt = now.Add(s.config.SessionIdle)
	return Rotation{SecretVersion: s.refreshKeys.Signing().Version, RefreshedAt: now, ExpiresAt: s.endOf(session)}
}

// stale reports whether the generation was replaced longer ago than the grace.
func (s *Server) stale(session Session, generation int64) bool {
	behind := session.Generation - generation
	return behind > 0 && (behind > int64(len(session.Retired)) || !s.inGrace(session, session.Retired[behind-1]))
}

func (s *Server) inGrace(session Session, retired time.Time) bool {
	grace := cmp.Or(s.config.RefreshGrace, defaultGrace)
	if session.Loopback {
		grace = cmp.Or(s.config.RefreshGrace, loopbackGrace)
	}
	return grace > 0 && time.Since(retired) <= grace
}
