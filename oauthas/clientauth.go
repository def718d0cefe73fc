package oauthas

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"strings"

	"github.com/golang-jwt/jwt/v5"

	"github.com/portico/portico/internal/site"
)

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
		} else {
			name, err = url.QueryUnescape(name) // RFC 6749 §2.3.1
		}
		if err != nil {
			return q, invalidClient("the client id in the Authorization header is not URL-encoded")
		}
		q.clientID = cmp.Or(q.clientID, name)
		if q.clientID != name {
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
	}
	return q, nil
}

// method returns the way in which q claims to authenticate.
func (q clientRequest) method() string {
	if q.assertion != "" {
		return methodPrivateKeyJWT
	}
	return methodNone
}

// namesAnother reports whether q claims to come from a client other than c. Only
// with a code must a public client name itself at all (RFC 6749 §3.2.1).
func (q clientRequest) namesAnother(c Client) bool { return q.clientID != "" && q.clientID != c.ID }

// authenticateClient checks q against the facts that were saved when c asked
// for access, so that no refresh depends on the client's document. It returns
// the client's assertion, if any, for spendAssertion.
func (s *Server) authenticateClient(ctx context.Context, q clientRequest, c Client) (*jwt.RegisteredClaims, error) {
	if c.Kind == PreregisteredClient { // here the operator's latest word is at hand
		listed, ok := s.listedClient(ctx, c.ID)
		if !ok {
			return nil, invalidClient("this server no longer allows the client")
		}
		c = factsOf(listed, c.Kind)
	}
	switch {
	case q.assertion == "" && c.Public:
		return nil, nil
	case q.assertion == "":
		return nil, invalidClient("this client must authenticate with private_key_jwt")
	case c.JWKSURI == "" && len(c.JWKS) == 0:
		return nil, invalidClient("this client has published no keys for private_key_jwt")
	}
	return s.verifyAssertion(ctx, q, c)
}
