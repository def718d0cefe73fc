package mcpapi_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/golang-jwt/jwt/v5"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/internal/inproc"
	"github.com/portico/portico/mcpapi"
	"github.com/portico/portico/toolcatalog"
)

const metadata = "/.well-known/oauth-protected-resource"

func (h *host) withIssuer() *host {
	h.config.Issuers = []caller.Issuer{{URL: "https://login.example.com", ReadScope: "mcp:read", WriteScope: "mcp:write"}}
	return h
}

func TestChallenge(t *testing.T) {
	h := newHost(t).withIssuer().start()
	const bare = `Bearer resource_metadata="` + publicURL + metadata + `/mcp", scope="mcp:read mcp:write"`
	for header, want := range map[string]string{
		"X-Forwarded-Host: evil.example": bare,
		"Host: evil.example":             bare,
		"Authorization: Bearer revoked":  bare + `, error="invalid_token", error_description="the 'token'  was revoked"`,
		"Authorization: Bearer stranger": bare + `, error="invalid_token", error_description="the token is not recognised"`,
		"X-MCP-Readonly: true":           strings.Replace(bare, " mcp:write", "", 1),
	} {
		res := h.send("POST", "/mcp", listTools, header)
		equal(t, res.status, http.StatusUnauthorized)
		equal(t, strings.Join(res.header.Values("WWW-Authenticate"), "|"), want)
	}
	contains(t, h.send("POST", `/mcp?a="\`, listTools).header.Get("WWW-Authenticate"), `/mcp?a=\"\\", scope`)
	equal(t, h.send("POST", "/mcp?"+strings.Repeat("a", 2049), listTools).status, http.StatusRequestURITooLong)
}

func TestAFailingAuthenticatorGives503(t *testing.T) {
	h := newHost(t).start()
	res := h.send("POST", "/mcp", listTools, "Authorization: Bearer outage")
	equal(t, res.status, http.StatusServiceUnavailable)
	equal(t, res.header.Get("WWW-Authenticate"), "")
	contains(t, res.body, "!database")
	contains(t, h.logged(), "the database is down")
}

func TestCookiesNeverAuthenticate(t *testing.T) {
	h := newHost(t)
	h.config.Auth = []caller.Authenticator{caller.AuthenticatorFunc(func(r *http.Request) (caller.Identity, error) {
		if _, err := r.Cookie("session"); err == nil {
			return identities["admin"], nil
		}
		return caller.Identity{}, caller.ErrNotMine
	})}
	equal(t, h.start().send("POST", "/mcp", listTools, "Cookie: session=1").status, http.StatusUnauthorized)
}

func TestADelegatedTokenIsRefusedBeforeAnyAuthenticator(t *testing.T) {
	h := newHost(t)
	h.config.Auth = []caller.Authenticator{caller.AuthenticatorFunc(func(*http.Request) (caller.Identity, error) { return identities["admin"], nil })}
	h.start()
	token := jwt.New(jwt.SigningMethodHS256)
	ordinary, _ := token.SignedString([]byte("key"))
	token.Header[inproc.DelegatedParam] = true
	marked, _ := token.SignedString([]byte("key"))
	for _, prefix := range []string{"Authorization: Bearer ", "Authorization: bearer\t", "X-Token: ", "Authorization: Bearer", "X-Token: jwt_"} {
		equal(t, h.send("POST", "/mcp", listTools, prefix+ordinary).status, http.StatusOK)
		equal(t, h.send("POST", "/mcp", listTools, prefix+marked).status, http.StatusUnauthorized)
	}
}

func TestMetadataEchoesWhatWasDialled(t *testing.T) {
	h := newHost(t).withIssuer().start()
	for _, target := range []string{"/mcp", "/mcp/", "/MCP", "/mcp?toolsets=Notes,%20status", "/mcp/?z=1"} {
		contains(t, h.send("POST", target, listTools).header.Get("WWW-Authenticate"), `"`+publicURL+metadata+target+`"`)
		res := h.send("GET", metadata+target, "", "Host: evil.example")
		contains(t, res.body, `"resource":"`+publicURL+target+`"`, `"authorization_servers":["https://login.example.com"]`, `["mcp:read","mcp:write"]`)
		equal(t, res.header.Get("Access-Control-Allow-Origin"), "*")
		equal(t, h.send("POST", target, listTools, asAdmin).status, http.StatusOK)
	}
	contains(t, h.send("GET", metadata+"/mcp?readonly=1", "").body, `["mcp:read"]`)
	for _, other := range []string{metadata, metadata + "/", metadata + "/mcp/x", metadata + "/other", "/mcpx", "/mcp/x", "/"} {
		equal(t, h.send("GET", other, "").status, http.StatusTeapot)
	}
}

func TestGateAnswersAheadOfAuthentication(t *testing.T) {
	var open atomic.Bool
	h := newHost(t)
	h.config.Gate = func(*http.Request) bool { return open.Load() }
	h.start()
	equal(t, h.send("POST", "/mcp", listTools).status, http.StatusNotFound)
	equal(t, h.send("POST", "/mcp", listTools, asAdmin).status, http.StatusNotFound)
	equal(t, h.send("GET", metadata+"/mcp", "").status, http.StatusNotFound)
	open.Store(true)
	equal(t, h.send("POST", "/mcp", listTools).status, http.StatusUnauthorized)
}

func TestOrigin(t *testing.T) {
	h := newHost(t)
	h.config.AllowedOrigins = []string{"https://App.example.com:443/", "chrome-extension://abc"}
	h.start()
	for origin, status := range map[string]int{
		publicURL: 200, "https://app.example.com": 200, "chrome-extension://abc": 200,
		"https://evil.example": 403, "null": 403, "http://app.example.com": 403, publicURL + ".evil.example": 403,
	} {
		res := h.send("POST", "/mcp", listTools, asAdmin, "Origin: "+origin)
		equal(t, res.status, status)
		equal(t, res.header.Get("Access-Control-Allow-Origin") == origin, status == 200)
	}
	res := h.send("OPTIONS", "/mcp", "", "Origin: https://app.example.com", "Access-Control-Request-Headers: authorization, mcp-name")
	equal(t, res.status, http.StatusNoContent)
	equal(t, res.header.Get("Access-Control-Allow-Headers"), "authorization, mcp-name")
	contains(t, h.send("POST", "/mcp", listTools, "Origin: https://app.example.com").header.Get("Access-Control-Expose-Headers"), "WWW-Authenticate")
}

func TestRebindingIsRefusedButASameHostProxyWorks(t *testing.T) {
	h := newHost(t)
	h.config.Auth, h.config.NoAuth = nil, true
	h.start()
	for name, status := range map[string]int{"evil.example": 403, "notes.example.com": 200, "NOTES.example.com:8443": 200, "localhost:1": 200, "backend": 200} {
		equal(t, h.send("POST", "/mcp", listTools, "Host: "+name).status, status)
	}
	upstream, _ := url.Parse(h.url)
	proxy := httptest.NewServer(httputil.NewSingleHostReverseProxy(upstream))
	defer proxy.Close()
	h.url = proxy.URL
	contains(t, h.send("POST", "/mcp", callTool("get_status", "{}"), "Host: notes.example.com").body, `"structuredContent":{"up":true}`)
}

func TestTenants(t *testing.T) {
	h := newHost(t)
	h.config.PublicURL = ""
	h.config.Tenants = func(r *http.Request) (string, string, error) {
		switch r.Host {
		case "a.example.com":
			return "https://a.example.com", "a", nil
		case "down.example.com":
			return "", "", errors.New("the database is down")
		}
		return "", "", nil
	}
	h.config.Auth = []caller.Authenticator{caller.Bearer(func(_ context.Context, token string) (caller.Identity, error) {
		return caller.Identity{User: "u", Tenant: strings.TrimPrefix(token, "of-")}, nil
	})}
	h.start()
	call := func(name, token string) response {
		return h.send("POST", "/mcp", callTool("get_status", "{}"), "Host: "+name, "Authorization: Bearer "+token)
	}
	equal(t, call("a.example.com", "of-a").status, http.StatusOK)
	equal(t, h.requests()[0].Host, "a.example.com")
	contains(t, call("a.example.com", "of-b").header.Get("WWW-Authenticate"), "https://a.example.com/", "invalid_token")
	equal(t, call("a.example.com", "of-").status, http.StatusUnauthorized)
	equal(t, call("b.example.com", "of-b").status, http.StatusNotFound)
	equal(t, call("down.example.com", "of-a").status, http.StatusServiceUnavailable)
}

func TestBadMessages(t *testing.T) {
	h := newHost(t)
	h.config.Limits.RequestBytes = 10_000
	h.start()
	res := h.send("POST", "/mcp", " \r\n["+callTool("delete_note", `{"id":"1"}`)+"]", asAdmin)
	equal(t, res.status, http.StatusBadRequest)
	contains(t, res.body, "batches are not supported")
	equal(t, h.send("POST", "/mcp", callTool("get_note", `{"id":"`+strings.Repeat("a", 10_000)+`"}`), asAdmin).status, http.StatusRequestEntityTooLarge)
	nested := func(depth int) string {
		return callTool("get_note", strings.Repeat("[", depth)+strings.Repeat("]", depth))
	}
	contains(t, h.send("POST", "/mcp", nested(2000), asAdmin).body, "limit of 64 levels")
	equal(t, h.send("POST", "/mcp", "{", asAdmin).status, http.StatusBadRequest)
	equal(t, h.send("GET", "/mcp", "", asAdmin).status, http.StatusMethodNotAllowed)
	contains(t, h.send("POST", "/mcp", callTool("nothing", "{}"), asAdmin).body, `"code":-32602`)
	equal(t, len(h.requests()), 0)
	for _, accept := range []string{"application/json", "*/*", "application/json, text/event-stream"} {
		contains(t, h.send("POST", "/mcp", listTools, asAdmin, "Accept: "+accept).body, `"name":"get_note"`, `"cacheScope":"private"`)
	}
}

func TestEveryRequestIsBounded(t *testing.T) {
	h := newHost(t)
	h.config.Limits = mcpapi.Limits{CallsPerSecond: 0.001, Burst: 4, CallerBytes: 8 << 20}
	h.start()
	ping := func(objects int) response {
		return h.send("POST", "/mcp", `{"jsonrpc":"2.0","id":1,"method":"ping","params":{"_meta":{"a":[`+strings.Repeat("{},", objects)+`{}]}}}`, asAdmin)
	}
	contains(t, ping(100_000).body, "more than 100000 JSON tokens")
	equal(t, ping(1_000_000).status, http.StatusTooManyRequests)
	contains(t, ping(20_000).body, "too much in flight")
	contains(t, ping(5000).body+h.send("POST", "/mcp", listTools, asAdmin).body, "!error")
	contains(t, h.send("POST", "/mcp", listTools, asAdmin).body, "Rate limit")
	contains(t, h.send("POST", "/mcp", callTool("get_status", "{}"), asAdmin).body, `{"up":true}`)
}

func TestACatchAllOrARedirectIsNoRoute(t *testing.T) {
	h := newHost(t)
	h.mux.Handle("/", http.NotFoundHandler())
	h.mux.Handle("GET /tags/", http.NotFoundHandler())
	for name, pattern := range map[string]string{"home": "GET /{$}", "typo": "DELETE /typo", "tags": "GET /tags"} {
		h.catalog.Toolset("extra").Describe(pattern, toolcatalog.Tool{Name: name, Description: "Is described."})
	}
	_, err := mcpapi.New(h.config)
	contains(t, fmt.Sprint(err), "no route DELETE /typo", "no route GET /tags", "!home")
}

func TestAToolCallCannotReachTheEndpoint(t *testing.T) {
	h := newHost(t)
	h.handle("POST /loop", "loop", func(w http.ResponseWriter, r *http.Request) {
		again := httptest.NewRequestWithContext(r.Context(), http.MethodPost, "/mcp", strings.NewReader(listTools))
		again.Header.Set("Authorization", "Bearer admin")
		h.server.ServeHTTP(w, again)
	})
	contains(t, h.start().connect("viewer", "").call("loop", "{}"), "error: ", "403", "cannot reach the MCP endpoint")
}

func TestNewReportsEveryFault(t *testing.T) {
	h := newHost(t)
	h.mux = http.NewServeMux()
	h.catalog.Toolset("notes").Describe("GET /mute/{id}", toolcatalog.Tool{Name: "mute", Skill: "lost"})
	h.catalog.Toolset("").Describe("nonsense", toolcatalog.Tool{Input: 1, Output: make(chan int), Hide: []string{"x"}})
	toolcatalog.AddFunc[struct{ C chan int }, func()](h.catalog.Toolset("notes"), nil, toolcatalog.Tool{})
	toolcatalog.AddPrompt[int](h.catalog, nil, toolcatalog.Prompt{})
	_, err := mcpapi.New(mcpapi.Config{
		PublicURL: "https://example.com?api", Path: "mcp", Catalog: h.catalog, Mux: h.mux, AllowedOrigins: []string{"*"},
		CopyHeaders: []string{"cookie"}, DefaultToolsets: []string{"nope"}, Pinned: []string{"gone"}, Limits: mcpapi.Limits{Burst: -1},
	})
	h.config.Issuers = []caller.Issuer{{URL: publicURL, Resource: publicURL + "/api/mcp"}}
	_, mismatch := mcpapi.New(h.config)
	contains(t, fmt.Sprint(mismatch), "makes tokens for "+publicURL+"/api/mcp")
	if err == nil {
		t.Fatal("no error")
	}
	contains(t, err.Error(), "Name is empty", "use https://example.com", `Path "mcp"`, "Auth is empty", "API is nil", "AllowedOrigins",
		"cookie is a credential", `no toolset "nope"`, `no tool "gone"`, "negative", `"get_note": the router has no route GET /notes/{id}`,
		`"mute": it has no description`, `no skill "lost"`, `has no field`, `prompt "": the name is missing`, "is not a struct")
}
