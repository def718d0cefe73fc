package oauthas

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/golang-jwt/jwt/v5"

	"github.com/portico/portico/internal/site"
)

// The ways in which a client may authenticate.
const (
	methodNone          = "none"
	methodPrivateKeyJWT = "private_key_jwt"
	methodSecretBasic   = "client_secret_basic"
	methodSecretPost    = "client_secret_post"
	// methodSecret stands for both ways to send a secret, because client libraries try one and then
	// the other.
	methodSecret = "client_secret"
)

// clientRequest is a request to the token or revocation endpoint.
type clientRequest struct {
	at        site.Site
	form      url.Values
	clientID  string // only a claim, until authenticateClient has passed
	method    string
	assertion string
}

// readClientRequest also checks a secret, if there is one, since that needs no record.
func (s *Server) readClientRequest(w http.ResponseWriter, r *http.Request, at site.Site) (clientRequest, error) {
	form, err := readForm(w, r)
	if err != nil {
		return clientRequest{}, err
	}
	name, basicSecret, err := readBasic(r)
	if err != nil {
		return clientRequest{}, err
	}
	q := clientRequest{
		at: at, form: form, method: methodNone,
		clientID: cmp.Or(form.Get("client_id"), name), assertion: form.Get("client_assertion"),
	}
	if name != "" && name != q.clientID {
		return q, invalidClient("the Authorization header and client_id name different clients")
	}
	secrets := []string{basicSecret, form.Get("client_secret")}
	secrets = slices.DeleteFunc(secrets, func(s string) bool { return s == "" })
	switch {
	case len(secrets) > 0 && q.assertion != "":
		return q, invalidClient("send a client secret or client_assertion, not both")
	case len(secrets) > 0:
		q.method = methodSecret
		return q, s.checkSecrets(q.clientID, secrets)
	case q.assertion == "":
		return q, nil
	case form.Get("client_assertion_type") != assertionType:
		return q, invalidClient("client_assertion_type must be " + assertionType)
	}
	q.method = methodPrivateKeyJWT
	if q.clientID == "" { // RFC 7521 §4.2
		var claims jwt.RegisteredClaims
		_, _, _ = jwt.NewParser().ParseUnverified(q.assertion, &claims) // a broken one names nobody
		q.clientID = claims.Subject
	}
	return q, nil
}

// readBasic returns the client id in the Authorization header, if any, and the secret as it was sent.
func readBasic(r *http.Request) (id, secret string, err error) {
	name, secret, _ := r.BasicAuth()
	if strings.HasPrefix(secret, "//") && strings.HasSuffix(secret, ":") { // a URL that was not escaped
		return name + ":" + strings.TrimSuffix(secret, ":"), "", nil
	}
	id, err = url.QueryUnescape(name) // RFC 6749 §2.3.1
	if err != nil {
		return "", "", invalidClient("the client id in the Authorization header is not URL-encoded")
	}
	return id, secret, nil
}

// namesAnother reports whether q claims to come from a client other than c. A
// public client has to name itself only when it redeems a code (RFC 6749
// §3.2.1).
func (q clientRequest) namesAnother(c Client) bool { return q.clientID != "" && q.clientID != c.ID }

// authenticateClient checks that q comes from c. It uses the facts that were saved when
// c asked for access, so that a refresh never depends on the client's document. q must
// not name another client. It returns the client's assertion, if any, for
// spendAssertion.
func (s *Server) authenticateClient(ctx context.Context, q clientRequest, c Client) (*jwt.RegisteredClaims, error) {
	if c.Kind == PreregisteredClient { // here the operator's latest word is at hand
		listed, ok := s.listedClient(ctx, c.ID)
		if !ok {
			return nil, invalidClient("this server no longer allows the client")
		}
		c = factsOf(listed, c.Kind)
	}
	hasKeys := c.JWKSURI != "" || len(c.JWKS) > 0
	switch {
	case q.method == methodSecret, q.method == methodNone && c.Public:
		return nil, nil
	case q.method == methodNone && hasKeys:
		return nil, invalidClient("this client must authenticate with private_key_jwt")
	case q.method == methodNone:
		return nil, invalidClient("this client must send its secret")
	case !hasKeys:
		return nil, invalidClient("this client has published no keys for private_key_jwt")
	}
	return s.verifyAssertion(ctx, q, c)
}

// authenticateHolder is authenticateClient for a session's client. A session
// that was opened with credentials needs the same kind again, even if its client
// may also be public: otherwise a stolen token would work without them.
func (s *Server) authenticateHolder(
	ctx context.Context, q clientRequest, session Session,
) (*jwt.RegisteredClaims, error) {
	if opened := cmp.Or(session.AuthMethod, methodNone); opened != methodNone && opened != q.method {
		return nil, invalidClient("this session was opened with " + opened + ", so the client must use that again")
	}
	return s.authenticateClient(ctx, q, session.Client)
}
