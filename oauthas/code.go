package oauthas

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"time"

	"github.com/portico/portico/internal/redirect"
)

var errSpentCode = invalidGrant("the code has been used before")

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
		return Session{}, s.reusedCode(ctx, q, code)
	}

	session := s.newSession(code.SessionID, code.Grant, q)
	session.Destination, session.Loopback = destinationOf(code.RedirectURI), redirect.IsLoopback(code.RedirectURI)
	opened := &session
	verdict := s.checkRedemption(ctx, q, code)
	if verdict != nil {
		if !isBadRequest(verdict) {
			return Session{}, verdict
		}
		opened = nil
	}
	lasting, cancel := outlastCaller(ctx)
	defer cancel()
	err = s.config.Store.SpendCode(lasting, code.ID, opened)
	switch {
	case errors.Is(err, ErrConflict) && q.method == methodPrivateKeyJWT && verdict == nil:
		// Another redemption came first. This request has already passed every check and spent its
		// assertion, so it counts as a replay.
		return Session{}, s.replayed(ctx, "code", code.SessionID, code.Grant)
	case errors.Is(err, ErrConflict):
		return Session{}, s.reusedCode(ctx, q, code)
	case err != nil:
		return Session{}, fmt.Errorf("spending a code: %w", err)
	}
	return session, verdict
}

func (s *Server) checkRedemption(ctx context.Context, q clientRequest, code Code) error {
	switch {
	case !time.Now().Before(code.ExpiresAt):
		return invalidGrant("the code has expired")
	case cmp.Or(q.form.Get("redirect_uri"), code.RedirectURI) != code.RedirectURI: // OAuth 2.1 lets it be left out
		return invalidGrant("redirect_uri is not the one in the authorization request")
	}
	if err := cmp.Or(checkVerifier(q, code), s.checkResource(q.at, q.form)); err != nil {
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

var verifierSyntax = regexp.MustCompile(`^[A-Za-z0-9._~-]{43,128}$`) // RFC 7636 §4.1

// checkVerifier checks that q names the code's client and holds its PKCE verifier.
func checkVerifier(q clientRequest, code Code) error {
	verifier := q.form.Get("code_verifier")
	switch {
	case q.clientID != code.Client.ID:
		return invalidGrant("the code was issued to another client")
	case !verifierSyntax.MatchString(verifier):
		return invalidGrant("code_verifier must be 43 to 128 letters, digits and -._~")
	case !equal(digest(verifier), code.Challenge):
		return invalidGrant("code_verifier does not match code_challenge")
	}
	return nil
}

// reusedCode answers a second use of a code. The session ends only if q passes
// the same checks as the first use, because anyone who has seen the callback URL
// knows the code (OAuth 2.1, "Reuse of Authorization Codes").
func (s *Server) reusedCode(ctx context.Context, q clientRequest, code Code) error {
	if checkVerifier(q, code) != nil {
		return errSpentCode
	}
	ctx, cancel := outlastCaller(ctx) // hanging up must not keep a replay from ending the session
	defer cancel()
	session, err := s.session(ctx, code.SessionID)
	if err != nil {
		return orGone(err, errSpentCode)
	}
	signed, err := s.authenticateHolder(ctx, q, session)
	if err != nil {
		return err
	}
	if err := s.spendAssertion(ctx, signed); err != nil {
		return err
	}
	return s.replayed(ctx, "code", code.SessionID, code.Grant)
}

// isBadRequest reports whether err is the request's fault, and not an outage or a limit.
func isBadRequest(err error) bool {
	refused, ok := errors.AsType[*refusal](err)
	return ok && refused.status == http.StatusBadRequest
}
