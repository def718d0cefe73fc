package schema

import (
	"iter"

	"github.com/portico/portico/internal/jsontree"
)

// Withholds reports whether the member at steps is hidden or fixed, or lies within one that is.
func (m *Mask) Withholds(steps []string) bool {
	if m == nil || len(steps) == 0 {
		return false
	}
	for _, member := range m.Members {
		if member.Name == steps[0] {
			return member.Inside == nil || member.Inside.Withholds(steps[1:])
		}
	}
	return false
}

// Fixed yields each fixed member with its path, which starts with parent.
func (m *Mask) Fixed(parent string) iter.Seq2[string, jsontree.Node] {
	return func(yield func(string, jsontree.Node) bool) {
		if !m.Fixes() {
			return
		}
		for _, member := range m.Members {
			path := jsontree.Join(parent, member.Name)
			if member.fixed != nil && !yield(path, *member.fixed) {
				return
			}
			for path, value := range member.Inside.Fixed(path) {
				if !yield(path, value) {
					return
				}
			}
		}
	}
}
