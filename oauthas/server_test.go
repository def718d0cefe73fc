package oauthas_test

import (
	"fmt"
	"html/template"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/portico/portico/cimd"
	"github.com/portico/portico/oauthas"
)

func TestNewReportsEveryProblem(t *testing.T) {
	_, err := oauthas.New(oauthas.Config{
		PublicURL: "http://api.example.com", Secrets: "hunter2", Prefix: "oauth", MCPPath: "/a/../b",
		ConsentURL: "connect", LoginURL: "//x",
		AccessTTL: 3600, SessionIdle: -1, SessionMax: 90, RefreshGrace: 60, Limits: oauthas.Limits{Failures: -1},
		TrustedProxies:  []string{"proxy"},
		ConsentTemplate: template.Must(template.New("").Parse(`{{.Nope}}`)), ErrorTemplate: template.New("empty"),
		Clients: []cimd.Client{{}, {ID: "a", AuthMethods: []string{"client_secret_basic"}, JWKSURI: "http://x"},
			{ID: "a", JWKS: []byte(`{}`)}},
	})
	for _, want := range []string{"in the clear", "Secrets", "Store", "Directory", "SignedIn",
		"LoginURL", "ConsentURL", "Prefix", "MCPPath", "AccessTTL", "SessionIdle", "SessionMax",
		"RefreshGrace", "Limits", "TrustedProxies", "ConsentTemplate", "ErrorTemplate", "Clients[0]",
		"client_secret_basic", "JWKSURI must", "JWKS must", `Clients[2] ("a"): give it an ID`} {
		if !strings.Contains(fmt.Sprint(err), want) || strings.Contains(fmt.Sprint(err), "hunter2") {
			t.Errorf("no %q in: %v", want, err)
		}
	}
}

func TestMetadataComesFromTheSite(t *testing.T) {
	h := newHost(t, func(c *oauthas.Config) { c.PublicURL, c.Prefix = "https://API.example.com:443/", "/auth/mcp" })
	behindProxy := func(path string) reply {
		r := h.request(http.MethodGet, "http://backend:8080"+path, nil)
		r.Header.Set("X-Forwarded-Host", "evil.example")
		return h.do(r)
	}
	m := decode[object](behindProxy("/.well-known/oauth-authorization-server").want(http.StatusOK))
	check(t, "issuer", m["issuer"], any(origin))
	check(t, "Issuer", h.Issuer(h.config.PublicURL).URL, origin)
	check(t, "its resource, whatever mcpapi thinks", h.Issuer("https://other.example").Resource, origin+"/mcp")
	for name, path := range map[string]string{"authorization": "authorize", "token": "token",
		"revocation": "revoke", "registration": "register"} {
		check(t, name, m[name+"_endpoint"], any(origin+"/auth/mcp/"+path))
	}
	check(t, "features", fmt.Sprint(m["code_challenge_methods_supported"], m["scopes_supported"],
		m["authorization_response_iss_parameter_supported"]), "[S256] [mcp:read mcp:write] true")
	page := behindProxy("/auth/mcp/authorize?" + authorization().Encode()).location()
	check(t, "consent page", page.Scheme+"://"+page.Host+page.Path, origin+"/auth/mcp/consent")
	h.signIn()
}

func TestWrapTakesOnlyExactPaths(t *testing.T) {
	open := true
	h := newHost(t, func(c *oauthas.Config) { c.Gate = func(*http.Request) bool { return open } })
	got := h.signIn()
	handler := h.Wrap(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusTeapot)
	}))
	get := func(path string) reply {
		w := httptest.NewRecorder()
		handler.ServeHTTP(w, h.request(http.MethodGet, path, nil))
		return reply{t, w}
	}
	request := "/oauth/authorization-requests/" + strings.Repeat("A", 32)
	for _, path := range []string{"/", "/oauth", "/oauth/", "/oauth/callback", "/oauth/token/",
		"/OAuth/token", "/oauth/authorization-requests/7",
		"/oauth/authorization-requests/*", request + "/", request + "/x",
		"/.well-known/oauth-authorization-server/x", "/.well-known/openid-configuration"} {
		get(path).want(http.StatusTeapot)
	}
	check(t, "Allow", get("/oauth/token").want(http.StatusMethodNotAllowed).Header().Get("Allow"), "POST")
	open = false
	for _, path := range []string{"/.well-known/oauth-authorization-server", "/oauth/authorize",
		"/oauth/consent", "/oauth/token", "/oauth/revoke", "/oauth/register", request} {
		get(path).want(http.StatusNotFound, "404 page not found")
	}
	h.wantToken(got.Access, notMine)
}

func TestCORS(t *testing.T) {
	h := newHost(t)
	for path, want := range map[string]string{"/.well-known/oauth-authorization-server": "*", "/oauth/token": "*",
		"/oauth/revoke": "*", "/oauth/register": "*", "/oauth/authorize": "", "/oauth/consent": ""} {
		for _, method := range []string{http.MethodOptions, http.MethodPost} {
			r := h.request(method, path, nil)
			r.Header.Set("Origin", "http://localhost:6274")
			r.Header.Set("Access-Control-Request-Headers", "authorization,mcp-protocol-version")
			got := h.do(r)
			check(t, method+" "+path, got.Header().Get("Access-Control-Allow-Origin")+
				got.Header().Get("Access-Control-Allow-Credentials"), want)
			if method == http.MethodOptions && want != "" {
				check(t, "headers", got.want(http.StatusNoContent).Header().Get("Access-Control-Allow-Headers"),
					"authorization,mcp-protocol-version")
			}
		}
	}
}

func TestMalformedAuthorizationFetchesNothing(t *testing.T) {
	h := newHost(t)
	b := h.browser("user-1")
	for _, c := range [][2]string{
		{"response_type", "token"}, {"response_type", ""}, {"client_id", ""}, {"client_id", "http://app.example.org/c"},
		{"redirect_uri", "http://app.example.org/"},
		{"code_challenge", ""}, {"code_challenge", challenge + "="}, {"state", strings.Repeat("s", 2049)},
		{"resource", origin + "/api"}, {"resource", origin + ".evil.example/mcp"},
		{"resource", "http://api.example.com/mcp"}, {"resource", origin + "/mcp#x"}, {"resource", "/mcp"},
	} {
		b.authorize(authorization(c[0], c[1])).want(http.StatusBadRequest, "<main>", strings.Split(c[0], "_")[0])
	}
	twice := authorization()
	twice.Add("redirect_uri", "https://evil.example/")
	b.authorize(twice).want(http.StatusBadRequest, "twice")
	b.authorize(authorization("x", strings.Repeat("x", 32<<10))).want(http.StatusRequestEntityTooLarge)
	check(t, "fetches", h.fetches, 0)

	for _, resource := range []string{origin, origin + "/", origin + "/mcp/", origin + "/MCP",
		origin + "/mcp?a=%zz&b", "https://API.Example.com:443/mcp"} {
		h.wantToken(h.token(with(h.approve(authorization("resource", resource, "state", strings.Repeat("s", 2048))),
			"resource", resource)).tokens().Access, accepted)
	}
}

func TestMalformedTokenRequests(t *testing.T) {
	h := newHost(t)
	code := h.approve(authorization())
	for _, c := range [][3]string{{"grant_type", "", "invalid_request"},
		{"grant_type", "password", "unsupported_grant_type"}, {"client_id", "", "invalid_request"},
		{"code", "", "invalid_request"}, {"code", "x", "invalid_grant"}, {"client_secret", "x", "invalid_client"}} {
		h.token(with(code, c[0], c[1])).want(http.StatusBadRequest, c[2])
	}
	h.token(with(code, "x", strings.Repeat("x", 32<<10))).want(http.StatusRequestEntityTooLarge)
	h.do(h.jsonRequest("/oauth/token", code)).want(http.StatusBadRequest, "x-www-form-urlencoded")
	h.post("/oauth/token?"+code.Encode(), with(nil)).want(http.StatusBadRequest)
	basic := func(id, secret string) *http.Request {
		r := h.request(http.MethodPost, "/oauth/token", code)
		r.SetBasicAuth(id, secret)
		return r
	}
	check(t, "challenge", h.do(basic("cli", "secret")).want(http.StatusUnauthorized,
		"invalid_client").Header().Get("WWW-Authenticate"), `Basic realm="oauth"`)
	h.do(basic("other", "")).want(http.StatusUnauthorized, "different clients")

	r := basic(appID, "") // not escaped, and behind middleware that has read the form
	check(t, "ParseForm", r.ParseForm(), nil)
	h.do(r).tokens()
}

func TestRegistration(t *testing.T) {
	h := newHost(t)
	register := func(body any) reply { return h.do(h.jsonRequest("/oauth/register", body)) }
	got := decode[object](register(object{"redirect_uris": []string{"http://plain.example.org/", appReturn},
		"token_endpoint_auth_method": "client_secret_basic"}).want(http.StatusCreated))
	check(t, "reply", fmt.Sprintln(got["redirect_uris"], got["token_endpoint_auth_method"], got["client_secret"]),
		"["+appReturn+"] none <nil>\n")
	register(object{}).want(http.StatusBadRequest, "invalid_redirect_uri")
	register([]int{}).want(http.StatusBadRequest, "invalid_client_metadata")
	register(object{"redirect_uris": appReturn}).want(http.StatusBadRequest, "redirect_uris has the wrong type")
	long := appReturn + strings.Repeat("x", 1600)
	register(object{"redirect_uris": []string{long, long}}).want(http.StatusBadRequest, "too long")
	id := got["client_id"].(string)
	h.browser("").authorize(authorization("client_id", id[:len(id)-4])).want(http.StatusBadRequest, "damaged")

	check(t, "advice while it is on", h.log.Len(), 0)
	h = h.replica(func(c *oauthas.Config) { c.Registration = false })
	check(t, "advice", strings.Contains(h.log.String(), "Cursor, Gemini CLI, MCP Inspector"), true)
	check(t, "advertised", strings.Contains(h.browser("").get("/.well-known/oauth-authorization-server").Body.String(),
		"registration"), false)
	register(object{"redirect_uris": []string{appReturn}}).want(http.StatusNotFound)
	h.browser("").authorize(authorization("client_id", id)).want(http.StatusBadRequest, "invalid_client")
}
