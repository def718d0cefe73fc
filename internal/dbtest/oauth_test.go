package dbtest

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"golang.org/x/oauth2"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/cimd"
	"github.com/portico/portico/internal/plainclient"
	"github.com/portico/portico/oauthas"
)

const (
	origin    = "https://api.example.com"
	secret    = "0123456789abcdef0123456789abcdef"
	appReturn = "https://app.example.org/callback"
	verifier  = "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk" // from RFC 7636, appendix B
)

var (
	quiet = slog.New(slog.DiscardHandler)
	users = caller.DirectoryFunc(func(context.Context, string, string) (caller.Account, error) {
		return caller.Account{Active: true, Permissions: []string{"read", "write"}}, nil
	})
)

// A host is an OAuth server, and a browser in which user-1 is signed in to it.
type host struct {
	*oauthas.Server
	t       testing.TB
	browser plainclient.Client
}

// inProcess hands each request to a handler, so nothing is dialled.
type inProcess struct{ http.Handler }

func (p inProcess) RoundTrip(r *http.Request) (*http.Response, error) {
	in, w := httptest.NewRequestWithContext(r.Context(), r.Method, r.URL.String(), r.Body), httptest.NewRecorder()
	in.Header = r.Header
	p.ServeHTTP(w, in)
	return w.Result(), nil
}

func newHost(t testing.TB, store oauthas.Store, changes ...func(*oauthas.Config)) *host {
	c := oauthas.Config{
		PublicURL: origin, Secrets: secret, Store: store, Directory: users, Logger: quiet,
		LoginURL: "/login", Registration: true,
		Clients: []cimd.Client{{ID: "cli", RedirectURIs: []string{appReturn}}},
		SignedIn: func(*http.Request) (caller.Identity, error) {
			return caller.Identity{Kind: caller.Session, User: "user-1"}, nil
		},
	}
	for _, change := range changes {
		change(&c)
	}
	server := must(oauthas.New(c))
	t.Cleanup(func() { server.Close() })
	client := plainclient.Client{HTTP: &http.Client{Transport: inProcess{server}}, Origin: origin}
	return &host{server, t, client.Browser()}
}

func authorizeURL(client, state string) string {
	c := oauth2.Config{ClientID: client, RedirectURL: appReturn, Endpoint: oauth2.Endpoint{AuthURL: "/oauth/authorize"}}
	return c.AuthCodeURL(state, oauth2.S256ChallengeOption(verifier))
}

// approve returns the form that redeems the code.
func (h *host) approve(client, state string) url.Values {
	back := must(h.browser.Approve(h.t.Context(), authorizeURL(client, state))).Query()
	check(h.t, "state", back.Get("state"), state)
	return url.Values{"grant_type": {"authorization_code"}, "code": {back.Get("code")}, "code_verifier": {verifier},
		"client_id": {client}, "redirect_uri": {appReturn}}
}

func refreshing(client, token string) url.Values {
	return url.Values{"grant_type": {"refresh_token"}, "refresh_token": {token}, "client_id": {client}}
}

func (h *host) token(form url.Values) plainclient.Reply {
	return must(h.browser.Submit(h.t.Context(), "/oauth/token", form))
}

// tokens returns what a successful reply of the token endpoint holds.
func (h *host) tokens(r plainclient.Reply) (s plainclient.Session) {
	h.t.Helper()
	h.want(r, http.StatusOK, "refresh_token")
	check(h.t, "decoding the tokens", json.Unmarshal(r.Body, &s), nil)
	return s
}

func (h *host) signIn(client string) plainclient.Session {
	return h.tokens(h.token(h.approve(client, "xyz")))
}

func (h *host) want(r plainclient.Reply, status int, text string) {
	h.t.Helper()
	if r.Status != status || !strings.Contains(string(r.Body), text) {
		h.t.Fatalf("want %d with %q, got %v", status, text, r)
	}
}

func withBearer(token string) *http.Request {
	r := httptest.NewRequest(http.MethodPost, origin+"/mcp", nil)
	r.Header.Set("Authorization", "Bearer "+token)
	return r
}

// accepts fails the test on anything but an identity or a refusal.
func accepts(t testing.TB, a caller.Authenticator, r *http.Request) bool {
	t.Helper()
	_, err := a.Authenticate(r)
	if _, refused := errors.AsType[*caller.RefusedError](err); err != nil && !refused {
		t.Errorf("the credential could not be checked: %v", err)
	}
	return err == nil
}

func (h *host) wantToken(token string, want bool) {
	h.t.Helper()
	check(h.t, "the access token is accepted", accepts(h.t, h, withBearer(token)), want)
}

func (h *host) wantSessions(n int) {
	h.t.Helper()
	check(h.t, "live sessions", len(must(h.Sessions(h.t.Context(), "", "user-1"))), n)
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func check[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}
