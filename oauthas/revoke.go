package oauthas

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/internal/site"
)

// revoke ends the session of an access or refresh token (RFC 7009).
func (s *Server) revoke(w http.ResponseWriter, r *http.Request, at site.Site) error {
	q, err := s.readClientRequest(w, r, at)
	if err != nil {
		return err
	}
	if q.form.Get("token") == "" {
		return invalidRequest("token is missing")
	}
	session, err := s.sessionOf(r.Context(), at, q.form.Get("token"))
	switch {
	case errors.Is(err, ErrNotFound): // §2.2: a token that is not valid is no error
		w.WriteHeader(http.StatusOK)
		return nil
	case err != nil:
		return err
	case q.namesAnother(session.Client):
		return badRequest("unauthorized_client", "the token was issued to another client")
	}
	signed, err := s.authenticateHolder(r.Context(), q, session)
	if err != nil {
		return err
	}
	if err := s.spendAssertion(r.Context(), signed); err != nil {
		return err
	}
	ctx, cancel := outlastCaller(r.Context()) // a client that signs out may not wait
	defer cancel()
	if err := s.config.Store.DeleteSession(ctx, session.ID); err != nil {
		return fmt.Errorf("revoking a session: %w", err)
	}
	w.WriteHeader(http.StatusOK)
	return nil
}

func (s *Server) sessionOf(ctx context.Context, at site.Site, token string) (Session, error) {
	if strings.HasPrefix(token, refreshPrefix) {
		session, _, err := s.openRefreshToken(ctx, at, token)
		return session, err
	}
	t, err := s.openAccessToken(ctx, at, token)
	if _, refused := errors.AsType[*caller.RefusedError](err); refused || errors.Is(err, caller.ErrNotMine) {
		return Session{}, ErrNotFound
	}
	if err != nil {
		return Session{}, err
	}
	return s.liveSession(ctx, at, t.sessionID)
}
