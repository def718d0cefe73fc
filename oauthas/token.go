package oauthas

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/portico/portico/internal/redirect"
	"github.com/portico/portico/internal/site"
)

// token serves the token endpoint (RFC 6749 §3.2).
func (s *Server) token(w http.ResponseWriter, r *http.Request, at site.Site) error {
	q, err := readClientRequest(w, r, at)
	if err != nil {
		return err
	}
	var session Session
	switch q.form.Get("grant_type") {
	case "authorization_code":
		session, err = s.redeem(r.Context(), q)
	case "refresh_token":
		session, err = s.refresh(r.Context(), q)
		// A refresh may ask for less. Asking for more gets what was granted,
		// because clients repeat their first scope after a read-only approval.
		if askedFor(q.form.Get("scope")) == Read {
			session.Access = Read
		}
	case "":
		err = invalidRequest("grant_type is missing")
	default:
		err = badRequest("unsupported_grant_type", "grant_type must be authorization_code or refresh_token")
	}
	if err != nil {
		return err
	}
	// At least a second, because clients read an expires_in of 0 as never.
	lifetime := max(time.Second, min(s.config.AccessTTL, time.Until(s.endOf(session)).Round(time.Second)))
	accessToken, err := s.mintAccessToken(at, session, lifetime)
	if err != nil {
		return err
	}
	site.JSON(w, http.StatusOK, struct {
		AccessToken  string `json:"access_token"`
		TokenType    string `json:"token_type"`
		ExpiresIn    int64  `json:"expires_in"`
		RefreshToken string `json:"refresh_token"`
		Scope        string `json:"scope"`
	}{accessToken, "Bearer", int64(lifetime.Seconds()), s.mintRefreshToken(session),
		strings.Join(session.Access.scopes(), " ")})
	return nil
}

// redeem turns a code into a session. A refusal spends the code, so that a
// verifier cannot be guessed at; an outage leaves it for the client's retry.
func (s *Server) redeem(ctx context.Context, q clientRequest) (Session, error) {
	switch "" {
	case q.clientID:
		return Session{}, invalidRequest("client_id is missing")
	case q.form.Get("code"):
		return Session{}, invalidRequest("code is missing")
	}
	code, err := s.config.Store.Code(ctx, digest(q.form.Get("code")))
	switch {
	case err != nil && !errors.Is(err, ErrNotFound):
		return Session{}, fmt.Errorf("reading a code: %w", err)
	case err != nil || !s.owns(q.at, code.Grant):
		return Session{}, invalidGrant("the code is not valid")
	case code.Spent:
		return Session{}, s.replayed(ctx, "code", code.SessionID, code.Grant)
	}

	now := time.Now()
	session := Session{
		ID: code.SessionID, Grant: code.Grant, Salt: random(), CreatedAt: now, AuthMethod: q.method(),
		Destination: destinationOf(code.RedirectURI), Loopback: redirect.IsLoopback(code.RedirectURI),
	}
	session.Rotation = s.issuedAt(now, session)
	opened := &session
	verdict := s.checkRedemption(ctx, q, code)
	if verdict != nil {
		if refused, ok := errors.AsType[*refusal](verdict); !ok || refused.status != http.StatusBadRequest {
			return Session{}, verdict
		}
		opened = nil
	}
	lasting, cancel := outlastCaller(ctx)
	defer cancel()
	if err := s.config.Store.SpendCode(lasting, code.ID, opened); errors.Is(err, ErrConflict) {
		return Session{}, s.replayed(ctx, "code", code.SessionID, code.Grant)
	} else if err != nil {
		return Session{}, fmt.Errorf("spending a code: %w", err)
	}
	return session, verdict
}

var verifierSyntax = regexp.MustCompile(`^[A-Za-z0-9._~-]{43,128}$`) // RFC 7636 §4.1

func (s *Server) checkRedemption(ctx context.Context, q clientRequest, code Code) error {
	verifier := q.form.Get("code_verifier")
	switch {
	case !time.Now().Before(code.ExpiresAt):
		return invalidGrant("the code has expired")
	case q.clientID != code.Client.ID:
		return invalidGrant("the code was issued to another client")
	case cmp.Or(q.form.Get("redirect_uri"), code.RedirectURI) != code.RedirectURI: // OAuth 2.1 lets it be left out
		return invalidGrant("redirect_uri is not the one in the authorization request")
	case !verifierSyntax.MatchString(verifier):
		return invalidGrant("code_verifier must be 43 to 128 letters, digits and -._~")
	case !equal(digest(verifier), code.Challenge):
		return invalidGrant("code_verifier does not match code_challenge")
	}
	if err := s.checkResource(q.at, q.form); err != nil {
		return err
	}
	signed, err := s.authenticateClient(ctx, q, code.Client)
	if err != nil {
		return err
	}
	if _, err := s.admit(ctx, code.Grant, invalidGrant); err != nil {
		return err
	}
	return s.spendAssertion(ctx, signed)
}

// replayed revokes the session of a code or token that was used again, since
// one of its two holders is a thief, and returns the answer for this one.
func (s *Server) replayed(ctx context.Context, what, sessionID string, g Grant) error {
	ctx, cancel := outlastCaller(ctx)
	defer cancel()
	if err := s.config.Store.DeleteSession(ctx, sessionID); err != nil {
		return fmt.Errorf("revoking the session of a replayed %s: %w", what, err)
	}
	s.config.Logger.WarnContext(ctx, "oauthas: a "+what+" was used again, so its session has ended",
		"session", sessionID, "tenant", g.Tenant, "user", g.User, "client", g.Client.Label())
	return invalidGrant("the " + what + " has been used before, so its session has ended; sign in again")
}

// outlastCaller returns a context for a write that hanging up must not prevent.
func outlastCaller(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), 15*time.Second)
}
