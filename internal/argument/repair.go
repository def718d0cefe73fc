package argument

import (
	"slices"
	"strings"

	"github.com/portico/portico/internal/jsontree"
	"github.com/portico/portico/internal/schema"
)

// repair fixes the mistakes in n that have only one possible meaning, and reports whether there were any. It
// does not change n, which is depth levels deep. If b runs out, the result is unusable.
func (r *rule) repair(b *budget, n jsontree.Node, depth int) (jsontree.Node, bool) {
	if b.spent || r.fits(&n, true) {
		return n, false
	}
	name := n.Name
	n, converted := r.convert(b, n, depth)
	n, inside := r.repairInside(b, n, depth)
	n, chosen := r.repairAsBranch(b, n, depth)
	n.Name = name
	return n, converted || inside || chosen
}

func (r *rule) repairInside(b *budget, n jsontree.Node, depth int) (jsontree.Node, bool) {
	var items []jsontree.Node // a copy, made at the first change
	wrong := 0                // items that stay wrong; those after maxFaults of them are never reported
	for i, item := range n.Items {
		sub, _ := r.inside(&n, i)
		drop, changed := false, false
		if sub != nil && wrong < maxFaults {
			drop = r.isAbsent(&n, sub, item)
			if !drop {
				item, changed = sub.repairItem(b, n.Kind, item, depth+1)
			}
			if (sub == r.items || sub == r.others) && !drop && !sub.accepts(item) {
				wrong++
			}
		}
		if (drop || changed) && items == nil {
			b.take(len(n.Items) * nodeBytes)
			if b.spent {
				return n, false
			}
			items = append(make([]jsontree.Node, 0, len(n.Items)), n.Items[:i]...)
		}
		if !drop && items != nil {
			items = append(items, item)
		}
	}
	if items == nil {
		return n, false
	}
	return jsontree.Node{Kind: n.Kind, Items: items}, true
}

// repairItem is repair for a value inside a container of the given kind.
func (r *rule) repairItem(b *budget, container jsontree.Kind, n jsontree.Node, depth int) (jsontree.Node, bool) {
	repaired, changed := r.repair(b, n, depth)
	// Where lists of lists are wanted, [1,2] may be one row or two.
	if container == jsontree.Array && wraps(n, repaired) {
		return n, false
	}
	return repaired, changed
}

// isAbsent reports whether item, whose rule is sub, is a null or "" that stands for leaving it out of parent.
func (r *rule) isAbsent(parent *jsontree.Node, sub *rule, item jsontree.Node) bool {
	return r.blankIsAbsent && parent.Kind == jsontree.Object && isBlank(item) &&
		!sub.accepts(item) && !slices.Contains(r.Required, item.Name)
}

func isBlank(n jsontree.Node) bool {
	return n.Kind == jsontree.Null || n.Kind == jsontree.String && n.Text == ""
}

// How well a branch takes a value, from best to worst.
const (
	asItIs = iota
	onceConverted
	asAList
	stillWrong // but of the right type
	notAtAll
)

// repairAsBranch repairs n if all the branches that take it best agree on how. It keeps one candidate at a time.
func (r *rule) repairAsBranch(b *budget, n jsontree.Node, depth int) (jsontree.Node, bool) {
	if r.fitsABranch(&n, true) {
		return n, false
	}
	before := b.spare
	best, rank, agreed := n, notAtAll, false
	for _, branch := range r.branches {
		if branch.takes(schema.Object) && branch.isMeantForAnother(&n) {
			continue
		}
		spare := b.spare
		candidate, how := r.try(b, branch, n, depth)
		if how < rank {
			best, rank, agreed = candidate, how, true
			b.spare += before - spare // the last candidate is let go
			continue
		}
		b.spare = spare
		if how == rank {
			agreed = agreed && how != stillWrong && sameText(best, candidate)
		}
	}
	// A repair that is invalid for its own branch must not be accepted by another branch.
	if !agreed || rank == stillWrong && r.fitsABranch(&best, false) {
		b.spare = before
		return n, false
	}
	// If it is still wrong, the message should not list what has been mended, and a page size may yet be lowered.
	return best, true
}

// try repairs n under one of r's branches, and says how well that takes it.
func (r *rule) try(b *budget, branch *rule, n jsontree.Node, depth int) (jsontree.Node, int) {
	// Where a string is taken, one is never read as JSON or as a list.
	staysScalar := n.Kind == jsontree.String && r.takes(schema.String)
	if staysScalar && !branch.takes(anyType&^(schema.Array|schema.Object)) {
		return n, notAtAll
	}
	candidate, _ := branch.repair(b, n, depth)
	switch {
	case staysScalar && !candidate.IsScalar(), !branch.takes(typeOf(&candidate)):
		return n, notAtAll
	case !branch.accepts(candidate):
		return candidate, stillWrong
	case branch.accepts(n):
		return candidate, asItIs
	case wraps(n, candidate):
		return candidate, asAList
	default:
		return candidate, onceConverted
	}
}

// sameText reports whether a and b would be written alike.
func sameText(a, b jsontree.Node) bool {
	return a.Kind == b.Kind && a.Name == b.Name && a.Text == b.Text && slices.EqualFunc(a.Items, b.Items, sameText)
}

// wraps reports whether after is a list made from the single value before.
func wraps(before, after jsontree.Node) bool {
	return after.Kind == jsontree.Array && before.Kind != jsontree.Array &&
		(before.Kind != jsontree.String || !strings.HasPrefix(strings.TrimSpace(before.Text), "["))
}
