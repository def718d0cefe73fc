package route

import (
	"net/http"
	"net/url"
	"strings"
)

// A mountedMux is a ServeMux, which cannot list its routes but can say which
// one a request would reach.
type mountedMux struct {
	mux      *http.ServeMux
	prefix   []segment
	stripped int // how many segments are removed before the mux sees a path
}

// reached returns the pattern that answers a request, or "". It looks inside a
// mux that is mounted directly on another.
func (m mountedMux) reached(method, host, path string) string {
	rest := path
	for i, s := range m.prefix {
		if rest == "" {
			return ""
		}
		end := 1 + indexOrEnd(rest[1:], "/")
		if !s.admits(rest[1:end]) {
			return ""
		}
		rest = rest[end:]
		if i < m.stripped {
			path = rest
		}
	}
	if path == "" {
		return ""
	}
	r := &http.Request{Method: method, Host: host, URL: &url.URL{Path: path}}
	for mux := m.mux; ; {
		handler, pattern := mux.Handler(r)
		inner, nested := handler.(*http.ServeMux)
		if !nested || inner == mux {
			return pattern
		}
		mux = inner
	}
}

// find is [scope.find] for a mux.
func (m mountedMux) find(method, host string, p Pattern) (found bool, mount int) {
	reached, ok := parseMuxPattern(m.reached(method, host, p.ordinary()))
	length := m.stripped + len(reached.segments)
	switch {
	case !ok || length > len(p.segments): // a longer pattern is a redirect to the path with a slash
		return false, noMount
	case !reached.isSubtree():
		return true, noMount
	case length == len(p.segments) && reached.last().shape(false) == p.last().shape(false):
		return true, noMount
	}
	return false, length - 1
}

// parseMuxPattern reads the path of "[METHOD ][HOST]/PATH".
func parseMuxPattern(pattern string) (Pattern, bool) {
	p, err := Parse(pattern[indexOrEnd(pattern, "/"):])
	return p, err == nil
}

// A probe watches one mux for a request that leaves a tool's route.
type probe struct {
	mountedMux
	own string // the pattern that ordinary values reach
}

// muxRival returns the pattern of a mux that would take path from the guard's route, or "".
func (g *Guard) muxRival(host, path string) string {
	for _, m := range g.probes {
		reached := m.reached(g.method, host, path)
		if reached == m.own || reached == "" {
			continue
		}
		// A tenant's Host header can select a route of its own.
		p, _ := parseMuxPattern(reached)
		if reached != m.reached(g.method, host, g.ordinary) || p.isSubtree() {
			return reached
		}
	}
	return ""
}

const placeholder = "~portico~"

// ordinary returns the path for values that no route spells out.
func (p Pattern) ordinary() string {
	var b strings.Builder
	for _, s := range p.segments {
		b.WriteByte('/')
		b.WriteString(s.ordinary())
	}
	if p.takesRest() { // long enough to pass routes such as /files/{name} beside /files/{path...}
		b.WriteString(strings.Repeat("/"+placeholder, 16))
	}
	return b.String()
}

func (s segment) ordinary() string {
	if len(s.parts) == 0 {
		return ""
	}
	if len(s.parts) > 1 || s.parts[0].wildcard != nil {
		return placeholder
	}
	return s.parts[0].text
}

// admits reports whether text can stand in the place of s, regular expressions aside.
func (s segment) admits(text string) bool {
	own := s.ordinary()
	return own == placeholder || own == text
}

// isUnder reports whether every path of p starts with the prefix.
func (p Pattern) isUnder(prefix []segment) bool {
	if len(p.segments) < len(prefix) {
		return false
	}
	for i, s := range prefix {
		if !s.admits(p.segments[i].ordinary()) {
			return false
		}
	}
	return true
}

func (p Pattern) last() segment { return p.segments[len(p.segments)-1] }

func (p Pattern) takesRest() bool {
	return len(p.wildcards) > 0 && p.wildcards[len(p.wildcards)-1].Multi
}

// isSubtree reports whether a ServeMux gives p all the paths below it.
func (p Pattern) isSubtree() bool {
	return p.takesRest() || len(p.trimmed()) < len(p.segments) && !p.anchored
}
