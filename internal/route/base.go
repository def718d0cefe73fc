package route

import (
	"net/http"
	"strings"
)

// Claims reports whether a known route would take path with base in front of it. A
// mount at base or above does not count: it leads to the handler that strips base.
func (t *Table) Claims(method, host, base, path string) bool {
	depth := strings.Count(base, "/")
	isRoute := func(p Pattern) bool { return !p.isSubtree() || len(p.segments)-1 > depth }
	for _, m := range t.muxes {
		if p, ok := parseMuxPattern(m.reached(method, host, base+path)); ok && isRoute(p) {
			return true
		}
	}
	listed := func(e *entry) bool { return e.serves(method) && isRoute(e.pattern) }
	return t.root.find(strings.TrimSuffix(base+path, "/"), listed) != nil
}

// Spells reports whether a known router has the route, or a mount for it that is no
// catch-all: one that names the route's first segment.
func (t *Table) Spells(method string, p Pattern) bool {
	standing, mount := t.Find(method, p)
	if standing != Served && mount == "" {
		return false
	}
	// A mount such as /{tenant}/ takes any first segment.
	other, err := Parse("/" + placeholder + p.text[1+indexOrEnd(p.text[1:], "/"):])
	if err != nil {
		return false
	}
	_, otherMount := t.Find(method, other)
	return standing == Served || otherMount == ""
}

// HasPath reports whether a known route spells out path, with no wildcard. A ServeMux is asked about the usual methods.
func (t *Table) HasPath(path string) bool {
	p, err := Parse(path)
	if err != nil {
		return false
	}
	methods := []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete}
	for _, m := range t.muxes {
		for _, method := range methods {
			reached, ok := parseMuxPattern(m.reached(method, t.host, path))
			if ok && m.stripped+len(reached.segments) == len(p.segments) &&
				len(reached.wildcards) == 0 && !reached.isSubtree() {
				return true
			}
		}
	}
	return len(t.byOutline[p.Outline()]) > 0
}
