package app

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/portico/portico/mcpapi/mcptest"
)

// A visitor sends requests with its header.
type visitor struct {
	t      *testing.T
	app    *App
	header http.Header
}

// send makes a request such as "GET /keys", which must get the status.
func (v visitor) send(request, body string, status int) *httptest.ResponseRecorder {
	v.t.Helper()
	method, path, _ := strings.Cut(request, " ")
	r, w := httptest.NewRequest(method, v.app.URL+path, strings.NewReader(body)), httptest.NewRecorder()
	r.Header = v.header.Clone()
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	if strings.HasPrefix(body, "{") {
		r.Header.Set("Content-Type", "application/json")
	}
	v.app.ServeHTTP(w, r)
	if w.Code != status {
		v.t.Fatalf("%s: status %d, want %d: %s", request, w.Code, status, w.Body)
	}
	return w
}

func (v visitor) page(path string) string {
	return v.send("GET "+path, "", http.StatusOK).Body.String()
}

// revokeButton returns the request that the first Revoke button on a page makes.
func (v visitor) revokeButton(path string) string {
	return "POST " + regexp.MustCompile(`/\w+/[^/"]+/revoke`).FindString(v.page(path))
}

func logIn(t *testing.T, a *App, user string) (visitor, []*http.Cookie) {
	t.Helper()
	v := visitor{t, a, http.Header{}}
	form := url.Values{"user": {user}, "password": {a.FirstStart.Passwords[user]}, "return_to": {"//elsewhere.example"}}
	w := v.send("POST /login", form.Encode(), http.StatusSeeOther)
	cookie, err := http.ParseSetCookie(w.Header().Get("Set-Cookie"))
	if err != nil || !cookie.HttpOnly || !cookie.Secure || w.Header().Get("Location") != "/" {
		t.Fatalf("signing in gave %v (%v)", w.Header(), err)
	}
	v.header.Set("Cookie", cookie.Name+"="+cookie.Value)
	return v, []*http.Cookie{cookie}
}

func TestSessions(t *testing.T) {
	a := newApp(t)
	stranger := visitor{t, a, http.Header{}}
	stranger.send("GET /api/issues", "", http.StatusUnauthorized)
	stranger.send("GET /keys", "", http.StatusSeeOther)
	stranger.send("POST /login", "user=admin&password=", http.StatusForbidden)
	stranger.send("POST /login", "user=nobody&password=", http.StatusForbidden)
	stranger.send("POST /login", "user=%00", http.StatusBadRequest)

	v, _ := logIn(t, a, "developer")
	v.send("PATCH /api/issues/1", `{"title":"<script>x</script>"}`, http.StatusOK)
	for _, path := range []string{"/?q=script", "/issues/1", "/activity"} {
		contains(t, v.page(path), "&lt;script&gt;x")
	}
	contains(t, v.send("PATCH /api/issues/1", `{"title":" ","status":"done"}`, http.StatusBadRequest).Body.String(),
		"characters; status must be one of")
	v.send("DELETE /api/issues/1", "", http.StatusForbidden)
	v.send("POST /mcp", `{}`, http.StatusUnauthorized)

	v.header.Set("Sec-Fetch-Site", "cross-site")
	v.send("POST /keys", "name=x&permission=issues:read", http.StatusForbidden)
	v.header.Del("Sec-Fetch-Site")
	v.send("POST /logout", "", http.StatusSeeOther)
	v.send("GET /api/issues", "", http.StatusUnauthorized)
}

func TestKeys(t *testing.T) {
	a := newApp(t)
	v, _ := logIn(t, a, "developer")
	v.send("POST /keys", "name=Wide&permission=issues:delete", http.StatusForbidden)
	created := v.send("POST /keys", "name=Reader&permission=issues:read&permission=issues:write&read_only=on&days=30",
		http.StatusOK)
	key := regexp.MustCompile(`id="new-key">([^<]+)`).FindStringSubmatch(created.Body.String())[1]
	if strings.Contains(v.page("/keys"), key) {
		t.Error("the key is shown twice")
	}

	client, script := mcptest.ConnectWithToken(t, a, endpoint, key), visitor{t, a, http.Header{"X-Api-Key": {key}}}
	client.Call("get_issue", `{"id":1}`, nil)
	contains(t, client.CallError("add_comment", `{"id":1,"requestBody":{"body":"x"}}`), "read-only")
	script.send("GET /api/issues/1", "", http.StatusOK)
	script.send("PATCH /api/issues/1", `{}`, http.StatusForbidden)
	script.send("GET /apps", "", http.StatusSeeOther)

	v.send(v.revokeButton("/keys"), "", http.StatusSeeOther)
	contains(t, script.send("GET /api/issues/1", "", http.StatusUnauthorized).Body.String(), "revoked")
	contains(t, client.CallError("get_issue", `{"id":1}`), "Unauthorized")
}

func TestConnectedApps(t *testing.T) {
	a := newApp(t)
	v, cookies := logIn(t, a, "developer")
	client := mcptest.SignIn(t, a, endpoint, mcptest.Browser{Cookies: cookies})
	if tools := client.Tools(); slices.Contains(tools, "delete_issue") || !slices.Contains(tools, "update_issue") {
		t.Errorf("a developer is shown %v", tools)
	}
	client.Call("add_comment", `{"id":1,"requestBody":{"body":"x"}}`, nil)
	contains(t, v.page("/activity"), "through the app <bdi>mcptest")

	other, _ := logIn(t, a, "viewer")
	other.send("GET /activity", "", http.StatusForbidden)
	other.send(v.revokeButton("/apps"), "", http.StatusNotFound)
	client.Call("list_projects", nil, nil)
	v.send(v.revokeButton("/apps"), "", http.StatusSeeOther)
	contains(t, client.CallError("list_projects", nil), "sign in again")
}
