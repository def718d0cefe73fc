package argument

import (
	"slices"
	"strings"
	"unicode"

	"github.com/portico/portico/internal/jsontree"
	"github.com/portico/portico/internal/schema"
	"github.com/portico/portico/internal/text"
	"github.com/portico/portico/internal/tool"
)

// A spelling holds the names that the source declares at one place in a body. Most objects allow other members, which
// the API ignores, so dry_run for dryRun would do the real write. Spellings follow the source and not the advertised
// schema, which leaves out the deepest levels of a large body.
type spelling struct {
	members  map[string]*spelling
	targets  []target // the members that the model can set
	removed  []string // the members that an overlay has taken out
	isMap    bool     // other members are expected
	others   *spelling
	items    *spelling
	branches []*spelling
	all      []*spelling // itself and its branches, at any depth
}

type target struct{ name, folded string }

const (
	// minTypoLength is the shortest name in which one wrong letter is taken for a slip, and not for another word.
	minTypoLength = 5
	// maxSpellings is the most schemas that are compared with one value. Below that value nothing is checked.
	maxSpellings = 64
)

// spellings returns the spelling of each argument that the API reads as an object of its own.
func spellings(t *tool.Tool) map[string]*spelling {
	s := speller{schema.NewCleaner(), map[*schema.Schema]*spelling{}}
	all := map[string]*spelling{}
	for _, p := range t.Arguments() {
		if p.In != tool.InBody && !p.IsJSON() {
			continue
		}
		if root := s.of(p.Schema, 0); root != nil {
			all[p.Arg] = root
		}
	}
	for _, made := range s.made {
		made.all = slices.Clip(made.appendTo(nil))
	}
	return all
}

type speller struct {
	cleaner *schema.Cleaner
	made    map[*schema.Schema]*spelling
}

// of returns nil for a schema that holds no other.
func (s speller) of(source *schema.Schema, depth int) *spelling {
	// Merging the parts of a cycle can make new schemas without end.
	const maxDepth, maxMade = 256, 20_000
	if made, ok := s.made[source]; ok || source == nil || depth > maxDepth || len(s.made) > maxMade {
		return made
	}
	flat := s.cleaner.Flat(source)
	if len(flat.Properties)+len(flat.AnyOf)+len(flat.Removed) == 0 && flat.Items == nil &&
		flat.AdditionalProperties == nil {
		return nil
	}
	made := &spelling{members: map[string]*spelling{}, isMap: flat.AdditionalProperties != nil}
	s.made[source] = made
	isRequired := func(name string) bool { return slices.Contains(flat.Required, name) }
	made.removed = slices.DeleteFunc(slices.Clone(flat.Removed), isRequired)
	for _, p := range flat.Properties {
		made.members[p.Name] = s.of(p.Schema, depth+1)
		if !s.cleaner.Flat(p.Schema).ReadOnly {
			made.targets = append(made.targets, target{p.Name, text.Fold(p.Name)})
		}
	}
	made.others, made.items = s.of(flat.AdditionalProperties, depth+1), s.of(flat.Items, depth+1)
	for _, option := range flat.AnyOf {
		made.branches = append(made.branches, s.of(option, depth+1))
	}
	return made
}

// appendTo adds s and its branches to the spellings that one value may follow.
func (s *spelling) appendTo(all []*spelling) []*spelling {
	if s == nil || len(all) > maxSpellings || slices.Contains(all, s) {
		return all
	}
	all = append(all, s)
	for _, branch := range s.branches {
		all = branch.appendTo(all)
	}
	return all
}

// A slip is a member whose name is nearly a declared one, or is one that was removed.
type slip struct {
	at    []step // from the member outwards
	meant string // empty for one that was removed
}

// appendSlips adds the slips in n, which may follow any of these spellings.
func appendSlips(found []slip, n *jsontree.Node, spellings []*spelling) []slip {
	if len(spellings) == 0 || len(spellings) > maxSpellings {
		return found
	}
	var present map[string]bool // filled as it is asked, since many members may be slips of one name
	lacks := func(name string) bool {
		if _, asked := present[name]; !asked {
			if present == nil {
				present = map[string]bool{}
			}
			present[name] = n.Get(name) != nil
		}
		return !present[name]
	}
	for i := 0; i < len(n.Items) && len(found) < maxFaults; i++ {
		item, at := &n.Items[i], step{index: i}
		if n.Kind == jsontree.Object {
			at = step{item.Name, -1}
		}
		inner, declared := stepInto(spellings, at)
		if !declared {
			if meant := meantBy(item.Name, lacks, spellings); meant != "" || isRemoved(item.Name, spellings) {
				found = append(found, slip{[]step{at}, meant})
				continue
			}
		}
		before := len(found)
		found = appendSlips(found, item, inner)
		for j := before; j < len(found); j++ {
			found[j].at = append(found[j].at, at)
		}
	}
	return found
}

// stepInto returns the spellings one step inside these, and reports whether one of them declares that step.
func stepInto(spellings []*spelling, at step) (inner []*spelling, declared bool) {
	for _, s := range spellings {
		next, ok := s.items, true
		if at.index < 0 {
			next, ok = s.members[at.name]
		}
		if !ok {
			next = s.others
		}
		declared = declared || ok
		if inner == nil && next != nil {
			inner = next.all
		} else {
			inner = next.appendTo(inner)
		}
	}
	return inner, declared
}

// meantBy returns the declared name that an undeclared member of an object stands for, or "". That is the same
// name in another style, or else a name with one typo, if the object does not already have that name.
func meantBy(name string, lacks func(string) bool, spellings []*spelling) string {
	if !slices.ContainsFunc(spellings, func(s *spelling) bool { return s.targets != nil }) {
		return ""
	}
	folded, typo := text.Fold(name), ""
	for _, s := range spellings {
		for _, t := range s.targets {
			if schema.SameName(t.name, name) {
				return t.name
			}
			if typo == "" && isTypo(folded, t.folded) && lacks(t.name) {
				typo = t.name
			}
		}
	}
	if slices.ContainsFunc(spellings, func(s *spelling) bool { return s.isMap }) {
		return ""
	}
	return typo
}

func isRemoved(name string, spellings []*spelling) bool {
	return slices.ContainsFunc(spellings, func(s *spelling) bool {
		return slices.ContainsFunc(s.removed, func(removed string) bool { return schema.SameName(removed, name) })
	})
}

// isTypo reports whether a is b with one letter added, dropped, changed or swapped with the next. A digit is no slip:
// line2 is not line1.
func isTypo(a, b string) bool {
	if len(b) < minTypoLength || a == b {
		return false
	}
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	swapped := len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0]
	return (swapped || len(a) <= 1 && len(b) <= 1) &&
		!strings.ContainsFunc(a+b, func(r rune) bool { return !unicode.IsLetter(r) })
}

// checkSpelling adds a mistake for each slip in args.
func (r *rule) checkSpelling(args *jsontree.Node, list *tool.Mistakes) {
	for i := range args.Items {
		arg := &args.Items[i]
		root := r.spellings[arg.Name]
		if root == nil {
			continue
		}
		for _, s := range appendSlips(nil, arg, root.all) {
			at := member(s.at, arg.Name)
			slices.Reverse(at)
			if path := (fault{at: at}).path(); s.meant == "" {
				list.Addf(arg.Name, path, "is not a member that this tool can send; leave it out")
			} else {
				list.Addf(arg.Name, path, "is not a known member; did you mean %q?", s.meant)
			}
		}
	}
}
