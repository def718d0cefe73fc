package route

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/portico/portico/internal/startup"
)

// Sources is all that a host has said about its routes.
type Sources struct {
	// Routers are the host's own routers.
	Routers []Router
	// Front is the handler that gets every call, or nil. If it is a router that can
	// be read, its routes count as reserved.
	Front http.Handler
	// Listed is the host's complete list, or empty. A route that it lacks does not exist.
	Listed []Route
	// Documented are the operations of OpenAPI documents. The routes around each
	// are known, but the host may serve others that no document describes.
	Documented []Route
	// Reserved routes exist, and say nothing about the routes around them.
	Reserved []Route
	// Tools are the tools' own routes, which count as reserved.
	Tools []Route
	// CutsExtensions says that the router of Listed drops any extension from a path before it routes it.
	CutsExtensions bool
}

// WithAPI adds the handler that gets every call, and the ServeMux inside it, which may be nil.
func (s Sources) WithAPI(api http.Handler, mux *http.ServeMux) Sources {
	s.Front, s.Routers = api, slices.Clone(s.Routers)
	if mux != nil {
		s.Routers = append(s.Routers, Router{Handler: mux})
	}
	if front, ok := api.(*http.ServeMux); ok && front != mux {
		s.Routers = append(s.Routers, Router{Handler: front, Open: true})
	}
	return s
}

// A Router is a ServeMux, or a chi, gin, echo or gorilla/mux router.
type Router struct {
	// Prefix is where it is mounted. Its patterns may include the prefix or leave it out.
	Prefix  string
	Handler http.Handler
	// Open says that a catch-all at its root may lead to another router.
	Open bool
}

// A scope is what one router knows: every route below its prefix, except where
// it mounts another handler.
type scope struct {
	prefix []segment
	// depth is how many segments a mount must exceed to be more than a catch-all page.
	depth int
	// find reports whether the router has the route. If not, mount is the number
	// of segments in the longest mount that covers it, or else noMount.
	find func(method string, p Pattern) (found bool, mount int)
}

const noMount = -1

// Table reads the routers and indexes the routes. host is the Host header of
// calls, or "" if that varies. The table is usable even if there is an error.
func (s Sources) Table(host string) (*Table, error) {
	t := &Table{host: host, byOutline: map[string][]*entry{}, cutsExtensions: s.CutsExtensions}
	var faults startup.Faults
	for _, r := range s.Routers {
		faults.Add(t.addRouter(r, s.Front))
	}
	if front, err := read(s.Front); err == nil {
		t.addListing(front, "", nil)
	}
	t.listed = t.addList(s.Listed, false)
	t.lists = append(t.lists, t.listed)
	t.documented = t.addList(s.Documented, false)
	t.addList(s.Reserved, false)
	// A tool often repeats a route without its regular expressions. Leave such
	// a tool's route out, or it would look like a rival of the real one.
	t.addList(slices.DeleteFunc(slices.Clone(s.Tools), func(r Route) bool {
		p, err := Parse(r.Path)
		return err == nil && (t.served(r.Method, p).Shape() != p.Shape() || t.isDocumented(r.Method, p))
	}), false)
	return t, faults.Err()
}

func (t *Table) addRouter(r Router, front http.Handler) error {
	text := strings.TrimSuffix("/"+strings.Trim(r.Prefix, "/"), "/")
	prefix, err := Parse(text + "/")
	if err != nil {
		return fmt.Errorf("the prefix of a router is invalid: %w", err)
	}
	s := scope{prefix: prefix.trimmed(), depth: len(prefix.trimmed())}
	if r.Open {
		s.depth = noMount
	}
	if mux, ok := r.Handler.(*http.ServeMux); ok && mux != nil {
		first, _ := front.(*http.ServeMux)
		for _, stripped := range slices.Compact([]int{0, len(s.prefix)}) {
			m := mountedMux{mux: mux, prefix: s.prefix, stripped: stripped, front: mux == first, open: r.Open}
			s.find = func(method string, p Pattern) (bool, int) { return m.find(method, t.host, p) }
			t.muxes, t.scopes = append(t.muxes, m), append(t.scopes, s)
		}
		return nil
	}
	l, err := read(r.Handler)
	if err != nil {
		return err
	}
	s.find = t.addListing(l, text, s.prefix).find
	t.scopes = append(t.scopes, s)
	return nil
}

// addListing indexes a router that is mounted at prefix, which is written as text, and returns its routes.
func (t *Table) addListing(l listing, text string, prefix []segment) list {
	add := func(routes []Route) list {
		var whole []Route
		for _, r := range routes {
			whole = append(whole, Route{Method: r.Method, Path: text + r.Path})
			if p, err := parse(r.Path); err == nil && text != "" && p.isUnder(prefix) {
				whole = append(whole, r)
			}
		}
		added := t.addList(whole, l.ordered)
		t.lists = append(t.lists, added)
		return added
	}
	t.cutsExtensions = t.cutsExtensions || l.cutsExtensions
	for _, routes := range l.parents {
		add(routes)
	}
	return add(l.routes)
}

// Standing is what is known of one route.
type Standing int

// The standings.
const (
	Unknown Standing = iota // a router that was not named may have it, and others around it
	Missing                 // the router that would have it does not
	Served                  // it exists, and the routes around it are known
)

// Find says what is known of a route. For an unknown one, prefix is where the
// router that would have it is mounted, as far as that shows.
func (t *Table) Find(method string, p Pattern) (standing Standing, prefix string) {
	if t == nil {
		return Unknown, ""
	}
	covered, depth, mount := false, noMount, noMount
	for _, s := range t.scopes {
		if !p.isUnder(s.prefix) {
			continue
		}
		found, at := s.find(method, p)
		if found {
			return Served, ""
		}
		covered, depth, mount = true, max(depth, s.depth), max(mount, at)
	}
	if len(t.listed.outlines) > 0 {
		found, at := t.listed.find(method, p)
		if found {
			return Served, ""
		}
		if at <= 0 { // the list does not leave this path to another router
			return Missing, ""
		}
		mount = max(mount, at)
	}
	if covered && mount <= depth {
		return Missing, ""
	}
	if found, _ := t.documented.find(method, p); found {
		return Served, ""
	}
	return Unknown, strings.Join(strings.Split(p.text, "/")[:max(mount, 0)+1], "/")
}

func (t *Table) isDocumented(method string, p Pattern) bool {
	return t.documented.outlines[Route{Method: method, Path: p.Outline()}]
}

// onlyDocumented reports whether a document has the route, and no router that lists its routes leads to it.
func (t *Table) onlyDocumented(method string, p Pattern) bool {
	return t.isDocumented(method, p) && !slices.ContainsFunc(t.lists, func(l list) bool {
		found, _ := l.find(method, p)
		return found
	})
}

// A list is a set of routes by outline, so that /p/{id} finds /p/{id:[0-9]+}.
type list struct {
	outlines map[Route]bool
	mounts   []*entry // the routes that take all below a prefix
}

func (l list) find(method string, p Pattern) (found bool, mount int) {
	outline := p.Outline()
	if l.outlines[Route{Method: method, Path: outline}] || l.outlines[Route{Path: outline}] {
		return true, noMount
	}
	if rest := withRest(p.text); rest != p.text {
		p, _ = Parse(rest) // as valid as the template that it came from
		return l.find(method, p)
	}
	mount = noMount
	for _, e := range l.mounts {
		mount = max(mount, e.covers(method, p))
	}
	return false, mount
}

// covers returns how many segments of p the mount e spells out, or noMount if p does not lie below it.
func (e *entry) covers(method string, p Pattern) int {
	prefix := e.pattern.segments[:len(e.pattern.segments)-1]
	if !e.serves(method) || len(p.segments) <= len(prefix) || !p.isUnder(prefix) {
		return noMount
	}
	start := e.pattern.last().parts[0].text // as in /api*
	switch {
	case start == "":
		return len(prefix)
	case strings.HasPrefix(p.segments[len(prefix)].ordinary(), start):
		return len(prefix) + 1
	}
	return noMount
}

// A gateway is a mount that a request passes on its way to a tool's route, and the routes of the router that has it.
type gateway struct {
	mount  *entry
	router list
}

// gateways returns the mounts that cover a route on routers that do not have it themselves.
func (t *Table) gateways(method string, p Pattern) (passed []gateway) {
	for _, l := range t.lists {
		if found, _ := l.find(method, p); found {
			continue
		}
		for _, e := range l.mounts {
			if e.covers(method, p) != noMount {
				passed = append(passed, gateway{e, l})
			}
		}
	}
	return passed
}

// losesTo reports whether the gateway's router has the rival, and may prefer it to the mount.
func (g gateway) losesTo(rival *entry) bool {
	c := compare(g.mount.ranks, rival.ranks)
	return (c == winsByText || c == mayWin || 0 < rival.turn && rival.turn < g.mount.turn) &&
		g.router.outlines[Route{Method: rival.method, Path: rival.pattern.Outline()}]
}
