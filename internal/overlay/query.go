package overlay

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/theory/jsonpath/spec"

	"github.com/portico/portico/internal/jsontree"
	"github.com/portico/portico/internal/text"
)

// A query is a JSONPath. The library parses it and evaluates its selectors. Its segments are taken one at a
// time here, to know where a match ran out, and to spare a path for every value that ".." passes.
type query struct {
	label    string // such as "the target $.info"
	segments []*spec.Segment
}

// find returns each value that the query selects, once. To select none is an error.
func (q *query) find(root *value) ([]*value, error) {
	current := []*value{root}
	for _, segment := range q.segments {
		s := selection{root: root, seen: map[*value]bool{}}
		if taken := s.takeIndexed(segment, current); !taken {
			for _, v := range current {
				s.take(segment, v)
			}
		}
		if len(s.found) == 0 {
			return nil, fmt.Errorf("%s matches nothing: %s", q.label, explainMiss(current, segment))
		}
		current = s.found
	}
	return current, nil
}

// A selection collects what one segment selects.
type selection struct {
	root  *value
	found []*value
	seen  map[*value]bool
}

// take adds what the segment selects from v.
func (s *selection) take(segment *spec.Segment, v *value) {
	if len(v.items) == 0 {
		return
	}
	for _, selector := range segment.Selectors() {
		s.apply(selector, v)
	}
	if segment.IsDescendant() {
		for _, item := range v.items {
			s.take(segment, item)
		}
	}
}

func (s *selection) apply(selector spec.Selector, v *value) {
	switch selector := selector.(type) {
	case spec.Name:
		s.keep(v.member(string(selector)))
	case spec.WildcardSelector:
		for _, item := range v.items {
			s.keep(item)
		}
	case *spec.FilterSelector:
		for _, item := range v.items {
			if selector.Eval(item.plain, s.root.plain) {
				s.keep(item)
			}
		}
	default: // an index or a slice
		for _, located := range selector.SelectLocated(v.plain, s.root.plain, nil) {
			s.keep(v.items[located.Path[0].(spec.Index)])
		}
	}
}

func (s *selection) keep(v *value) {
	if v != nil && !s.seen[v] {
		s.seen[v], s.found = true, append(s.found, v)
	}
}

// explainMiss says that the segment selected nothing in the values that the query had reached.
func explainMiss(reached []*value, segment *spec.Segment) string {
	const fix = "; correct it or remove the action"
	if len(reached) > 1 {
		return fmt.Sprintf("none of %d values, from %s on, has %s%s", len(reached), reached[0].path(), segment, fix)
	}
	v := reached[0]
	miss := fmt.Sprintf("%s has no %s", v.path(), segment)
	if v.member("$ref") != nil {
		return miss + ", only a $ref, which a target does not follow; aim at what it refers to"
	}
	name, named := segment.Selectors()[0].(spec.Name)
	if !named || segment.IsDescendant() || v.kind != jsontree.Object {
		return miss + fix
	}
	names := make([]string, len(v.items))
	for i, item := range v.items {
		names[i] = item.name
	}
	if names, near := text.Nearest(string(name), names); near {
		miss += fmt.Sprintf(", and the nearest is [%q]", names[0])
	}
	return miss + fix
}

// Target returns the JSONPath of the member that the names lead to.
func Target(names ...string) string {
	var b strings.Builder
	b.WriteString("$")
	for _, name := range names {
		b.WriteString(step(name))
	}
	return b.String()
}

var shorthand = regexp.MustCompile(`^[A-Za-z_]\w*$`)

func step(name string) string {
	if shorthand.MatchString(name) {
		return "." + name
	}
	return "[" + Quote(name) + "]"
}

// Quote returns s as a string in a JSONPath.
func Quote(s string) string {
	selector := spec.Normalized(spec.Name(s)).String()
	return selector[len("$[") : len(selector)-len("]")]
}
