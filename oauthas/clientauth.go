package oauthas

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/portico/portico/cimd"
	"github.com/portico/portico/internal/site"
)

const (
	assertionType   = "urn:ietf:params:oauth:client-assertion-type:jwt-bearer"
	assertionLeeway = time.Minute
	maxAssertionTTL = time.Hour
)

var assertionAlgorithms = []string{"RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA"}

// clientRequest is a request to the token or revocation endpoint.
type clientRequest struct {
	at        site.Site
	form      url.Values
	clientID  string // only a claim, until authenticateClient has passed
	assertion string
}

func readClientRequest(w http.ResponseWriter, r *http.Request, at site.Site) (clientRequest, error) {
	form, err := readForm(w, r)
	if err != nil {
		return clientRequest{}, err
	}
	q := clientRequest{at: at, form: form, clientID: form.Get("client_id"), assertion: form.Get("client_assertion")}
	name, secret, basic := r.BasicAuth()
	if basic {
		if strings.HasPrefix(secret, "//") && strings.HasSuffix(secret, ":") { // a URL that was not escaped
			name, secret = name+":"+strings.TrimSuffix(secret, ":"), ""
		} else if name, err = url.QueryUnescape(name); err != nil { // RFC 6749 §2.3.1
			return q, invalidClient("the client id in the Authorization header is not URL-encoded")
		}
		if q.clientID = cmp.Or(q.clientID, name); q.clientID != name {
			return q, invalidClient("the Authorization header and client_id name different clients")
		}
	}
	if q.clientID == "" && q.assertion != "" { // RFC 7521 §4.2
		var claims jwt.RegisteredClaims
		_, _, _ = jwt.NewParser().ParseUnverified(q.assertion, &claims) // a broken one names nobody
		q.clientID = claims.Subject
	}
	switch {
	case secret != "" || form.Get("client_secret") != "":
		return q, invalidClient("this server issues no client secrets: send none")
	case q.assertion != "" && form.Get("client_assertion_type") != assertionType:
		return q, invalidClient("client_assertion_type must be " + assertionType)
	case q.clientID == "":
		return q, invalidRequest("client_id is missing")
	}
	return q, nil
}

// authenticateClient checks q against the facts that were saved when c asked
// for access, so that no refresh depends on the client's document.
func (s *Server) authenticateClient(ctx context.Context, q clientRequest, c Client) error {
	switch {
	case q.assertion == "" && c.Public:
		return nil
	case q.assertion == "":
		return invalidClient("this client must authenticate with private_key_jwt")
	case c.JWKSURI == "" && len(c.JWKS) == 0:
		return invalidClient("this client has published no keys for private_key_jwt")
	}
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
	}, jwt.WithValidMethods(assertionAlgorithms), jwt.WithIssuer(c.ID), jwt.WithSubject(c.ID), jwt.WithExpirationRequired(), jwt.WithLeeway(assertionLeeway),
		jwt.WithAudience(q.at.URL, s.endpointURL(q.at, tokenPath), s.endpointURL(q.at, revokePath)))
	switch {
	case keyErr != nil:
		return keyErr
	case errors.Is(err, jwt.ErrTokenInvalidClaims):
		return invalidClient("client_assertion must be unexpired, with the client as iss and sub, and the issuer or this endpoint as aud")
	case err != nil:
		return invalidClient("client_assertion is not a JWT signed by one of the client's keys")
	case claims.ID == "":
		return invalidClient("client_assertion has no jti")
	case time.Until(claims.ExpiresAt.Time) > maxAssertionTTL+assertionLeeway:
		return invalidClient("client_assertion must expire within an hour")
	}
	err = s.config.Store.UseAssertion(ctx, digest(digest(c.ID)+claims.ID), claims.ExpiresAt.Add(assertionLeeway))
	if errors.Is(err, ErrConflict) {
		return invalidClient("client_assertion has been used before")
	}
	if err != nil {
		return fmt.Errorf("recording a client assertion: %w", err)
	}
	s.purgeSome(ctx)
	return nil
}
