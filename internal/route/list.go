package route

import (
	"fmt"
	"strings"
)

// List indexes routes by outline, so that /p/{id} finds /p/{id:[0-9]+}.
type List struct {
	given    bool
	outlines map[Route]bool
	mounts   []Route // the prefixes under which a handler does its own routing
}

func NewList(routes []Route) List {
	l := List{given: len(routes) > 0, outlines: map[Route]bool{}}
	for _, r := range routes {
		pattern, err := Parse(r.Path)
		if err != nil {
			continue
		}
		l.outlines[Route{Method: r.Method, Path: pattern.Outline()}] = true
		// A catch-all at the root is a fallback page: what the check is there to avoid.
		if w := pattern.Wildcards(); len(w) == 1 && w[0].Multi {
			if prefix := r.Path[:strings.LastIndexByte(r.Path, '/')+1]; prefix != "/" {
				l.mounts = append(l.mounts, Route{Method: r.Method, Path: prefix})
			}
		}
	}
	return l
}

func (l List) Check(t Route) error {
	if !l.given || l.serves(t) {
		return nil
	}
	return fmt.Errorf("the router has no route %s; correct the pattern, or give a sub-router's prefix with Under", t.Method+" "+t.Path)
}

func (l List) serves(t Route) bool {
	pattern, err := Parse(t.Path)
	if err != nil {
		return true // Check reports it
	}
	if l.has(t.Method, pattern) {
		return true
	}
	for _, m := range l.mounts {
		if (m.Method == "" || m.Method == t.Method) && strings.HasPrefix(t.Path, m.Path) {
			return true
		}
	}
	return false
}

func (l List) has(method string, pattern Pattern) bool {
	outline := pattern.Outline()
	return l.outlines[Route{Method: method, Path: outline}] || l.outlines[Route{Path: outline}]
}

// Covers reports whether t only restates a route of the list, less its regular
// expressions. Beside that route, t's own would look like a rival to it.
func (l List) Covers(t Route) bool {
	if !l.given {
		return false
	}
	pattern, err := Parse(t.Path)
	return err == nil && pattern.Shape() == pattern.Outline() && l.has(t.Method, pattern)
}
