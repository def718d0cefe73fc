package argument

import (
	"bytes"
	"slices"
	"strings"

	"github.com/portico/portico/internal/jsontree"
	"github.com/portico/portico/internal/schema"
)

// repair returns n with the mistakes mended that have one possible meaning, and
// whether there were any. n lies depth levels deep, and is left as it was.
func (r *rule) repair(n jsontree.Node, depth int) (jsontree.Node, bool) {
	name := n.Name
	n, changed := r.convert(n, depth)
	if r.members != nil || r.others != nil || r.items != nil {
		var inside bool
		n, inside = r.repairInside(n, depth)
		changed = changed || inside
	}
	if r.branches != nil {
		var chosen bool
		n, chosen = r.repairAsBranch(n, depth)
		changed = changed || chosen
	}
	n.Name = name
	return n, changed
}

func (r *rule) repairInside(n jsontree.Node, depth int) (jsontree.Node, bool) {
	var items []jsontree.Node // a copy, made at the first change
	values := 0               // in the repaired items
	for i, item := range n.Items {
		sub, keep, changed := r.items, true, false
		if n.Kind == jsontree.Object {
			if sub = r.members[item.Name]; sub == nil {
				sub = r.others
			}
		}
		switch {
		case sub == nil, values > jsontree.MaxValues: // Bind will refuse so many
		case n.Kind == jsontree.Object && r.blankIsAbsent && sub.refusesBlank(item) && !slices.Contains(r.Required, item.Name):
			keep, changed = false, true
		default:
			repaired, ok := sub.repair(item, depth+1)
			if ok {
				values += repaired.Count()
			}
			// Where lists of lists are wanted, [1,2] may be one row or two.
			if ok && (n.Kind == jsontree.Object || !wraps(item, repaired)) {
				item, changed = repaired, true
			}
		}
		if changed && items == nil {
			items = append(make([]jsontree.Node, 0, len(n.Items)), n.Items[:i]...)
		}
		if keep && items != nil {
			items = append(items, item)
		}
	}
	if items == nil {
		return n, false
	}
	return jsontree.Node{Kind: n.Kind, Items: items}, true
}

// refusesBlank reports whether n is a null or an empty string that r cannot take.
func (r *rule) refusesBlank(n jsontree.Node) bool {
	if n.Kind == jsontree.String && n.Text == "" {
		return !r.accepts(n)
	}
	return n.Kind == jsontree.Null && !r.accepts(n)
}

// repairAsBranch repairs n if all the branches that can take it agree on how.
// Branches that take it as it is come first, and those that make a list of it last.
func (r *rule) repairAsBranch(n jsontree.Node, depth int) (jsontree.Node, bool) {
	const (
		valid = iota
		converted
		wrapped
		none
	)
	best, tier, agreed := n, none, true
	var nearest []jsontree.Node
	for _, branch := range r.branches {
		candidate, changed := branch.repair(n, depth)
		if n.Kind == jsontree.String && !candidate.IsScalar() && r.takes(schema.String) {
			continue // where a string is taken, one is never read as JSON or as a list
		}
		if !branch.accepts(candidate) {
			if branch.takes(typeOf(candidate)) {
				nearest = append(nearest, candidate)
			}
			continue
		}
		t := converted
		switch {
		case !changed:
			return n, false
		case branch.accepts(n):
			t = valid
		case wraps(n, candidate):
			t = wrapped
		}
		if t < tier {
			best, tier, agreed = candidate, t, true
		} else if t == tier {
			agreed = agreed && bytes.Equal(best.AppendCompact(nil), candidate.AppendCompact(nil))
		}
	}
	switch {
	case tier == none && len(nearest) == 1:
		// Still wrong, but the message should not list what has been mended, and
		// a page size may yet be lowered.
		return nearest[0], true
	case tier == none || !agreed:
		return n, false
	}
	return best, true
}

// wraps reports whether after is a list made from the single value before.
func wraps(before, after jsontree.Node) bool {
	return after.Kind == jsontree.Array && before.Kind != jsontree.Array &&
		(before.Kind != jsontree.String || !strings.HasPrefix(strings.TrimSpace(before.Text), "["))
}
