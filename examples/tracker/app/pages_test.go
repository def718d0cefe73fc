package app

import (
	"fmt"
	"html"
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

// send makes a request such as "GET /account", which must get the status.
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

// field returns the first field with the name on a page, as a form sends it.
func field(page, name string) string {
	return name + "=" + regexp.MustCompile(`name="` + name + `" value="([^"]+)"`).FindStringSubmatch(page)[1]
}

// submit sends the account page's form that has the named field, with more fields.
func (v visitor) submit(name, more string, status int) string {
	v.t.Helper()
	page := v.send("GET /account", "", http.StatusOK)
	mark, _, _ := strings.Cut(page.Header().Get("Set-Cookie"), ";")
	v.header = v.header.Clone()
	v.header.Add("Cookie", mark)
	form := field(page.Body.String(), "csrf_token") + "&" + field(page.Body.String(), name) + "&" + more
	return v.send("POST /account", form, status).Body.String()
}

func (v visitor) newKey(fields string) string {
	v.t.Helper()
	page := v.submit("create_key", "name=Script&days=30&"+fields, http.StatusOK)
	return regexp.MustCompile(`id="new-key"[^>]*>([^<]+)`).FindStringSubmatch(page)[1]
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
	stranger.send("GET /account", "", http.StatusSeeOther)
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
	v.send("POST /logout", "", http.StatusForbidden)
	v.header.Del("Sec-Fetch-Site")
	v.send("POST /logout", "", http.StatusSeeOther)
	v.send("GET /api/issues", "", http.StatusUnauthorized)
}

func TestKeys(t *testing.T) {
	a := newApp(t)
	v, _ := logIn(t, a, "developer")
	v.submit("create_key", "name=Wide&days=30&permission=issues:delete", http.StatusBadRequest)
	key := v.newKey("permission=issues:read&permission=issues:write&access=read")

	client, script := mcptest.ConnectWithToken(t, a, endpoint, key), visitor{t, a, http.Header{"X-Api-Key": {key}}}
	client.Call("get_issue", `{"id":1}`, nil)
	contains(t, client.CallError("add_comment", `{"id":1,"requestBody":{"body":"x"}}`), "read-only")
	script.send("GET /api/issues/1", "", http.StatusOK)
	script.send("PATCH /api/issues/1", `{}`, http.StatusForbidden)
	script.send("GET /account", "", http.StatusSeeOther)

	v.submit("revoke_key", "", http.StatusOK)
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
	contains(t, other.page("/account"), "No app is connected")
	client.Call("list_projects", nil, nil)
	v.submit("revoke_session", "", http.StatusOK)
	contains(t, client.CallError("list_projects", nil), "sign in again")
}

func TestAPasswordResetEndsTheUsersAccess(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	a := startApp(t, dir)
	v, cookies := logIn(t, a, "developer")
	client := mcptest.SignIn(t, a, endpoint, mcptest.Browser{Cookies: cookies})
	script := visitor{t, a, http.Header{"X-Api-Key": {v.newKey("scope=all")}}}
	admin := visitor{t, a, http.Header{"X-Api-Key": {a.FirstStart.APIKey}}}
	if _, err := a.db.Exec(`UPDATE users SET password = '' WHERE name = 'developer'`); err != nil {
		t.Fatal(err)
	}

	restarted := startApp(t, dir)
	if issued := restarted.FirstStart; len(issued.Passwords) != 1 || issued.APIKey != "" {
		t.Errorf("want one password and no key, got %v", issued)
	}
	v.send("GET /api/issues", "", http.StatusUnauthorized)
	script.send("GET /api/issues", "", http.StatusUnauthorized)
	contains(t, client.CallError("list_projects", nil), "sign in again")
	admin.send("GET /api/issues", "", http.StatusOK)
	logIn(t, restarted, "developer")
}

// link returns where a page's "prev" or "next" link leads, or "".
func link(page, rel string) string {
	match := regexp.MustCompile(`rel="` + rel + `" href="([^"]+)"`).FindStringSubmatch(page)
	if match == nil {
		return ""
	}
	return html.UnescapeString(match[1])
}

func TestListsArePagedBothWays(t *testing.T) {
	v, _ := logIn(t, newApp(t), "developer")
	for i := range 6 {
		v.send(fmt.Sprint("PATCH /api/issues/", i+1), `{"title":"Paged"}`, http.StatusOK)
	}
	issues := regexp.MustCompile(`href="/issues/(\d+)"`)
	for _, start := range []string{"/?q=paged&limit=2", "/activity?limit=2"} {
		page, seen := v.page(start), ""
		for _, rel := range []string{"next", "prev"} {
			for ; ; page = v.page(link(page, rel)) {
				for _, match := range issues.FindAllStringSubmatch(page, -1) {
					seen += match[1]
				}
				if seen += " "; link(page, rel) == "" {
					break
				}
			}
		}
		if want := "65 43 21 21 43 65 "; seen != want {
			t.Errorf("%s shows %q, want %q", start, seen, want)
		}
	}
	contains(t, link(v.page("/?page=99"), "prev"), "page=12")
}

func TestAMissingPageIsAPage(t *testing.T) {
	v, _ := logIn(t, newApp(t), "developer")
	for _, path := range []string{"/nowhere", "/issues/9999", "/issues/1/more"} {
		contains(t, v.send("GET "+path, "", http.StatusNotFound).Body.String(), "<h1>Page not found")
	}
	v.send("PUT /api/issues/1", "", http.StatusMethodNotAllowed)
}

func TestSearchIgnoresLetterCaseInEveryScript(t *testing.T) {
	v, _ := logIn(t, newApp(t), "developer")
	v.send("PATCH /api/issues/1", `{"title":"Crème ΟΔΟΣ","body":"Straße"}`, http.StatusOK)
	// 30 sample issues have "crème" too.
	for query, total := range map[string]string{
		"CRÈME": "31", "cre\u0300me": "31", "οδος STRASSE": "1", "creme": "0", "cr%me": "0",
	} {
		contains(t, v.page("/api/issues?limit=100&q="+url.QueryEscape(query)), `"total":`+total+"}")
	}
}
