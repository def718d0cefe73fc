package route

import (
	"fmt"
	"strings"
	"testing"
)

func mustParse(t testing.TB, path string) Pattern {
	t.Helper()
	p, err := Parse(path)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

var parses = []struct{ path, shape, wildcards string }{
	{"/", "/", ""},
	{"/{$}", "/", ""},
	{"/p/", "/p/", ""},
	{"/p/{$}", "/p/", ""},
	{"/p/{id}", "/p/{}", "id"},
	{"/p/:id/m/:user", "/p/{}/m/{}", "id user"},
	{"/p/{id:[0-9]{2,3}}/x", "/p/{:[0-9]{2,3}}/x", "id"},
	{"/p/{id:^[^/]+$}", "/p/{:[^/]+}", "id"},
	{"/f/{rest...}", "/f/{...}", "rest..."},
	{"/f/*rest", "/f/{...}", "rest..."},
	{"/f/*", "/f/{...}", "*..."},
	{"/f*", "/f{...}", "*..."},
	{"/f/{name}.{ext}", "/f/{}.{}", "name ext"},
	{"/jobs/{id}:cancel", "/jobs/{}%3Acancel", "id"},
	{`/jobs/:id\:cancel`, "/jobs/{}%3Acancel", "id"},
	{"/users:batchGet", "/users%3AbatchGet", ""},
	{"/a%20b/{enterprise-team}", "/a b/{}", "enterprise-team"},
	{"/%7B%7D", "/%7B%7D", ""},
}

func TestParse(t *testing.T) {
	for _, c := range parses {
		p := mustParse(t, c.path)
		var names []string
		for _, w := range p.Wildcards() {
			if w.Multi {
				w.Name += "..."
			}
			names = append(names, w.Name)
		}
		if got := strings.Join(names, " "); got != c.wildcards || p.Shape() != c.shape {
			t.Errorf("%s: shape %q, wildcards %q; want %q, %q", c.path, p.Shape(), got, c.shape, c.wildcards)
		}
	}
	if got := mustParse(t, "/p/{id:[0-9]+}").Outline(); got != "/p/{}" {
		t.Errorf("outline %q", got)
	}
}

var badPaths = map[string]string{
	"":             "start with a slash",
	"p/{id}":       "start with a slash",
	"/p/{id":       "never closed",
	"/p/id}":       "no place",
	"/p?x=1":       "no place",
	"/p/{}":        "no name",
	"/p/:":         "no name",
	"/{a}/{a}":     "two wildcards",
	"/{a...}/x":    "must come last",
	"/*/x":         "must come last",
	"/p/{$}/x":     "last segment",
	"/p/{id:[0-9}": "missing closing",
	"/a/../b":      `".."`,
	"/a/%2e%2e/b":  `".."`,
	"/a%2Fb":       "routers disagree",
	"/a\nb":        "control",
}

func TestParseRefuses(t *testing.T) {
	for path, want := range badPaths {
		if _, err := Parse(path); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q: %v, want %q", path, err, want)
		}
	}
}

// Whatever parses can be indexed and filled, and a filled path has the template's
// segments, none of which a value has made empty or dots.
func FuzzParse(f *testing.F) {
	for _, c := range parses {
		f.Add(c.path, "12")
		f.Add(c.path, "a/../b")
	}
	for path := range badPaths {
		f.Add(path, "%2e")
	}
	f.Fuzz(func(t *testing.T, template, value string) {
		p, err := Parse(template)
		if err != nil {
			return
		}
		values, multi := make([]Value, len(p.Wildcards())), false
		for i, w := range p.Wildcards() {
			values[i].Text, multi = value, w.Multi
		}
		path, refusals := tableOf([]Route{{Method: "GET", Path: template}, {Path: "/p/all"}}).Guard("GET", p).Path(values, "")
		if refusals != nil {
			return
		}
		segments := strings.Split(path.Text, "/")[1:]
		if len(segments) < len(p.segments) || !multi && len(segments) > len(p.segments) {
			t.Fatalf("%q filled as %q", template, path)
		}
		for i, s := range segments {
			if isDots(s) || s == "" && i < len(p.segments) && len(p.segments[i].parts) > 0 {
				t.Fatalf("%q filled as %q", template, path)
			}
		}
	})
}
