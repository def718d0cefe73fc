package oauthas

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/golang-jwt/jwt/v5"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/cimd"
	"github.com/portico/portico/internal/site"
)

// These come from draft-ietf-oauth-identity-assertion-authz-grant.
const (
	idJAGType    = "oauth-id-jag+jwt"
	idJAGProfile = "urn:ietf:params:oauth:grant-profile:id-jag"
)

const maxIssuerBytes = 2048

var errSpentGrant = invalidGrant("the assertion has been used before; get a new one from the identity provider")

// grantClaims is what an identity provider's assertion says.
type grantClaims struct {
	jwt.RegisteredClaims
	ClientID     string           `json:"client_id"`
	Resource     jwt.ClaimStrings `json:"resource"`
	Scope        jwt.ClaimStrings `json:"scope"`
	Organization string           `json:"tenant"`
	HostTenant   string           `json:"aud_tenant"`
	Email        string           `json:"email"`
	all          map[string]any
}

// UnmarshalJSON also keeps every claim, for Subject.Claims. It matches names
// exactly, so that a custom claim like "Email" cannot stand in for one of ours.
func (c *grantClaims) UnmarshalJSON(data []byte) error {
	type plain grantClaims
	return cmp.Or(json.Unmarshal(data, (*plain)(c)), json.Unmarshal(data, &c.all))
}

// exchange returns the session for an identity provider's assertion.
func (s *Server) exchange(ctx context.Context, q clientRequest) (Session, error) {
	switch "" {
	case q.clientID:
		return Session{}, invalidRequest("client_id is missing")
	case q.form.Get("assertion"):
		return Session{}, invalidRequest("assertion is missing")
	}
	provider, claims, err := s.verifyGrant(ctx, q.at, q.form.Get("assertion"))
	if err != nil {
		return Session{}, err
	}
	access, scopeErr := claims.access()
	if err := cmp.Or(s.checkGrant(q, claims), scopeErr, s.checkResource(q.at, q.form)); err != nil {
		return Session{}, err
	}
	// The provider has named this client, so no stranger can make us fetch a document here.
	found, kind, err := s.describeClient(ctx, q.clientID)
	if err != nil {
		return Session{}, err
	}
	g := Grant{
		Tenant: provider.Tenant, Client: factsOf(found, kind), Resource: s.resource(q.at), Access: access,
		Provider: provider.Issuer,
	}
	signed, err := s.authenticateClient(ctx, q, g.Client)
	if err != nil {
		return Session{}, err
	}
	if g.User, err = s.userOf(ctx, provider, claims); err != nil {
		return Session{}, err
	}
	if _, err := s.admit(ctx, g, invalidGrant); err != nil {
		return Session{}, err
	}
	if err := s.limit(ctx, "exchanges:"+digest(g.Tenant)+g.User, s.config.Limits.Refreshes); err != nil {
		return Session{}, err
	}
	if err := s.spendAssertion(ctx, signed); err != nil {
		return Session{}, err
	}
	return s.openFor(ctx, q, g, claims)
}

// verifyGrant checks that a listed provider signed the assertion for this server, and that it is current.
func (s *Server) verifyGrant(ctx context.Context, at site.Site, assertion string) (Provider, *grantClaims, error) {
	var (
		claims   grantClaims
		provider Provider
	)
	keys := func(t *jwt.Token) (set jwt.VerificationKeySet, err error) {
		// The type keeps an ID token, which the same keys sign, from passing for a grant.
		if typ, _ := t.Header["typ"].(string); strings.TrimPrefix(strings.ToLower(typ), "application/") != idJAGType {
			return set, invalidGrant("the assertion's typ must be " + idJAGType)
		}
		// The host may look the issuer up in a database, which could fail on a long value or a NUL.
		if len(claims.Issuer) > maxIssuerBytes || strings.ContainsRune(claims.Issuer, 0) {
			return set, invalidGrant("the assertion's iss is not an issuer")
		}
		if provider, err = s.providerOf(ctx, at, &claims); err != nil {
			return set, err
		}
		set, err = keysFor(ctx, s.enterprise.keys, t, provider.JWKSURI, provider.JWKS)
		return set, providerKeyError(err)
	}
	refused, err := parseAssertion(assertion, &claims, keys, jwt.WithAudience(at.URL), jwt.WithIssuedAt())
	switch {
	case refused != nil:
		return provider, nil, refused
	case errors.Is(err, errCritical):
		return provider, nil, invalidGrant("the assertion " + errCritical.Error())
	case errors.Is(err, jwt.ErrTokenMalformed):
		return provider, nil, invalidGrant("the assertion is not a JWT, repeats a claim, or has one of the wrong type")
	case errors.Is(err, jwt.ErrTokenInvalidClaims):
		return provider, nil, invalidGrant("the assertion must be current, with " + at.URL + " as its aud")
	case err != nil:
		return provider, nil, invalidGrant("the assertion is not signed by one of the identity provider's keys")
	}
	if problem := assertionProblem(&claims.RegisteredClaims); problem != "" {
		return provider, nil, invalidGrant("the assertion " + problem)
	}
	return provider, &claims, nil
}

// providerKeyError rewords an error of cimd, which speaks of a client's keys.
func providerKeyError(err error) error {
	if errors.Is(err, cimd.ErrUnavailable) {
		return outage("the identity provider's keys could not be fetched; try again later", err)
	}
	if err != nil {
		return invalidGrant("the identity provider has no usable key with the assertion's kid")
	}
	return nil
}

// checkGrant checks what a genuine assertion says against the request and this server.
func (s *Server) checkGrant(q clientRequest, claims *grantClaims) error {
	ours := func(resource string) bool {
		return resource != "" && s.checkResource(q.at, url.Values{"resource": {resource}}) == nil
	}
	switch {
	case claims.Subject == "" || claims.IssuedAt == nil:
		return invalidGrant("the assertion needs sub and iat")
	case claims.ClientID != q.clientID:
		return invalidGrant("the assertion was issued to another client")
	case claims.all["resource"] != nil && !slices.ContainsFunc(claims.Resource, ours):
		return badRequest("invalid_target", "the assertion's resource must be "+s.resource(q.at))
	// To ignore either of these would grant more than the provider did.
	case claims.all["cnf"] != nil:
		return invalidGrant("the assertion is bound to a key by cnf, which this server cannot check")
	case claims.all["authorization_details"] != nil:
		return invalidGrant("the assertion has authorization_details, which this server does not support")
	}
	return nil
}

// access returns the most that the provider allows. Without the write scope
// that is ReadOnly, not Read, because the client would gain nothing by asking
// again.
func (c *grantClaims) access() (Access, error) {
	if c.all["scope"] == nil {
		return ReadWrite, nil
	}
	scopes := strings.Fields(strings.Join(c.Scope, " "))
	if slices.Contains(scopes, scopeWrite) {
		return ReadWrite, nil
	}
	if slices.Contains(scopes, scopeRead) {
		return ReadOnly, nil
	}
	return "", badRequest("invalid_scope", "the assertion's scope has neither "+scopeRead+" nor "+scopeWrite)
}

func (s *Server) userOf(ctx context.Context, p Provider, claims *grantClaims) (string, error) {
	const nobody = "the assertion's subject has no account here"
	subject := Subject{Provider: p, ID: claims.Subject, Email: claims.Email, Claims: claims.all}
	user, err := s.enterprise.User(ctx, subject)
	if refused, ok := errors.AsType[*caller.RefusedError](err); ok {
		return "", invalidGrant(cmp.Or(refused.Reason, nobody))
	}
	if err != nil {
		return "", fmt.Errorf("the Enterprise.User function: %w", err)
	}
	if user == "" {
		return "", invalidGrant(nobody)
	}
	return user, nil
}

// openFor returns the session for an assertion, and opens it on first use. The
// draft lets a client send an assertion again for a new token. That is safe
// only from a client that authenticates, and it must not bring back a session
// that was revoked.
func (s *Server) openFor(ctx context.Context, q clientRequest, g Grant, claims *grantClaims) (Session, error) {
	// A jti is unique only within its provider, and two tenants may each give a provider the same issuer.
	assertionID := digest(fmt.Sprintf("id-jag %q %q %q %q", g.Tenant, claims.Issuer, claims.Organization, claims.ID))
	// Tokens name their session, and last longer than the record of the jti. So the id is
	// derived from everything that was granted, and a reused jti can never lead to an older
	// session.
	id := sha256.Sum256(fmt.Appendf(nil, "%s %d %q %q %s %s",
		assertionID, claims.ExpiresAt.Unix(), g.User, g.Client.ID, g.Access, q.method))
	session := s.newSession(base64url.EncodeToString(id[:randomBytes]), g, q)
	session.ExpiresAt = time.Now().Add(max(0, time.Until(claims.ExpiresAt.Time)) + s.config.AccessTTL)
	err := s.config.Store.OpenSession(ctx, assertionID, claims.ExpiresAt.Add(assertionLeeway), session)
	if err == nil {
		s.purgeSome(ctx)
		return session, nil
	}
	if !errors.Is(err, ErrConflict) {
		return Session{}, fmt.Errorf("opening a session: %w", err)
	}
	if q.method == methodNone {
		return Session{}, errSpentGrant
	}
	first, err := s.liveSession(ctx, q.at, session.ID)
	return first, orGone(err, errSpentGrant)
}
