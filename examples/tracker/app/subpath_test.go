package app

import (
	"html"
	"log/slog"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/portico/portico/mcpapi/mcptest"
)

func TestEveryLinkStaysUnderThePublicURLsPath(t *testing.T) {
	t.Parallel()
	const base = "/Team/issues"
	a, err := New(t.Context(), Config{
		PublicURL: "https://Example.com" + base + "/", DataDir: t.TempDir(), Logger: slog.New(slog.DiscardHandler),
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { a.Close() })
	v := visitor{t, a, http.Header{}}
	redirects := func(request, body, want string) http.Header {
		t.Helper()
		header := v.send(request, body, http.StatusSeeOther).Header()
		if got := header.Get("Location"); got != base+want {
			t.Errorf("%s leads to %s, want %s", request, got, base+want)
		}
		return header
	}
	redirects("GET ", "", "/")
	redirects("GET /activity?limit=1", "", "/login?return_to="+url.QueryEscape(base+"/activity?limit=1"))
	login := redirects("POST /login", "user=admin&password="+a.FirstStart.Passwords["admin"], "/")
	cookie, err := http.ParseSetCookie(login.Get("Set-Cookie"))
	if err != nil || cookie.Path != base+"/" {
		t.Fatalf("the login is %v (%v)", cookie, err)
	}
	v.header.Set("Cookie", cookie.Name+"="+cookie.Value)
	for _, title := range []string{"One", "Two"} {
		v.send("PATCH /api/issues/1", `{"title":"`+title+`"}`, http.StatusOK)
	}

	pages := v.send("GET /nothing", "", http.StatusNotFound).Body.String()
	for _, path := range []string{"/", "/issues/1", "/activity?limit=1", "/login", "/account"} {
		pages += v.page(path)
	}
	contains(t, pages, `rel="next"`)
	for _, link := range regexp.MustCompile(`(href|action)="([^"]*)"`).FindAllStringSubmatch(pages, -1) {
		path, under := strings.CutPrefix(strings.TrimPrefix(html.UnescapeString(link[2]), "https://example.com"), base)
		if !under && path != "data:," {
			t.Errorf("%s leaves the site", link[0])
		}
		if under && link[1] == "href" {
			v.page(path)
		}
	}

	var issue Issue
	client := mcptest.SignIn(t, a, a.URL+"/mcp", mcptest.Browser{Cookies: []*http.Cookie{cookie}})
	client.Call("get_issue", map[string]any{"id": 1}, &issue)
	contains(t, issue.Title, "Two")
	redirects("POST /logout", "", "/login")
}
