package oauthas_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/oauth2"

	"github.com/portico/portico/cimd"
	"github.com/portico/portico/oauthas"
)

// Each test has the habits of one client that is in wide use.

var loopbackCallbacks = []string{"http://localhost/callback", "http://127.0.0.1/callback"}

func TestClientClaudeCode(t *testing.T) {
	h := newHost(t)
	h.publish(appID,
		object{"client_name": "Claude Code", "redirect_uris": loopbackCallbacks, "token_endpoint_auth_method": "none"})
	h.signIn("redirect_uri", "http://127.0.0.1:1024/callback")
	first := h.signIn("redirect_uri", "http://localhost:53682/callback")

	// Its processes race on refresh, and one that is refused wipes the others' token.
	var last string
	for _, r := range together(8, func(int) reply { return h.refresh(first.Refresh) }) {
		h.wantToken(r.tokens().Access, accepted)
		if last != "" {
			check(t, "refresh token", r.tokens().Refresh, last)
		}
		last = r.tokens().Refresh
	}
	h.refresh(last).tokens()
}

func TestClientClaudeAI(t *testing.T) {
	const callback = "https://claude.ai/api/mcp/auth_callback"
	h := newHost(t)
	metadata := decode[struct {
		Documents bool     `json:"client_id_metadata_document_supported"`
		Methods   []string `json:"token_endpoint_auth_methods_supported"`
	}](h.browser("").get("/.well-known/oauth-authorization-server"))
	check(t, "it uses its document", metadata.Documents && slices.Contains(metadata.Methods, "none"), true)

	// Some clouds cannot fetch its document, so the operator pins it.
	h.publish(appID, object{"client_name": "Claude", "redirect_uris": []string{callback},
		"grant_types": []string{"authorization_code", "refresh_token", "urn:ietf:params:oauth:grant-type:jwt-bearer"}})
	pinned := cimd.Config{Transport: h.world}
	pinned.Pinned = append(pinned.Pinned, []byte(h.web[appID]))
	clear(h.web)
	h = h.replica(func(c *oauthas.Config) { c.Resolver = must(cimd.New(pinned)) })
	code := h.approve(authorization("redirect_uri", callback)) // which insists on a 303

	// Its users share an address, so the failures of others must not lock this one out.
	for range 100 {
		h.refresh("dead")
	}
	h.refresh("dead").want(http.StatusTooManyRequests)
	h.refresh(h.token(code).tokens().Refresh).tokens()
}

func TestClientChatGPT(t *testing.T) {
	const id, callback = appID + "?token_endpoint_auth_method=private_key_jwt",
		"https://chatgpt.com/connector_platform_oauth_redirect"
	h := newHost(t)
	document := h.signingClient(id, callback)
	params := authorization("client_id", id, "redirect_uri", callback, "state", strings.Repeat("s", 521))

	got := h.token(with(h.approve(params), signed(id, nil)...)).tokens()
	h.refresh(got.Refresh, "client_id", id).want(http.StatusBadRequest, "invalid_client")
	h.refresh(got.Refresh, append(signed(id, nil), "client_id", "")...).tokens()

	document["token_endpoint_auth_methods_supported"] = []string{"none", "private_key_jwt"}
	h.publish(id, document)
	h = h.replica()
	h.token(h.approve(params)).tokens()
	h.token(with(h.approve(params), signed(id, nil)...)).tokens()
}

func TestClientCodex(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := newHost(t, func(c *oauthas.Config) { c.RefreshGrace = 10 * time.Minute })
		h.publish(appID, object{"client_name": "Codex", "redirect_uris": loopbackCallbacks})
		params := authorization("redirect_uri", "http://127.0.0.1:1455/callback")
		params["resource"] = []string{origin + "/mcp", origin + "/mcp/"}
		code := h.approve(params) // which insists on iss
		code["resource"] = params["resource"]
		first := h.token(code).tokens()
		second := h.refresh(first.Refresh).tokens()
		time.Sleep(8 * time.Minute)
		check(t, "the replay's token", h.refresh(first.Refresh).tokens().Refresh, second.Refresh)
	})
}

func TestClientVSCode(t *testing.T) {
	h := newHost(t)
	h.publish(appID, object{"client_name": "Visual Studio Code",
		"redirect_uris": []string{"http://127.0.0.1:33418/", "https://vscode.dev/redirect"},
		"grant_types": []string{"authorization_code", "refresh_token",
			"urn:ietf:params:oauth:grant-type:device_code"}})
	for _, callback := range []string{"http://127.0.0.1:33418/", "http://127.0.0.1:40001/",
		"https://vscode.dev/redirect"} {
		h.wantToken(h.signIn("redirect_uri", callback).Access, accepted)
	}
}

func TestClientCursor(t *testing.T) {
	callbacks := []string{"cursor://anysphere.cursor-mcp/oauth/callback",
		"https://cursor.example.org/oauth/callback", "http://localhost:8787/callback"}
	id := newHost(t).register(object{"client_name": "Cursor", "redirect_uris": callbacks})
	// It never registers again, so its id has to outlive the store and the secret.
	h := newHost(t, func(c *oauthas.Config) { c.Secrets = strings.ToUpper(secret) })
	for _, callback := range callbacks {
		h.wantToken(h.signIn("client_id", id, "redirect_uri", callback, "state", "").Access, accepted)
	}
}

func TestClientGeminiCLI(t *testing.T) {
	h := newHost(t)
	id := h.register(object{"client_name": "Gemini CLI",
		"redirect_uris": []string{"http://localhost:7777/oauth/callback"}, "scope": ""})
	params := authorization("client_id", id, "redirect_uri", "http://localhost:41234/oauth/callback")
	params.Set("scope", "")
	check(t, "scope", h.token(h.approve(params)).tokens().Scope, "mcp:read mcp:write")
}

func TestClientMCPRemoteAndTypeScriptSDK(t *testing.T) {
	const callback = "http://localhost:3334/oauth/callback"
	h := newHost(t)
	id := h.register(object{"redirect_uris": []string{callback}, "scope": "openid email profile",
		"token_endpoint_auth_method": "client_secret_post"})
	got := h.signIn("client_id", id, "redirect_uri", callback, "state", "", "scope", "openid email profile")
	check(t, "scope", got.Scope, "mcp:read mcp:write")

	// It drops its tokens on invalid_grant, so an outage must be something else.
	h.directoryErr = errDown
	h.refresh(got.Refresh, "client_id", id).want(http.StatusServiceUnavailable, "temporarily_unavailable")
	h.directoryErr = nil
	h.refresh(got.Refresh, "client_id", id).tokens()
}

// The Go SDK's client is golang.org/x/oauth2, which first tries HTTP Basic with an empty secret.
func TestClientGoSDK(t *testing.T) {
	const callback = "http://127.0.0.1:3142/callback"
	h := newHost(t, func(c *oauthas.Config) {
		c.Clients = []cimd.Client{{ID: "my cli", RedirectURIs: loopbackCallbacks}}
	})
	h.publish(appID, object{"redirect_uris": loopbackCallbacks})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, _, basic := r.BasicAuth(); !basic {
			t.Error("the client had to try again without HTTP Basic")
		}
		h.ServeHTTP(w, r)
	}))
	defer server.Close()
	for _, id := range []string{appID, "my cli", h.register(object{"redirect_uris": loopbackCallbacks})} {
		config := oauth2.Config{
			ClientID: id, RedirectURL: callback, Endpoint: oauth2.Endpoint{TokenURL: server.URL + "/oauth/token"},
		}
		code := h.approve(authorization("client_id", id, "redirect_uri", callback, "resource",
			origin+"/mcp?toolsets=a,b"))
		first := must(config.Exchange(t.Context(), code.Get("code"), oauth2.VerifierOption(verifier),
			oauth2.SetAuthURLParam("resource", origin+"/mcp?toolsets=a,b")))
		second := must(config.TokenSource(t.Context(), &oauth2.Token{RefreshToken: first.RefreshToken}).Token())
		h.wantToken(second.AccessToken, accepted)
	}
}

func TestRegistrationReadsEachMemberOnce(t *testing.T) {
	h := newHost(t)
	register := func(second string) reply {
		body := `{"redirect_uris":["` + appReturn + `"],"` + second + `":["https://other.example.org/"]}`
		return h.do(h.jsonRequest("/oauth/register", json.RawMessage(body)))
	}
	register("REDIRECT_URIS").want(http.StatusCreated, appReturn)
	register("redirect_uris").want(http.StatusBadRequest, "twice")
}
