package oauthas_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/portico/portico/apikey"
	"github.com/portico/portico/caller"
	"github.com/portico/portico/internal/inproc"
	"github.com/portico/portico/mcpapi"
	"github.com/portico/portico/oauthas"
	"github.com/portico/portico/store/memstore"
)

// endpoint puts mcpapi in front of the server, and returns a way to call it.
func (h *host) endpoint(c mcpapi.Config) func(token, method string, params object) reply {
	c.Name, c.PublicURL, c.Logger, c.Auth = "test", origin, h.config.Logger, append(c.Auth, h.Server)
	c.Catalog, c.API = exampleAPI()
	srv := must(mcpapi.New(c))
	return func(token, method string, params object) reply {
		r, w := h.jsonRequest("/mcp", object{"jsonrpc": "2.0", "id": 1, "method": method, "params": params}),
			httptest.NewRecorder()
		r.Header.Set("Accept", "application/json, text/event-stream")
		r.Header.Set("Authorization", "Bearer "+token)
		srv.ServeHTTP(w, r)
		return reply{h.t, w}
	}
}

func TestScopesAtTheEndpoint(t *testing.T) {
	h := newHost(t)
	call := h.endpoint(mcpapi.Config{})
	write := object{"name": "clear_notes"}
	full := h.signIn()
	call(full.Access, "tools/call", write).want(http.StatusOK, "user=user-1 authorization=.")

	challenge := call(h.signIn("scope", "mcp:read").Access, "tools/call",
		write).want(http.StatusForbidden).Header().Get("WWW-Authenticate")
	check(t, challenge, strings.Contains(challenge, "insufficient_scope") &&
		strings.Contains(challenge, "mcp:read mcp:write"), true)

	chosen := h.token(h.approve(authorization(), "access", "read")).tokens().Access
	check(t, "the write tool is listed", strings.Contains(call(chosen, "tools/list",
		object{}).want(http.StatusOK, "read_notes").Body.String(), "clear_notes"), false)
	refusal := call(chosen, "tools/call", write)
	check(t, refusal.Body.String(), refusal.Header().Get("WWW-Authenticate") == "" &&
		!strings.Contains(refusal.Body.String(), "user=user-1"), true)

	h.revoke(full.Refresh).want(http.StatusOK)
	call(full.Access, "tools/call", write).want(http.StatusUnauthorized)
}

func TestDelegatedTokenCannotReturnToTheEndpoint(t *testing.T) {
	h := newHost(t)
	hostAuth := caller.Bearer(func(_ context.Context, token string) (caller.Identity, error) {
		if _, err := checkAsHost(token); err != nil {
			return caller.Identity{}, caller.ErrNotMine
		}
		return caller.Identity{User: "user-1", CanWrite: true}, nil
	})
	call := h.endpoint(mcpapi.Config{
		Delegate: must(oauthas.NewDelegate(hostTokens)), Auth: []caller.Authenticator{hostAuth},
	})
	body := call(h.signIn().Access, "tools/call", object{"name": "read_notes"}).want(http.StatusOK,
		"Bearer ").Body.String()
	leaked := regexp.MustCompile(`Bearer ([\w-]+\.[\w-]+\.[\w-]+)`).FindStringSubmatch(body)[1]
	check(t, "sub", must(checkAsHost(leaked))["sub"], any("user-1"))
	call(leaked, "tools/list", object{}).want(http.StatusUnauthorized)
}

func TestHarnessClientIsKnownOnlyInProcess(t *testing.T) {
	h := newHost(t)
	r := h.request(http.MethodGet, "/oauth/authorize?"+
		authorization("client_id", inproc.ClientID, "redirect_uri", inproc.RedirectURI).Encode(), nil)
	h.do(r).want(http.StatusBadRequest, "invalid_client")
	h.do(r.WithContext(inproc.WithClient(t.Context()))).location()
}

// wrappings are the ways in which a host may put a behind an authenticator of its own.
func wrappings(a caller.Authenticator) map[string]caller.Authenticator {
	return map[string]caller.Authenticator{
		"bare":     a,
		"function": caller.AuthenticatorFunc(a.Authenticate),
		"embedded": struct{ caller.Authenticator }{a},
		"new request and identity": caller.Bearer(func(ctx context.Context, token string) (caller.Identity, error) {
			r := httptest.NewRequestWithContext(ctx, http.MethodPost, origin, nil)
			r.Header.Set("Authorization", "Bearer "+token)
			id, err := a.Authenticate(r)
			return caller.Identity{User: id.User, Permissions: id.Permissions}, err
		}),
	}
}

func TestAWrappedServerIsStillNamed(t *testing.T) {
	h := newHost(t)
	for name, wrapped := range wrappings(h.Server) {
		for _, auth := range []caller.Authenticator{wrapped, caller.Forward(wrapped)} {
			c := mcpapi.Config{Name: "test", PublicURL: origin, Auth: []caller.Authenticator{auth}}
			c.Catalog, c.API = exampleAPI()
			srv, w := must(mcpapi.New(c)), httptest.NewRecorder()
			srv.ServeHTTP(w, h.jsonRequest("/mcp", object{}))
			check(t, name, strings.Contains(w.Header().Get("WWW-Authenticate"), `scope="mcp:read mcp:write"`), true)
			w = httptest.NewRecorder()
			srv.ServeHTTP(w, h.request(http.MethodGet, "/.well-known/oauth-protected-resource/mcp", nil))
			reply{t, w}.want(http.StatusOK, `"authorization_servers":["`+origin+`"]`)
		}
	}
}

func TestForwardCopiesOnlyTheHostsOwnCredential(t *testing.T) {
	h := newHost(t)
	keys := must(apikey.New(apikey.Config{Store: memstore.New(), Secrets: secret, Directory: h.world}))
	defer keys.Close()
	signedIn := caller.NewContext(t.Context(), caller.Identity{Kind: caller.Session, User: "user-1"})
	key, _, err := keys.Create(signedIn, apikey.Spec{Name: "CI", Permissions: []string{caller.All}})
	check(t, "creating a key", err, nil)
	accepting := func(kind caller.Kind) caller.Authenticator {
		return caller.Bearer(func(context.Context, string) (caller.Identity, error) {
			return caller.Identity{Kind: kind, User: "user-1"}, nil
		})
	}
	copies := func(auth caller.Authenticator, token string) bool {
		call := h.endpoint(mcpapi.Config{Auth: []caller.Authenticator{auth}})
		answer := call(token, "tools/call", object{"name": "read_notes"}).want(http.StatusOK, "user=user-1")
		return strings.Contains(answer.Body.String(), token)
	}
	for token, a := range map[string]caller.Authenticator{h.signIn().Access: h.Server, key: keys} {
		for name, wrapped := range wrappings(a) {
			check(t, name+" copies "+token, copies(caller.Forward(wrapped), token), false)
		}
	}
	check(t, "an outside issuer's token", copies(caller.Forward(accepting(caller.OAuth)), "outside-token"), false)
	own := caller.Forward(accepting(caller.HostToken))
	check(t, "the host's token", copies(caller.AuthenticatorFunc(own.Authenticate), "own-token"), true)
}
