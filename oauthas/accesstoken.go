package oauthas

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/internal/inproc"
	"github.com/portico/portico/internal/site"
)

const accessTokenType = "at+jwt" // RFC 9068

type accessClaims struct {
	jwt.RegisteredClaims
	ClientID  string `json:"client_id"`
	SessionID string `json:"sid"`
	Scope     string `json:"scope"`
}

// The claims are checked by hand, because revocation accepts an expired token.
var accessParser = jwt.NewParser(jwt.WithoutClaimsValidation(), jwt.WithStrictDecoding())

func (s *Server) mintAccessToken(at site.Site, session Session, lifetime time.Duration) (string, error) {
	now, key := time.Now(), keyFor(s.accessKeys, session)
	token := jwt.NewWithClaims(jwt.SigningMethodHS256, accessClaims{
		RegisteredClaims: jwt.RegisteredClaims{
			Issuer: at.URL, Subject: session.User, Audience: jwt.ClaimStrings{session.Resource}, ID: random(),
			IssuedAt: jwt.NewNumericDate(now), ExpiresAt: jwt.NewNumericDate(now.Add(lifetime)),
		},
		ClientID: session.Client.ID, SessionID: session.ID, Scope: strings.Join(session.Access.scopes(), " "),
	})
	token.Header["typ"], token.Header["kid"] = accessTokenType, strconv.Itoa(key.Version)
	token.Header[inproc.AccessParam] = true
	return token.SignedString(key.Bytes)
}

// accessToken holds the claims that we use from a verified access token.
type accessToken struct {
	issuer, resource, sessionID string
	access                      Access
	expires                     time.Time
}

// openAccessToken verifies that this site signed the token for its endpoint. It
// does not check expiry. Its errors mean what an Authenticator's do.
func (s *Server) openAccessToken(ctx context.Context, at site.Site, token string) (t accessToken, err error) {
	sum := sha256.Sum256([]byte(token))
	t, known := s.verified.Get(sum)
	if !known {
		if t, err = s.verifyAccessToken(ctx, at, token); err != nil {
			return accessToken{}, err
		}
		s.verified.Add(sum, t)
	}
	switch {
	case t.issuer != at.URL:
		return accessToken{}, caller.ErrNotMine
	case t.resource != s.resource(at):
		return accessToken{}, caller.Refuse("the access token is for another resource")
	}
	return t, nil
}

func (s *Server) verifyAccessToken(ctx context.Context, at site.Site, token string) (accessToken, error) {
	var claims accessClaims
	mine, haveKey := false, false
	_, err := accessParser.ParseWithClaims(token, &claims, func(t *jwt.Token) (any, error) {
		mine = t.Header["typ"] == accessTokenType && claims.Issuer == at.URL
		kid, _ := t.Header["kid"].(string)
		key, ok := usable(s.accessKeys, kid)
		haveKey = ok
		if !mine || !ok || t.Method != jwt.SigningMethodHS256 {
			return nil, jwt.ErrTokenUnverifiable
		}
		return key.Bytes, nil
	})
	if mine && !haveKey {
		session, err := s.liveSession(ctx, at, claims.SessionID)
		if err := cmp.Or(orGone(err, nil), s.checkSecretIsHere(session)); err != nil {
			return accessToken{}, err
		}
	}
	switch {
	case !mine:
		return accessToken{}, caller.ErrNotMine
	case err != nil || claims.ExpiresAt == nil || len(claims.Audience) != 1:
		return accessToken{}, caller.Refuse("the access token is not valid")
	}
	return accessToken{
		issuer: claims.Issuer, resource: claims.Audience[0], sessionID: claims.SessionID,
		access: askedFor(claims.Scope), expires: claims.ExpiresAt.Time,
	}, nil
}

// Authenticate implements caller.Authenticator, for mcpapi only: the host's
// API must not accept these tokens. It reads the session and the user on every
// call, so a revocation takes effect at once. A bearer token that is not an
// at+jwt of this issuer gets caller.ErrNotMine.
func (s *Server) Authenticate(r *http.Request) (caller.Identity, error) {
	token := caller.BearerToken(r)
	if token == inproc.ProbeToken {
		inproc.AnswerProbe[caller.IssuerNamer](r.Context(), s)
		return caller.Identity{}, caller.ErrNotMine
	}
	if !strings.HasPrefix(token, "eyJ") { // how every JWT starts
		return caller.Identity{}, caller.ErrNotMine
	}
	at, err := s.sites.Resolve(r)
	if errors.Is(err, site.ErrUnknown) {
		return caller.Identity{}, caller.ErrNotMine
	}
	if err != nil {
		return caller.Identity{}, err
	}
	t, err := s.openAccessToken(r.Context(), at, token)
	if err != nil {
		return caller.Identity{}, err
	}
	now := time.Now()
	if !now.Before(t.expires) {
		return caller.Identity{}, caller.Refuse("the access token has expired")
	}
	session, err := s.liveSession(r.Context(), at, t.sessionID)
	if err != nil {
		gone := caller.Refuse("the access token's session has been revoked or has expired")
		return caller.Identity{}, orGone(err, gone)
	}
	account, err := s.activeAccount(r.Context(), session.Grant, caller.Refuse)
	if err != nil {
		return caller.Identity{}, err
	}
	s.uses.Note(session.ID, session.LastUsedAt, now)
	id := caller.Identity{
		Kind: caller.OAuth, User: session.User, Tenant: session.Tenant, Session: session.shortID(),
		Client: session.Client.ID, Label: session.Client.Label(), Permissions: slices.Clone(account.Permissions),
		CanWrite: session.Access == ReadWrite && t.access == ReadWrite,
	}
	if !id.CanWrite && session.Access != ReadOnly {
		id.StepUp = ReadWrite.scopes()
	}
	return id, nil
}
