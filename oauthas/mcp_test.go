package oauthas_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/internal/inproc"
	"github.com/portico/portico/mcpapi"
	"github.com/portico/portico/oauthas"
)

// endpoint puts mcpapi in front of the server, and returns a way to call it.
func (h *host) endpoint(c mcpapi.Config) func(token, method string, params object) reply {
	c.Name, c.PublicURL, c.Logger, c.Auth = "test", origin, h.config.Logger, append(c.Auth, h.Server)
	c.Catalog, c.API = exampleAPI()
	srv := must(mcpapi.New(c))
	return func(token, method string, params object) reply {
		r, w := h.jsonRequest("/mcp", object{"jsonrpc": "2.0", "id": 1, "method": method, "params": params}), httptest.NewRecorder()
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

	challenge := call(h.signIn("scope", "mcp:read").Access, "tools/call", write).want(http.StatusForbidden).Header().Get("WWW-Authenticate")
	check(t, challenge, strings.Contains(challenge, "insufficient_scope") && strings.Contains(challenge, "mcp:read mcp:write"), true)

	chosen := h.token(h.approve(authorization(), "access", "read")).tokens().Access
	check(t, "the write tool is listed", strings.Contains(call(chosen, "tools/list", object{}).want(http.StatusOK, "read_notes").Body.String(), "clear_notes"), false)
	refusal := call(chosen, "tools/call", write)
	check(t, refusal.Body.String(), refusal.Header().Get("WWW-Authenticate") == "" && !strings.Contains(refusal.Body.String(), "user=user-1"), true)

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
	call := h.endpoint(mcpapi.Config{Delegate: must(oauthas.NewDelegate(hostTokens)), Auth: []caller.Authenticator{hostAuth}})
	body := call(h.signIn().Access, "tools/call", object{"name": "read_notes"}).want(http.StatusOK, "Bearer ").Body.String()
	leaked := regexp.MustCompile(`Bearer ([\w-]+\.[\w-]+\.[\w-]+)`).FindStringSubmatch(body)[1]
	check(t, "sub", must(checkAsHost(leaked))["sub"], any("user-1"))
	call(leaked, "tools/list", object{}).want(http.StatusUnauthorized)
}

func TestHarnessClientIsKnownOnlyInProcess(t *testing.T) {
	h := newHost(t)
	r := h.request(http.MethodGet, "/oauth/authorize?"+authorization("client_id", inproc.ClientID, "redirect_uri", inproc.RedirectURI).Encode(), nil)
	h.do(r).want(http.StatusBadRequest, "invalid_client")
	h.do(r.WithContext(inproc.WithClient(t.Context()))).location()
}
