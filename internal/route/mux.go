package route

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// A mountedMux is a ServeMux, which cannot list its routes but can say which
// one a request would reach.
type mountedMux struct {
	mux      *http.ServeMux
	prefix   []segment
	stripped int  // how many segments are removed before the mux sees a path
	front    bool // calls come straight to it, so that nothing can decode a path first
	open     bool // as for a Router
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
	if strings.Contains(path, innerSlash) {
		r.URL.Path = strings.ReplaceAll(path, innerSlash, "/")
		r.URL.RawPath = strings.ReplaceAll(escapePath(path), escapePath(innerSlash), "%2F")
	}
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
	case length == len(p.segments) && length == len(m.prefix)+1 && length > 1 && p.last().isWildcard():
		return true, noMount // the host has named this mux for the subtree, so its handler is no other router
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
	has bool   // own is the route itself, wildcards and all, so its handler gets %2F as a slash
}

// probes returns a probe for each way in which a mux may see the route's paths.
func (t *Table) probes(method string, p Pattern) (probes []probe) {
	var whole *http.ServeMux // its pattern includes its prefix, so that is not stripped
	for _, m := range t.muxes {
		if m.stripped > 0 && m.mux == whole {
			continue
		}
		own := m.reached(method, t.host, p.ordinary())
		reached, ok := parseMuxPattern(own)
		if ok && m.stripped == 0 && len(m.prefix) > 0 && reached.isUnder(m.prefix) {
			whole = m.mux
		}
		has := ok && m.stripped+len(reached.segments) == len(p.segments) &&
			(!reached.isSubtree() || reached.takesRest() && p.takesRest())
		probes = append(probes, probe{m, own, has})
	}
	return probes
}

// askMuxes refuses a reading of the path that a mux would send somewhere other than the guard's
// route. culprit is the index of the value to blame, or -1.
func (g *Guard) askMuxes(host, path string, values []Value, culprit int) []Refusal {
	for _, m := range g.probes {
		reached := m.reached(g.method, host, path)
		if reached == m.own || reached == "" {
			continue
		}
		// A tenant's Host header can select a route of its own.
		p, _ := parseMuxPattern(reached)
		if reached == m.reached(g.method, host, g.ordinary) && !p.isSubtree() {
			continue
		}
		if culprit < 0 || g.matches(path) {
			return strayed(g.blame(p.ranks()), reached)
		}
		if !g.fallsBackOn(m, p) {
			return strayed(culprit, reached)
		}
		// Middleware could decode the path, and the fallback could lead to routes that are not known.
		isPage := len(p.segments) == 1 && !m.open
		unasked := slices.IndexFunc(values, func(v Value) bool { return v.unasked && v.holdsSlash() })
		if unasked >= 0 && !m.front && !isPage {
			return []Refusal{{unasked, oneSegment, true}}
		}
	}
	return nil
}

// fallsBackOn reports whether p is the mux's catch-all, or a subtree that holds the whole collection of the route.
func (g *Guard) fallsBackOn(m probe, p Pattern) bool {
	if !p.isSubtree() {
		return false
	}
	prefix := p.segments[:len(p.segments)-1]
	return len(prefix) == 0 || !p.takesRest() && m.stripped+len(prefix) < g.slots[0].segment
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

func (s segment) isWildcard() bool { return len(s.parts) == 1 && s.parts[0].wildcard != nil }

// matches reports whether text, which has no slash, matches s.
func (s segment) matches(text string) bool {
	if len(s.parts) == 0 || len(s.parts) == 1 && !s.isWildcard() {
		return text == s.ordinary()
	}
	matcher := s.matcher()
	return text != "" && (matcher == nil || matcher.MatchString(text))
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
