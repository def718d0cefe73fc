package oauthas

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/portico/portico/cimd"
)

const (
	assertionType   = "urn:ietf:params:oauth:client-assertion-type:jwt-bearer"
	assertionLeeway = time.Minute
	maxAssertionTTL = time.Hour
)

var assertionAlgorithms = []string{"RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256",
	"ES384", "ES512", "EdDSA"}

// Whoever cannot honour a critical extension must refuse the JWT (RFC 7515 §4.1.11).
var errCritical = errors.New("has a crit header, and this server supports no extension")

// verifyAssertion checks a private_key_jwt assertion (RFC 7523 §3), and writes nothing.
func (s *Server) verifyAssertion(ctx context.Context, q clientRequest, c Client) (*jwt.RegisteredClaims, error) {
	var claims jwt.RegisteredClaims
	keys := func(t *jwt.Token) (jwt.VerificationKeySet, error) {
		set, err := keysFor(ctx, s.config.Resolver, t, c.JWKSURI, c.JWKS)
		return set, resolverError(err)
	}
	keyErr, err := parseAssertion(q.assertion, &claims, keys, jwt.WithIssuer(c.ID), jwt.WithSubject(c.ID),
		jwt.WithAudience(q.at.URL, s.endpointURL(q.at, tokenPath), s.endpointURL(q.at, revokePath)))
	switch {
	case keyErr != nil:
		return nil, keyErr
	case errors.Is(err, errCritical):
		return nil, invalidClient("client_assertion " + errCritical.Error())
	case errors.Is(err, jwt.ErrTokenInvalidClaims):
		return nil, invalidClient("client_assertion must be unexpired, with the client as iss and sub, " +
			"and the issuer or this endpoint as aud")
	case err != nil:
		return nil, invalidClient("client_assertion is not a JWT signed by one of the client's keys")
	}
	if problem := assertionProblem(&claims); problem != "" {
		return nil, invalidClient("client_assertion " + problem)
	}
	return &claims, nil
}

// parseAssertion verifies a client's or an identity provider's JWT. It returns
// an error from finding the keys separately from the parser's error, since the
// first may be an outage.
func parseAssertion(
	assertion string, claims jwt.Claims, keys func(*jwt.Token) (jwt.VerificationKeySet, error),
	more ...jwt.ParserOption,
) (keyErr, err error) {
	_, err = jwt.ParseWithClaims(assertion, claims, func(t *jwt.Token) (set any, _ error) {
		if t.Header["crit"] != nil {
			return nil, errCritical
		}
		set, keyErr = keys(t)
		return set, keyErr
	}, append(more, jwt.WithValidMethods(assertionAlgorithms), jwt.WithExpirationRequired(),
		jwt.WithLeeway(assertionLeeway))...)
	return keyErr, err
}

// keysFor returns the keys, at uri or in jwks, that may have signed t.
func keysFor(
	ctx context.Context, r *cimd.Resolver, t *jwt.Token, uri string, jwks []byte,
) (set jwt.VerificationKeySet, err error) {
	kid, _ := t.Header["kid"].(string)
	keys, err := r.Key(ctx, &cimd.Client{JWKSURI: uri, JWKS: jwks}, kid)
	for _, key := range keys {
		set.Keys = append(set.Keys, key)
	}
	return set, err
}

// assertionProblem says what is wrong with an assertion that parseAssertion has passed, or returns "".
func assertionProblem(claims *jwt.RegisteredClaims) string {
	switch {
	case len(claims.Audience) != 1: // any other audience could replay it here
		return "must have only one aud"
	case claims.ID == "":
		return "has no jti"
	case time.Until(claims.ExpiresAt.Time) > maxAssertionTTL+assertionLeeway:
		return "must expire within an hour"
	}
	return ""
}

// spendAssertion records an assertion, if there is one, so that it cannot be
// used again. It runs after every other check, so that a refused request stores
// nothing, and a request that met an outage or a limit can be sent again.
func (s *Server) spendAssertion(ctx context.Context, claims *jwt.RegisteredClaims) error {
	if claims == nil {
		return nil
	}
	err := s.config.Store.UseAssertion(ctx, digest(digest(claims.Issuer)+claims.ID),
		claims.ExpiresAt.Add(assertionLeeway))
	if errors.Is(err, ErrConflict) {
		return invalidClient("client_assertion has been used before")
	}
	if err != nil {
		return fmt.Errorf("recording a client assertion: %w", err)
	}
	s.purgeSome(ctx)
	return nil
}
