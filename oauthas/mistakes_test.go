package oauthas_test

import (
	"encoding/base64"
	"encoding/json"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/portico/portico/cimd"
	"github.com/portico/portico/oauthas"
)

// Each test is a mistake that other authorization servers have published.
// Package cimd tests the addresses that hide a private one.

func TestRedirectURIIsCheckedExactlyAtAuthorize(t *testing.T) {
	h := newHost(t)
	h.publish(appID, object{"redirect_uris": []string{appReturn, "http://localhost/cb"}})
	for _, uri := range []string{
		appReturn + "/", appReturn + "?a=1", appReturn + "#a", appReturn + "/../x",
		"https://app.example.org/Callback", "https://APP.example.org/callback",
		"https://app.example.org:8443/callback", "https://app.example.org.evil.example/callback",
		"http://localhost:1/other", "http://127.0.0.1:1/cb",
	} {
		h.browser("user-1").authorize(authorization("redirect_uri", uri)).want(http.StatusBadRequest, "redirect")
	}
	code := h.approve(authorization("redirect_uri", "http://localhost:1/cb"))
	h.token(with(code, "redirect_uri", "http://localhost:2/cb")).want(http.StatusBadRequest, "invalid_grant")
}

func TestPKCEIsNeverPlain(t *testing.T) {
	h := newHost(t)
	for _, method := range []string{"", "plain", "s256", "S512"} {
		h.browser("user-1").authorize(authorization("code_challenge_method", method)).want(http.StatusBadRequest,
			"S256")
	}
	for _, wrong := range []string{challenge, ""} {
		h.token(with(h.approve(authorization()), "code_verifier", wrong)).want(http.StatusBadRequest, "invalid_grant")
	}
}

func TestScriptSchemesAreRefusedHoweverRegistered(t *testing.T) {
	for _, uri := range []string{"javascript:alert(1)", "JaVaScRiPt://x/%0Aalert(1)", "java\tscript://x/",
		"\x01javascript://x/", " data://text/html,x", "VBScript://x/", "intent://x/", "MS-Word://x/"} {
		h := newHost(t)
		h.publish(appID, object{"redirect_uris": []string{uri, appReturn}})
		h.do(h.jsonRequest("/oauth/register", object{"redirect_uris": []string{uri}})).want(http.StatusBadRequest,
			"invalid_redirect_uri")
		handMade := "reg_" +
			base64.RawURLEncoding.EncodeToString(must(json.Marshal(object{"r": []string{uri, appReturn}})))
		for _, id := range []string{appID, handMade, h.register(object{"redirect_uris": []string{uri, appReturn}})} {
			h.browser("user-1").authorize(authorization("client_id", id, "redirect_uri",
				uri)).want(http.StatusBadRequest)
			h.browser("user-1").authorize(authorization("client_id", id)).location()
		}
		h.config.Clients = []cimd.Client{{ID: "x", RedirectURIs: []string{uri}}}
		if _, err := oauthas.New(h.config); err == nil {
			t.Errorf("%q was pre-registered", uri)
		}
	}
}

func TestOnlyTheStoredRequestCounts(t *testing.T) {
	h := newHost(t)
	b := h.browser("user-1")
	page, form := b.open(authorization("scope", "mcp:read"))
	tampered := with(nil, "redirect_uri", "https://evil.example/", "client_id", "x", "state",
		"x", "scope", "mcp:write", "user", "user-2", "code_challenge", verifier)
	for name := range tampered {
		form[name] = tampered[name]
	}
	back := b.submit(page+"&"+tampered.Encode(), with(form, "access", "write")).location()
	check(t, "destination", back.Host+back.Path+" "+back.Query().Get("state"), "app.example.org/callback xyz")
	got := h.token(with(nil, "grant_type", "authorization_code", "client_id", appID, "code",
		back.Query().Get("code"), "code_verifier", verifier)).tokens()
	check(t, "scope", got.Scope, "mcp:read")
	check(t, "user", must(h.authenticate(got.Access)).User, "user-1")
}

func TestAnotherBrowserOrUserCannotFinish(t *testing.T) {
	h := newHost(t)
	b := h.browser("user-1")
	page, form := b.open(authorization())

	other := h.browser("user-1")
	other.get(page).want(http.StatusForbidden, "another browser")
	other.open(authorization()) // now it has a cookie of its own
	other.submit(page, form).want(http.StatusForbidden, "another browser")

	b.user = "user-2"
	b.submit(page, form).want(http.StatusForbidden, "The account has changed")
	b.get(page).want(http.StatusOK, "USER-2") // who may answer, once the page has shown them
	b.user = "user-1"
	b.submit(page, form).location()
}

func TestForgedSecretRevokesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := newHost(t)
		first, other := h.signIn(), h.signIn()
		second := h.refresh(first.Refresh).tokens()
		time.Sleep(5 * time.Minute)
		mac := func(token string) int { return strings.LastIndex(token, ".") }
		for _, forged := range []string{
			first.Refresh[:mac(first.Refresh)] + other.Refresh[mac(other.Refresh):],
			first.Refresh[:mac(first.Refresh)+1],
			strings.Replace(second.Refresh, ".1.1.", ".0.1.", 1),
			strings.Replace(first.Refresh, ".0.1.", ".1.1.", 1),
			strings.Replace(first.Refresh, ".0.1.", ".-1.1.", 1),
		} {
			h.refresh(forged).want(http.StatusBadRequest, "invalid_grant")
			h.revoke(forged).want(http.StatusOK)
		}
		h.refresh(second.Refresh).tokens()
	})
}

func TestOneClientCannotRevokeAnothers(t *testing.T) {
	h := newHost(t)
	metadata := object{"client_name": "Twin", "redirect_uris": []string{appReturn}}
	mine, twin := h.register(metadata), h.register(metadata)
	got := h.signIn("client_id", mine)
	for _, token := range []string{got.Access, got.Refresh} {
		h.revoke(token, "client_id", twin).want(http.StatusBadRequest, "unauthorized_client")
	}
	h.refresh(got.Refresh, "client_id", twin).want(http.StatusBadRequest, "invalid_grant")
	h.wantToken(got.Access, accepted)
}

func TestSessionsOfOneClientCoexist(t *testing.T) {
	h := newHost(t)
	for _, device := range []tokens{h.signIn(), h.signIn()} {
		h.wantToken(device.Access, accepted)
		h.refresh(device.Refresh).tokens()
	}
	h.wantSessions(2)
}

func TestRetriedRefreshGetsTheCurrentToken(t *testing.T) {
	h := newHost(t)
	first := h.signIn()
	second := h.refresh(first.Refresh).tokens()
	check(t, "it rotated", second.Refresh != first.Refresh, true)
	check(t, "the retry's token", h.replica().refresh(first.Refresh).tokens().Refresh, second.Refresh)
	third := h.refresh(second.Refresh).tokens()
	check(t, "a later retry's token", h.refresh(first.Refresh).tokens().Refresh, third.Refresh)
	h.wantToken(second.Access, accepted)
}

func TestRevocationReportsAStoreError(t *testing.T) {
	h, store := newFlakyHost(t)
	got := h.signIn()
	id := must(h.Sessions(t.Context(), "", "user-1"))[0].ID
	for _, store.down = range []string{"Session", "DeleteSession"} {
		h.revoke(got.Refresh).want(http.StatusServiceUnavailable, "temporarily_unavailable")
		check(t, "Revoke fails", h.Revoke(t.Context(), "", "user-1", id) != nil, true)
	}
	store.down = "DeleteSessions"
	check(t, "RevokeAll fails", h.RevokeAll(t.Context(), "", "user-1") != nil, true)
}

func TestAssertionIsSingleUse(t *testing.T) {
	h := newHost(t)
	h.signingClient(appID, appReturn)
	assertion := signed(appID, nil)
	got := h.token(with(h.approve(authorization()), assertion...)).tokens()
	h.replica().refresh(got.Refresh, assertion...).want(http.StatusBadRequest, "invalid_client", "used before")
}

func TestTokenOfAnotherResourceOnASharedStore(t *testing.T) {
	h := newHost(t)
	got, code := h.signIn(), h.approve(authorization())
	otherPath := h.replica(func(c *oauthas.Config) { c.MCPPath = "/admin/mcp" })
	otherOrigin := h.replica(func(c *oauthas.Config) { c.PublicURL = "https://other.example.com" })
	otherPath.wantToken(got.Access, refused)
	otherOrigin.wantToken(got.Access, notMine)
	for _, other := range []*host{otherPath, otherOrigin} {
		other.refresh(got.Refresh).want(http.StatusBadRequest, "invalid_grant")
		other.token(code).want(http.StatusBadRequest, "invalid_grant")
	}
}

func TestClientIDsAreComparedByteForByte(t *testing.T) {
	h := newHost(t, func(c *oauthas.Config) {
		c.Clients = []cimd.Client{{ID: "cli", RedirectURIs: []string{appReturn}}}
	})
	h.browser("user-1").authorize(authorization("client_id", "CLI")).want(http.StatusBadRequest, "invalid_client")
	h.token(with(h.approve(authorization("client_id", "cli")), "client_id", "CLI")).want(http.StatusBadRequest,
		"invalid_grant")
	h.refresh(h.signIn("client_id", "cli").Refresh, "client_id", "cli ").want(http.StatusBadRequest, "invalid_grant")
}
