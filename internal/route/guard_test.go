package route

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func routeOf(pattern string) Route {
	if method, path, ok := strings.Cut(pattern, " "); ok {
		return Route{Method: method, Path: path}
	}
	return Route{Path: pattern}
}

func tableOf(routes []Route) *Table {
	table, _ := Sources{Reserved: routes}.Table("") // only a router can fail
	return table
}

// fill returns the path, or "!" and the first refusal. Patterns and values are separated by "|".
func fill(t *testing.T, own, known, values string) string {
	var routes []Route
	for pattern := range strings.SplitSeq(known, "|") {
		routes = append(routes, routeOf(pattern))
	}
	var vs []Value
	for text := range strings.SplitSeq(values, "|") {
		vs = append(vs, Value{Text: text})
	}
	r := routeOf(own)
	path, refusals := tableOf(routes).Guard(r.Method, mustParse(t, r.Path)).Path(vs, "")
	if refusals != nil {
		return fmt.Sprintf("!%d %s", refusals[0].Wildcard, refusals[0].Reason)
	}
	return path.Text
}

func TestValuesStayInTheirPlace(t *testing.T) {
	for _, v := range []string{"a,b", "a@b.com", "a b", "é日", "100%", "a%20b", "a?b#c", "a+b", "a;b", "...", ".env", "a:b"} {
		if got := fill(t, "DELETE /p/{id}", "", v); got != "/p/"+v {
			t.Errorf("%q: %s", v, got)
		}
	}
	for _, v := range []string{"", ".", "..", "7/members", "7/", `7\members`, "7%2Fmembers", "7%252fm", "%2e%2E", "%2525252F",
		"50%%2F", "a%5Cb", "..;x", ";x", " ", ".. ", "a\nb", "a\x00", "a%00"} {
		if got := fill(t, "DELETE /p/{id}", "", v); got[0] != '!' {
			t.Errorf("%q was let through as %s", v, got)
		}
	}
	for _, v := range []string{"a", "a/b.txt", "a/b/", "a/.git/c", "a%2Fb"} {
		if got := fill(t, "GET /f/{rest...}", "", v); got != "/f/"+v {
			t.Errorf("%q: %s", v, got)
		}
	}
	for _, v := range []string{"", "/", "/a", "a//b", "a//", "a/../b", "a/./b", "a/..", "a/../", "a/%2e%2e/b", "a%2F..%2Fb", "a/..;/b", `a\..\b`} {
		if got := fill(t, "GET /f/{rest...}", "", v); got[0] != '!' {
			t.Errorf("%q was let through as %s", v, got)
		}
	}
}

func TestRivals(t *testing.T) {
	const other = "another route"
	for _, c := range []struct{ name, own, known, values, want string }{
		{"literal", "DELETE /p/{id}", "DELETE /p/all", "all", "another route, DELETE /p/all"},
		{"other value", "DELETE /p/{id}", "DELETE /p/all|DELETE /p/:x|/", "alloy", "/p/alloy"},
		{"any method", "DELETE /p/{id}", "/p/all", "all", other},
		{"other method", "DELETE /p/{id}", "GET /p/all", "all", "/p/all"},
		{"other method's regexp", "GET /p/{slug}", "GET /p/{slug}|DELETE /p/{id:[0-9]+}", "12", "/p/12"},
		{"other method's wildcard", "GET /f/{p...}", "POST /f/{id}", "a", "/f/a"},
		{"GET serves HEAD", "HEAD /f/{p...}", "GET /f/{id}", "a", other},
		{"letter case", "DELETE /p/{id}", "DELETE /p/all", "ALL", other},
		{"escaped", "DELETE /p/{id}", "DELETE /p/all", "%61ll", other},
		{"padded", "DELETE /p/{id}", "DELETE /p/all", "all ", other},
		{"path parameter", "DELETE /p/{id}", "DELETE /p/all", "all;v=1", other},
		{"format suffix", "DELETE /p/{id}", "DELETE /p/all", "all.json", other},
		{"trailing slash", "DELETE /p/{id}", "DELETE /p/all/", "all", other},
		{"subtree", "GET /f/{p...}", "/f/admin/", "admin/keys", other},
		{"anchored", "GET /f/{p...}", "/f/admin/{$}", "admin/keys", "/f/admin/keys"},
		{"mount", "DELETE /p/{id}", "/p/all/*", "all", other},
		{"longer route", "DELETE /p/{id}", "DELETE /p/all/x|DELETE /p/{id}/*", "all", "/p/all"},
		{"second value", "GET /u/{a}/r/{b}", "GET /u/{a}/r/new", "x|new", "!1 "},
		{"earlier text wins", "GET /{org}/list", "GET /users/{id}", "users", other},
		{"later text loses", "GET /users/{id}", "GET /{org}/list", "list", "/users/list"},
		{"below a wildcard", "GET /f/{p...}", "GET /f/{id}/share", "7/share", other},
		{"regexp rival", "GET /p/{slug}", "GET /p/{slug}|GET /p/{id:[0-9]+}", "12", other},
		{"regexp missed", "GET /p/{slug}", "GET /p/{slug}|GET /p/{id:[0-9]+}", "12.a", "/p/12.a"},
		{"own regexp wins", "GET /p/{id:[0-9]+}", "GET /p/{slug}|GET /p/{id:[0-9]+}", "12", "/p/12"},
		{"own regexp fails", "GET /p/{id:[0-9]+}", "GET /p/{slug}", "12a", "must match the pattern [0-9]+"},
		{"host's regexp", "GET /p/{id}", "GET /p/{n:[0-9]+}", "12", "/p/12"},
		{"host's regexp fails", "GET /p/{id}", "GET /p/{n:[0-9]+}|GET /p/*", "x", "must match"},
		{"two regexps", "GET /p/{id:[0-9]+}", "GET /p/{h:[0-9a-f]+}", "12", other},
		{"custom verb", "POST /j/{id}", "POST /j/{id}:cancel", "7:cancel", other},
		{"own verb", "POST /j/{id}:cancel", "POST /j/{id}", "7", "/j/7:cancel"},
		{"cut short", "POST /j/{id}:cancel", "POST /j/{id}", "a:b", other},
		{"cut short alone", "GET /u/{mail}.json", "", "a@b.com", "/u/a@b.com.json"},
		{"more text", "GET /f/{n}.{e}", "GET /f/{n}.json", "a|json", other},
		{"less text", "GET /f/{n}.json", "GET /f/{n}.{e}", "a", "/f/a.json"},
		{"spills right", "GET /f/{n}.{e}", "", "a.b|c", "!0 must not contain"},
		{"spills left", "GET /f/{n}.{e}", "", "a|b.c", "!1 must not contain"},
		{"runs into", "GET /c/{a}...{b}", "", "v1.|v2", "!0 must not contain"},
		{"long separator", "GET /c/{a}...{b}", "", "v1.0|v2.0", "/c/v1.0...v2.0"},
	} {
		got := fill(t, c.own, c.known, c.values)
		if c.want[0] == '/' && got != c.want || !strings.Contains(got, c.want) {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

// On any table that ServeMux takes, a path that the guard lets through reaches
// the guarded route with the values as they were given.
func TestAgreesWithServeMux(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		mux, routes := http.NewServeMux(), []Route(nil)
		var reached *http.Request
		for range 8 {
			var path string
			for i, s := range rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "{}"}), 1, 3).Draw(t, "segments") {
				path += "/" + strings.Replace(s, "{}", fmt.Sprintf("{w%d}", i), 1)
			}
			r := Route{
				Method: rapid.SampledFrom([]string{"GET", "DELETE", ""}).Draw(t, "method"),
				Path:   path + rapid.SampledFrom([]string{"", "", "/", "/{$}", "/{rest...}"}).Draw(t, "end"),
			}
			func() {
				defer func() { _ = recover() }() // the mux refuses a conflict
				mux.HandleFunc(r.Method+" "+r.Path, func(_ http.ResponseWriter, r *http.Request) { reached = r })
				routes = append(routes, r)
			}()
		}
		table := tableOf(routes)
		for _, own := range routes {
			p, _ := Parse(own.Path)
			var values []Value
			for range p.Wildcards() {
				values = append(values, Value{Text: rapid.SampledFrom([]string{"a", "b", "c", "d", "a/b", "c/a", "a/", "c?", "c%"}).Draw(t, "value")})
			}
			path, refusals := table.Guard(own.Method, p).Path(values, "")
			if own.Method == "" || len(values) == 0 || refusals != nil {
				continue
			}
			reached = nil
			mux.ServeHTTP(httptest.NewRecorder(), &http.Request{Method: own.Method, URL: &url.URL{Path: path.Text, RawPath: path.Raw}})
			if reached == nil || reached.Pattern != own.Method+" "+own.Path {
				t.Fatalf("%v filled as %v did not reach it, among %v", own, path, routes)
			}
			for i, w := range p.Wildcards() {
				if got := reached.PathValue(w.Name); got != values[i].Text {
					t.Fatalf("%s is %q, want %q", w.Name, got, values[i].Text)
				}
			}
		}
	})
}

func BenchmarkPath(b *testing.B) {
	for _, size := range []int{10, 10_000} {
		var routes []Route
		for i := range size {
			routes = append(routes, Route{Method: "GET", Path: fmt.Sprintf("/api/r%d/{id}", i)}, Route{Method: "GET", Path: fmt.Sprintf("/api/r0/n%d", i)})
		}
		g := tableOf(routes).Guard("GET", mustParse(b, "/api/r0/{id}"))
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			for b.Loop() {
				g.Path([]Value{{Text: "42"}}, "")
			}
		})
	}
}

func TestOneRouteIsKeptOfThoseThatAreAlike(t *testing.T) {
	table := tableOf([]Route{routeOf("GET /a/{x}"), routeOf("get /a/:y"), routeOf("PUT /a/{x}")})
	if kept := table.byOutline["/a/{}"]; len(kept) != 2 {
		t.Errorf("%d routes are kept", len(kept))
	}
}
