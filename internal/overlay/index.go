package overlay

import "github.com/theory/jsonpath/spec"

// An index holds every member that a document has had, by name. With it, the usual targets $..name and
// $..[?@.operationId == 'x'] need no walk of the whole document.
type index map[string][]*value

// takeIndexed is take for all of from at once. It reports whether the index can answer for the segment.
func (s *selection) takeIndexed(segment *spec.Segment, from []*value) bool {
	if !segment.IsDescendant() || len(segment.Selectors()) > 1 {
		return false
	}
	starts := make(map[*value]bool, len(from))
	for _, v := range from {
		starts[v] = true
	}
	switch selector := segment.Selectors()[0].(type) {
	case spec.Name:
		for _, member := range s.root.index[string(selector)] {
			if member.isBelow(starts) {
				s.keep(member)
			}
		}
		return true
	case *spec.FilterSelector:
		name, ok := neededMember(selector.LogicalOr)
		if !ok {
			return false
		}
		for _, member := range s.root.index[name] {
			if v := member.parent; v != nil && v.isBelow(starts) && selector.Eval(v.plain, s.root.plain) {
				s.keep(v)
			}
		}
		return true
	}
	return false
}

// isBelow reports whether one of the values contains v. None does once v has been removed.
func (v *value) isBelow(values map[*value]bool) bool {
	for above := v.parent; above != nil; above = above.parent {
		if values[above] {
			return true
		}
	}
	return false
}

// neededMember returns a member that the filter compares with a literal, and without which no value passes it.
func neededMember(filter spec.LogicalOr) (name string, ok bool) {
	if len(filter) != 1 {
		return "", false
	}
	switch first := filter[0][0].(type) {
	case *spec.ParenExpr:
		return neededMember(first.LogicalOr)
	case *spec.CompExpr:
		left, isQuery := first.Left().(*spec.SingularQueryExpr)
		_, isLiteral := first.Right().(*spec.LiteralArg)
		if isQuery && isLiteral && first.Op() == spec.EqualTo && left.IsRelative() && len(left.Selectors()) > 0 {
			member, named := left.Selectors()[0].(spec.Name)
			return string(member), named
		}
	}
	return "", false
}
