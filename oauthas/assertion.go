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

// verifyAssertion checks a private_key_jwt assertion (RFC 7523 §3), and writes nothing.
func (s *Server) verifyAssertion(ctx context.Context, q clientRequest, c Client) (*jwt.RegisteredClaims, error) {
	var claims jwt.RegisteredClaims
	var keyErr error
	_, err := jwt.ParseWithClaims(q.assertion, &claims, func(t *jwt.Token) (any, error) {
		kid, _ := t.Header["kid"].(string)
		keys, err := s.config.Resolver.Key(ctx, &cimd.Client{ID: c.ID, JWKSURI: c.JWKSURI, JWKS: c.JWKS}, kid)
		var set jwt.VerificationKeySet
		for _, key := range keys {
			set.Keys = append(set.Keys, key)
		}
		keyErr = resolverError(err)
		return set, keyErr
	}, jwt.WithValidMethods(assertionAlgorithms), jwt.WithIssuer(c.ID), jwt.WithSubject(c.ID),
		jwt.WithExpirationRequired(), jwt.WithLeeway(assertionLeeway),
		jwt.WithAudience(q.at.URL, s.endpointURL(q.at, tokenPath), s.endpointURL(q.at, revokePath)))
	switch {
	case keyErr != nil:
		return nil, keyErr
	case errors.Is(err, jwt.ErrTokenInvalidClaims):
		return nil, invalidClient("client_assertion must be unexpired, with the client as iss and sub, " +
			"and the issuer or this endpoint as aud")
	case err != nil:
		return nil, invalidClient("client_assertion is not a JWT signed by one of the client's keys")
	case claims.ID == "":
		return nil, invalidClient("client_assertion has no jti")
	case time.Until(claims.ExpiresAt.Time) > maxAssertionTTL+assertionLeeway:
		return nil, invalidClient("client_assertion must expire within an hour")
	}
	return &claims, nil
}

// spendAssertion makes an assertion, if there is one, single-use. It follows
// every other check, so that a refused request takes no row and one that met an
// outage or a limit can be sent again.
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
