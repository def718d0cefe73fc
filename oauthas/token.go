package oauthas

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/portico/portico/internal/site"
)

// The grant types.
const (
	grantCode      = "authorization_code"
	grantRefresh   = "refresh_token"
	grantJWTBearer = "urn:ietf:params:oauth:grant-type:jwt-bearer"
)

func (s *Server) grantTypes() []string {
	if s.enterprise != nil {
		return []string{grantCode, grantRefresh, grantJWTBearer}
	}
	return []string{grantCode, grantRefresh}
}

type tokenReply struct {
	AccessToken  string `json:"access_token"`
	TokenType    string `json:"token_type"`
	ExpiresIn    int64  `json:"expires_in"`
	RefreshToken string `json:"refresh_token,omitempty"`
	Scope        string `json:"scope"`
	Resource     string `json:"resource,omitempty"`
}

// token serves the token endpoint (RFC 6749 §3.2).
func (s *Server) token(w http.ResponseWriter, r *http.Request, at site.Site) error {
	q, err := s.readClientRequest(w, r, at)
	if err != nil {
		return err
	}
	session, err := s.grant(r.Context(), q)
	if err != nil {
		return err
	}
	// At least a second, because clients read an expires_in of 0 as never.
	lifetime := max(time.Second, min(s.config.AccessTTL, time.Until(s.endOf(session)).Round(time.Second)))
	signed, err := s.mintAccessToken(at, session, lifetime)
	if err != nil {
		return err
	}
	reply := tokenReply{
		AccessToken: signed, TokenType: "Bearer", ExpiresIn: int64(lifetime.Seconds()),
		Scope: strings.Join(session.Access.scopes(), " "),
	}
	if session.Provider == "" {
		reply.RefreshToken = s.mintRefreshToken(session)
	} else { // the client must go back to the provider, which stays in control
		reply.Resource = session.Resource
	}
	site.JSON(w, http.StatusOK, reply)
	return nil
}

// grant returns the session for which q gets a token, with the access that the token should have.
func (s *Server) grant(ctx context.Context, q clientRequest) (session Session, err error) {
	switch grantType := q.form.Get("grant_type"); {
	case grantType == "":
		return Session{}, invalidRequest("grant_type is missing")
	case !slices.Contains(s.grantTypes(), grantType):
		return Session{}, badRequest("unsupported_grant_type",
			"grant_type must be "+strings.Join(s.grantTypes(), " or "))
	case grantType == grantCode:
		return s.redeem(ctx, q)
	case grantType == grantRefresh:
		session, err = s.refresh(ctx, q)
	default:
		session, err = s.exchange(ctx, q)
	}
	// With these grant types, a client may ask for less access than the session
	// has. If it asks for more, it gets what was granted, because clients
	// repeat their first scope after a read-only approval.
	if askedFor(q.form.Get("scope")) == Read {
		session.Access = Read
	}
	return session, err
}

// newSession returns the session that q opens now.
func (s *Server) newSession(id string, g Grant, q clientRequest) Session {
	session := Session{ID: id, Grant: g, Salt: random(), CreatedAt: time.Now()}
	session.Rotation = s.issuedAt(session.CreatedAt, session)
	session.AuthMethod = q.method
	return session
}

// replayed revokes the session of a code or token that was used twice, since
// one of its two holders must be a thief. It returns the error for this
// request.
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

// outlastCaller returns a context for a write that must finish even if the caller hangs up.
func outlastCaller(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), 15*time.Second)
}
