package argument

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/portico/portico/internal/jsontree"
	"github.com/portico/portico/internal/text"
	"github.com/portico/portico/internal/tool"
)

// rootName stands for the path of the arguments as a whole.
const rootName = "The input"

// The search for faults stops at these counts, which are more than a message shows.
const (
	maxFaults           = 20 // in one argument
	maxUnknownArguments = 50
)

type faultKind int

const (
	unknownName faultKind = iota
	missingName
	wrongValue
)

// A fault is one thing wrong with the arguments.
type fault struct {
	kind  faultKind
	at    []step
	rule  *rule // of the object, for a name; else of the value
	value jsontree.Node
}

// A step leads to the item at index, or if that is negative to the member called name.
type step struct {
	name  string
	index int
}

func member(at []step, name string) []step { return append(slices.Clip(at), step{name, -1}) }

// explain words what is wrong with args, which the root r does not accept. Made-up names come last, so that
// they cannot crowd out real ones.
func (r *rule) explain(args *jsontree.Node) error {
	if args.Kind != jsontree.Object {
		return word([]fault{{wrongValue, nil, r, *args}})
	}
	declared := r.missing(args, nil)
	var unknown []fault
	for i := range args.Items {
		arg := &args.Items[i]
		if sub := r.members[arg.Name]; sub != nil {
			declared = append(declared, sub.faults(arg, member(nil, arg.Name))...)
		} else if len(unknown) < maxUnknownArguments {
			unknown = append(unknown, fault{kind: unknownName, at: member(nil, arg.Name), rule: r})
		}
	}
	return word(append(sorted(declared), sorted(unknown)...))
}

func sorted(faults []fault) []fault {
	steps := func(a, b step) int { return cmp.Or(a.index-b.index, cmp.Compare(a.name, b.name)) }
	slices.SortStableFunc(faults, func(a, b fault) int {
		return cmp.Or(slices.CompareFunc(a.at, b.at, steps), int(a.kind-b.kind))
	})
	return faults
}

func word(faults []fault) error {
	var list tool.Mistakes
	for _, f := range faults {
		argument := ""
		if len(f.at) > 0 {
			argument = f.at[0].name
		}
		list.Add(argument, cmp.Or(f.path(), rootName), f.reason)
	}
	return list.Err()
}

func (f fault) path() string {
	path := ""
	for _, s := range f.at {
		if s.index >= 0 {
			path += "[" + strconv.Itoa(s.index) + "]"
		} else {
			path = jsontree.Join(path, text.Clip(s.name, 64))
		}
	}
	return path
}

// faults returns the first maxFaults faults of n, which lies at the given place.
func (r *rule) faults(n *jsontree.Node, at []step) []fault {
	if r.takesZero && r.isZero(n) {
		return nil
	}
	whole := []fault{{wrongValue, at, r, *n}}
	if !r.takes(typeOf(n)) || r.enum != nil && !r.lists(n) {
		return whole
	}
	found := r.missing(n, at)
	for i := 0; i < len(n.Items) && len(found) < maxFaults; i++ {
		item := &n.Items[i]
		switch sub, allowed := r.inside(n, i); {
		case !allowed:
			found = append(found, fault{kind: unknownName, at: member(at, item.Name), rule: r})
		case sub == nil || sub.fits(item, false):
			continue
		case n.Kind == jsontree.Array:
			found = append(found, sub.faults(item, append(slices.Clip(at), step{index: i}))...)
		default:
			found = append(found, sub.faults(item, member(at, item.Name))...)
		}
	}
	wrong := !r.fitsItself(n, false)
	if len(found) < maxFaults && !r.fitsABranch(n, false) {
		nearest := r.nearestBranch(n, at)
		found, wrong = append(found, nearest...), wrong || nearest == nil
	}
	if wrong {
		found = append(whole, found...)
	}
	return found[:min(len(found), maxFaults)]
}

func (r *rule) missing(n *jsontree.Node, at []step) (found []fault) {
	for _, name := range r.Required {
		if n.Kind == jsontree.Object && n.Get(name) == nil {
			found = append(found, fault{kind: missingName, at: member(at, name), rule: r})
		}
	}
	return found
}

// nearestBranch returns the faults inside n under the one branch that it was most likely meant for, or nil if
// there is none.
func (r *rule) nearestBranch(n *jsontree.Node, at []step) []fault {
	var nearest []fault
	least := 0
	for _, branch := range r.branches {
		if n.IsScalar() || !branch.takes(typeOf(n)) {
			continue
		}
		faults := branch.faults(n, at)
		if !slices.ContainsFunc(faults, func(f fault) bool { return len(f.at) > len(at) }) {
			continue
		}
		cost := len(faults)
		if branch.isMeantForAnother(n) {
			cost += maxFaults
		}
		if least == 0 || cost < least {
			nearest, least = faults, cost
		} else if cost == least {
			nearest = nil
		}
	}
	return nearest
}
