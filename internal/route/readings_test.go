package route

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// A hop is what one server may do to the segments of a path. They are written apart from the guard's own readings.
var hops = map[string]func(segments []string) []string{
	"decode": each(func(s string) string {
		return regexp.MustCompile(`%[[:xdigit:]]{2}`).ReplaceAllStringFunc(s, func(e string) string {
			plain, _ := url.PathUnescape(e)
			return plain
		})
	}),
	"split": func(segments []string) []string { return strings.Split(strings.Join(segments, "/"), "/") },
	"cut":   each(func(s string) string { return strings.Split(s, ";")[0] }),
	"trim":  each(strings.TrimSpace),
	"merge": func(segments []string) []string {
		return slices.DeleteFunc(slices.Clone(segments), func(s string) bool { return s == "" })
	},
}

func each(change func(string) string) func([]string) []string {
	return func(segments []string) (changed []string) {
		for _, s := range segments {
			changed = append(changed, change(s))
		}
		return changed
	}
}

// everyReading returns what any chain of hops makes of the path, once the first has decoded it.
func everyReading(wire string) map[string][]string {
	found := map[string][]string{}
	for queue := [][]string{hops["decode"](strings.Split(wire, "/")[1:])}; len(queue) > 0; queue = queue[1:] {
		if key := fmt.Sprintf("%q", queue[0]); found[key] == nil && len(queue[0]) > 0 {
			found[key] = queue[0]
			for _, hop := range hops {
				queue = append(queue, hop(queue[0]))
			}
		}
	}
	return found
}

func requestFor(segments []string) *http.Request {
	u := &url.URL{Path: "/" + strings.Join(segments, "/"), RawPath: "/" + strings.Join(each(url.PathEscape)(segments), "/")}
	return &http.Request{Method: http.MethodDelete, URL: u}
}

// Whatever a chain of servers makes of a path that the guard lets through, it has no ".." and reaches no other route.
func TestNoReadingLeavesTheRoute(t *testing.T) {
	piece := rapid.SampledFrom([]string{"a", "b", "c", "c", "d", "d", "/", "/", "/", "/", "//", "%2F", "%252f", "%61",
		"%2562", ";", ";c", "%3B", " ", "%20", ".", "..", "%2e", "%252E", ":", "%"})
	passed, withSlash, runs := 0, 0, 0
	rapid.Check(t, func(t *rapid.T) {
		runs++
		mux, routes := http.NewServeMux(), []Route(nil)
		for range 10 {
			var path string
			for i, s := range rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "{}"}), 1, 4).Draw(t, "segments") {
				path += "/" + strings.Replace(s, "{}", fmt.Sprintf("{w%d}", i), 1)
			}
			func() {
				defer func() { _ = recover() }() // the mux refuses a conflict
				mux.Handle("DELETE "+path, http.NotFoundHandler())
				routes = append(routes, Route{Method: "DELETE", Path: path})
			}()
		}
		sources := Sources{Documented: routes}
		said := []Slashes{SlashesEncoded, SlashesSegments}
		if rapid.Bool().Draw(t, "probed") {
			sources, said = Sources{Routers: []Router{{Handler: mux}}}, append(said, SlashesUnsaid)
		}
		table, _ := sources.Table("")
		for _, own := range slices.Repeat(routes, 6) {
			p, _ := Parse(own.Path)
			var values []Value
			for range p.Wildcards() {
				values = append(values, Value{Text: strings.Join(rapid.SliceOfN(piece, 1, 4).Draw(t, "value"), ""),
					Slashes: rapid.SampledFrom(said).Draw(t, "slashes")})
			}
			path, refusals := table.Guard(own.Method, p).Path(values, "")
			if refusals != nil || values == nil {
				continue
			}
			passed++
			if slices.ContainsFunc(values, Value.holdsSlash) {
				withSlash++
			}
			wire := (&url.URL{Path: path.Text, RawPath: path.Raw}).EscapedPath()
			for _, segments := range everyReading(wire) {
				if slices.Contains(segments, "..") || slices.Contains(segments, ".") {
					t.Fatalf("%s can be read as %q", wire, segments)
				}
				if _, reached := mux.Handler(requestFor(segments)); reached != "" && reached != "DELETE "+own.Path {
					t.Fatalf("%s, for %s, can be read as %q and reach %s", wire, own.Path, segments, reached)
				}
			}
		}
	})
	if withSlash < runs {
		t.Errorf("only %d paths passed, %d of them with a slash", passed, withSlash)
	}
}

// sent returns the path on the wire, or "!" and the refusal. A "?" in its place says that an opt-in would help.
func sent(t *testing.T, sources Sources, own string, slashes Slashes, texts ...string) string {
	table, err := sources.Table("")
	if err != nil {
		t.Fatal(err)
	}
	var values []Value
	for _, text := range texts {
		values = append(values, Value{Text: text, Slashes: slashes})
	}
	r := routeOf(own)
	path, refusals := table.Guard(r.Method, mustParse(t, r.Path)).Path(values, "")
	if refusals == nil {
		return (&url.URL{Path: path.Text, RawPath: path.Raw}).EscapedPath()
	}
	if refusals[0].Unasked {
		return "?" + refusals[0].Reason
	}
	return "!" + refusals[0].Reason
}

func check(t *testing.T, name, got, want string) {
	t.Helper()
	if want[0] == '/' && got != want || got[0] != want[0] || !strings.Contains(got, want[1:]) {
		t.Errorf("%s: got %q, want %q", name, got, want)
	}
}

func TestSlashesAmongDocumentedRoutes(t *testing.T) {
	for _, c := range []struct{ name, own, known, values, want string }{
		{"last", "GET /b/{id}", "", "f/x", "/b/f%2Fx"},
		{"two values", "GET /b/{id}/f/{p}", "", "a/b|c/d", "/b/a%2Fb/f/c%2Fd"},
		{"first slash", "GET /b/{id}", "", "/etc/x", "/b/%2Fetc%2Fx"},
		{"only slashes", "DELETE /b/{id}", "", "/", "!more than slashes"},
		{"a lone slash", "PUT /q/{vhost}/{name}", "GET /q/{vhost}", "/|jobs", "/q/%2F/jobs"},
		{"that, merged", "GET /q/{vhost}/{name}", "GET /q/{vhost}", "/|jobs", "!another route"},
		{"that, made up for", "PUT /q/{vhost}/{name}", "", "/|a/b", "!more than slashes"},
		{"that, before the rest", "PUT /q/{vhost}/{name...}", "", "/|a", "!more than slashes"},
		{"dots", "GET /b/{id}", "", "a/../b", `!".."`},
		{"dots of the template", "GET /b/{x}..{y}", "", "a/|/b", `!".."`},
		{"decoded", "GET /b/{id}", "GET /b/{id}/keys", "7/keys", "!another route, GET /b/{id}/keys"},
		{"merged", "GET /b/{id}", "GET /b/{id}/keys", "/7//keys/", "!another route"},
		{"twice decoded", "GET /b/{id}", "GET /b/{id}/keys", "7%252Fkeys;x", "!another route"},
		{"format", "GET /b/{id}", "GET /b/{id}/keys", "7/keys.json", "!another route"},
		{"other method", "GET /b/{id}", "PUT /b/{id}/keys", "7/keys", "/b/7%2Fkeys"},
		{"list with a slash", "GET /b/{id}/", "GET /b/|GET /", "f/x", "/b/f%2Fx/"},
		{"wildcard beside it", "GET /f/{name}", "GET /f/{path...}", "a/b", "!another route"},
		{"wildcard above it", "GET /c/{ref}/status", "GET /c/{ref...}", "f/x", "/c/f%2Fx/status"},
		{"into the next value", "GET /{bucket}/{key...}", "", "a/b|c", "!the next value"},
		{"rival with slashes", "GET /i/{name}", "GET /i/{slashed}/json", "a/b/json", "!another route"},
		{"rival with slashes missed", "GET /i/{name}/tags", "GET /i/{slashed}", "a/b", "/i/a%2Fb/tags"},
		{"cut verb", "POST /j/{id}:cancel", "POST /j/{id}", "7;x", "!another route"},
		{"long", "GET /b/{id}", "", strings.Repeat("a/", 5000), "!8,192 bytes"},
		{"user name", "GET /u/{name}", "GET /u/search", "search.bot", "/u/search.bot"},
		{"user name on a write", "DELETE /u/{name}", "DELETE /u/all", "all.bot", "!another route"},
		{"enum", "GET /c/{sha}", "GET /c/{sha}.{kind}", "v1.2.0", "/c/v1.2.0"},
		{"in the enum", "GET /c/{sha}", "GET /c/{sha}.{kind}", "v1.2.DIFF", "!another route"},
		{"enum of a whole segment", "GET /c/{sha}", "GET /c/{sha}/{kind}", "a/b", "!another route"},
	} {
		notes := &Notes{Enums: map[string][]string{"kind": {"diff"}}, Slashes: []string{"slashed"}}
		var sources Sources
		for pattern := range strings.SplitSeq(c.own+"|"+c.known, "|") {
			r := routeOf(pattern)
			sources.Tools = append(sources.Tools, r)
			r.Notes = notes
			sources.Documented = append(sources.Documented, r)
		}
		check(t, c.name, sent(t, sources, c.own, SlashesEncoded, strings.Split(c.values, "|")...), c.want)
	}
}

func TestARouterOverrulesADocumentsEnum(t *testing.T) {
	r := routeOf("GET /c/{sha}.{kind}")
	sources := Sources{Listed: []Route{r}}
	r.Notes = &Notes{Enums: map[string][]string{"kind": {"diff"}}}
	sources.Documented = []Route{r}
	check(t, "listed", sent(t, sources, "GET /c/{sha}", SlashesUnsaid, "v1.2"), "!another route")
}

func TestAMuxNeedsNoOptInWhereItProvesThePathSafe(t *testing.T) {
	for _, c := range []struct {
		name, others string
		front        bool
		slashes      Slashes
		want         string
	}{
		{"alone", "/x", false, SlashesUnsaid, "/api/b/f%2Fx"},
		{"opted out", "/x", true, SlashesRefused, `!must not contain "/"`},
		{"a page for the rest", "/", false, SlashesUnsaid, "/api/b/f%2Fx"},
		{"a fallback", "/api/", true, SlashesUnsaid, "/api/b/f%2Fx"},
		{"a fallback behind middleware", "/api/", false, SlashesUnsaid, `?must not contain "/"`},
		{"that, with the opt-in", "/api/", false, SlashesEncoded, "/api/b/f%2Fx"},
		{"a subtree beside it", "GET /api/b/", true, SlashesEncoded, "!another route"},
		{"a route below it", "GET /api/b/{id}/x", true, SlashesUnsaid, "!another route"},
	} {
		mux := http.NewServeMux()
		mux.Handle("GET /api/b/{id}", http.NotFoundHandler())
		mux.Handle(c.others, http.NotFoundHandler())
		sources := Sources{Routers: []Router{{Handler: mux}}}
		if c.front {
			sources.Front = mux
		}
		check(t, c.name, sent(t, sources, "GET /api/b/{id}", c.slashes, "f/x"), c.want)
	}
}

func TestAPlainValueAllocatesOnlyItsPath(t *testing.T) {
	g := tableOf([]Route{routeOf("GET /p/{id}"), routeOf("GET /p/all")}).Guard("GET", mustParse(t, "/p/{id}"))
	if n := testing.AllocsPerRun(10, func() { g.Path([]Value{{Text: "4 2"}}, "") }); n > 1 {
		t.Errorf("%v allocations", n)
	}
}

func TestAnEncodedSlashMayStayInItsSegment(t *testing.T) {
	u, _ := url.Parse("/p/a%2Fb")
	for _, pattern := range []string{"/p/{id}", "/p/{a}/b"} {
		if !slices.ContainsFunc(Routed(u), mustParse(t, pattern).MayMatch) {
			t.Errorf("%s is missed", pattern)
		}
	}
}
