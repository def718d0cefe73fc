package route

import (
	"net/http"
	"regexp"
	"strings"
)

// Route is a method and a path template. An empty method matches any.
type Route struct {
	Method string
	Path   string
	Notes  *Notes // of a documented route; may be nil
}

// Table holds the routes that are known to exist. It is safe for concurrent
// use, and a nil Table is empty.
type Table struct {
	root      node
	byOutline map[string][]*entry
	size      int
	depth     int // the most segments that a route has
	// cutsExtensions says that a router drops any extension from a path before it routes it.
	cutsExtensions bool

	host               string
	scopes             []scope
	muxes              []mountedMux
	lists              []list // of the routers that are no ServeMux
	listed, documented list
}

type entry struct {
	method  string
	pattern Pattern
	ranks   []rank
	turn    int   // its place on a router that tries routes in order, or 0
	spans   []int // the segments whose wildcards take slashes
	enums   []enumSegment
}

func (e *entry) name() string { return strings.TrimSpace(e.method + " " + e.pattern.text) }

// A node is one segment in a tree of routes.
type node struct {
	literals map[string]*node
	dynamic  []*node
	entries  []*entry

	rank    rank
	matcher *regexp.Regexp
}

// addList indexes routes. One that cannot be parsed is ignored.
func (t *Table) addList(routes []Route, ordered bool) list {
	l := list{outlines: map[Route]bool{}}
	for _, r := range routes {
		p, err := parse(r.Path)
		if err != nil {
			continue
		}
		size := t.size
		e := t.addRoute(strings.ToUpper(r.Method), p)
		if t.size > size {
			e.note(r.Notes, ordered)
		} else {
			e.enums = nil // its other source may take more
		}
		if ordered && e.turn == 0 {
			e.turn = t.size
		}
		l.outlines[Route{Method: e.method, Path: p.Outline()}] = true
		if p.takesRest() {
			l.mounts = append(l.mounts, e)
		}
	}
	return l
}

func (t *Table) addRoute(method string, p Pattern) *entry {
	segments, outline := p.trimmed(), p.Outline()
	// Keep one of the routes that differ only in their wildcards' names, to avoid comparing every
	// pair.
	for _, e := range t.byOutline[outline] {
		if e.method == method && e.pattern.anchored == p.anchored && e.pattern.Shape() == p.Shape() {
			return e
		}
	}
	e := t.add(method, p, segments)
	t.byOutline[outline] = append(t.byOutline[outline], e)
	t.size, t.depth = t.size+1, max(t.depth, len(segments))
	if n := len(segments); n < len(p.segments) && !p.anchored {
		// For ServeMux, and for a chi mount, a trailing slash matches every path below it.
		below := segment{parts: []part{{wildcard: &Wildcard{Multi: true}}}}
		t.add(method, p, append(segments[:n:n], below))
	}
	return e
}

func (t *Table) add(method string, p Pattern, segments []segment) *entry {
	e, n := &entry{method: method, pattern: p}, &t.root
	for _, s := range segments {
		r := s.rank()
		e.ranks = append(e.ranks, r)
		n = n.child(s, r)
	}
	n.entries = append(n.entries, e)
	return e
}

func (n *node) child(s segment, r rank) *node {
	if r.literal {
		if n.literals == nil {
			n.literals = map[string]*node{}
		}
		if n.literals[r.key] == nil {
			n.literals[r.key] = &node{}
		}
		return n.literals[r.key]
	}
	for _, c := range n.dynamic {
		if c.rank == r {
			return c
		}
	}
	c := &node{rank: r, matcher: s.matcher()}
	n.dynamic = append(n.dynamic, c)
	return c
}

// find returns a route below n that matches path and that want accepts. The
// path is empty or starts with a slash.
func (n *node) find(path string, want func(*entry) bool) *entry {
	var head, tail string
	if path == "" {
		if e := n.first(want); e != nil {
			return e
		}
	} else {
		end := 1 + indexOrEnd(path[1:], "/")
		head, tail = path[1:end], path[end:]
		if len(n.literals) > 0 {
			if c := n.literals[fold(head)]; c != nil {
				if e := c.find(tail, want); e != nil {
					return e
				}
			}
		}
	}
	for _, c := range n.dynamic {
		if c.matcher != nil && !c.matcher.MatchString(head) {
			continue
		}
		var e *entry
		if c.rank.multi {
			e = c.first(want)
		} else if path != "" {
			e = c.find(tail, want)
		}
		if e != nil {
			return e
		}
	}
	return nil
}

func (n *node) first(want func(*entry) bool) *entry {
	for _, e := range n.entries {
		if want(e) {
			return e
		}
	}
	return nil
}

func (e *entry) serves(method string) bool {
	return e.method == "" || e.method == method || e.method == http.MethodGet && method == http.MethodHead
}

// served returns the known route that p describes. That is p itself unless p
// left out the regular expressions of the one route that it can mean.
func (t *Table) served(method string, p Pattern) Pattern {
	var found *Pattern
	for _, e := range t.byOutline[p.Outline()] {
		if !e.serves(method) {
			continue
		}
		if found != nil && found.Shape() != e.pattern.Shape() {
			return p
		}
		found = &e.pattern
	}
	if found == nil || p.Shape() != p.Outline() {
		return p
	}
	return *found
}
