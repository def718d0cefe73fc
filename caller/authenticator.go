package caller

import (
	"context"
	"errors"
	"net/http"
	"strings"
)

// An Authenticator checks one kind of credential.
type Authenticator interface {
	// Authenticate gives one of four answers:
	//
	//   - an identity and nil;
	//   - [ErrNotMine]: the request has no credential of this kind, so the
	//     next authenticator is tried;
	//   - an error from [Refuse]: the credential is bad, so the request gets 401;
	//   - any other error: the check could not be made, so the request gets 503
	//     and the client keeps its credential.
	//
	// It must not read the request's body.
	Authenticate(r *http.Request) (Identity, error)
}

// ErrNotMine is what an [Authenticator] returns when the request has no credential of
// the kind that it checks.
var ErrNotMine = errors.New("no credential of this kind")

// RefusedError is the error that an [Authenticator] returns for a bad credential. Make one with
// [Refuse].
type RefusedError struct {
	// Reason is shown to the caller.
	Reason string
}

func (e *RefusedError) Error() string { return e.Reason }

// Refuse returns a [*RefusedError]. The caller sees the reason.
func Refuse(reason string) error { return &RefusedError{Reason: reason} }

// AuthenticatorFunc turns a function into an [Authenticator]. For a bearer token, [Bearer] is
// shorter.
type AuthenticatorFunc func(r *http.Request) (Identity, error)

// Authenticate calls f.
func (f AuthenticatorFunc) Authenticate(r *http.Request) (Identity, error) { return f(r) }

// Bearer returns an [Authenticator] that passes the token of an "Authorization:
// Bearer" header to check. The results of check mean the same as those of
// Authenticate. A request without that header gets [ErrNotMine].
func Bearer(check func(ctx context.Context, token string) (Identity, error)) Authenticator {
	return AuthenticatorFunc(func(r *http.Request) (Identity, error) {
		token := BearerToken(r)
		if token == "" {
			return Identity{}, ErrNotMine
		}
		return check(r.Context(), token)
	})
}

// BearerToken returns the token of r's "Authorization: Bearer" header, or "".
func BearerToken(r *http.Request) string {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(token)
}

// Forward wraps an authenticator of the host's own credentials. When a accepts
// a request, the named headers (by default Authorization) are copied unchanged
// to the request that a tool call makes, so the API authenticates it like any
// other.
//
// An OAuth access token or a key from package apikey is never copied. The API
// sees those callers as it would without Forward.
func Forward(a Authenticator, headers ...string) Authenticator {
	if len(headers) == 0 {
		headers = []string{"Authorization"}
	}
	forward := AuthenticatorFunc(func(r *http.Request) (Identity, error) {
		id, err := a.Authenticate(r)
		if err != nil {
			return Identity{}, err
		}
		id.Forward = headers
		return id, nil
	})
	if namer, ok := a.(IssuerNamer); ok {
		return struct {
			Authenticator
			IssuerNamer
		}{forward, namer}
	}
	return forward
}

// An IssuerNamer is an [Authenticator] that accepts the tokens of one OAuth
// authorization server. The MCP endpoint names that server in its metadata and
// challenges without further set-up.
type IssuerNamer interface {
	// Issuer describes the authorization server for the site at publicURL.
	Issuer(publicURL string) Issuer
}

// Issuer describes an OAuth authorization server whose tokens the MCP endpoint accepts.
type Issuer struct {
	// URL is the issuer identifier, exactly as its own metadata gives it.
	URL string
	// ReadScope is the scope that a read-only connection asks for, if any.
	ReadScope string
	// WriteScope is the scope that other connections ask for as well, if any.
	WriteScope string
	// Resource is the URL of the MCP endpoint that the issuer makes tokens for,
	// if known. An endpoint with a different URL refuses to start.
	Resource string
}
