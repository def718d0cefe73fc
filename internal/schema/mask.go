package schema

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/portico/portico/internal/jsontree"
)

// Mask keeps a model from the members of an argument that a host has hidden or
// fixed. The advertised schema cannot do that, because it is left open wherever
// it recurs, passes its size limit or has a read-only member.
//
// It describes an object, or each object in a list. Masks may form cycles,
// and a nil one allows anything.
type Mask struct {
	Members []MaskMember
	Values  *Mask // of a map
	fixes   bool
}

// MaskMember is a member that the model cannot send. If it has Inside, the model can send it, and
// that mask applies to its contents.
type MaskMember struct {
	Name   string
	Inside *Mask
	fixed  *jsontree.Node
}

// Fixes reports whether m gives a value to a member, at any depth.
func (m *Mask) Fixes() bool { return m != nil && m.fixes }

// With returns a copy of m that withholds the member at steps, and sends fixed
// for it unless that is nil. It reports false if that would undo a fixed value.
func (m *Mask) With(steps []string, fixed *jsontree.Node) (*Mask, bool) {
	var c Mask
	if m != nil {
		c = *m
	}
	c.Members, c.fixes = slices.Clone(c.Members), c.fixes || fixed != nil
	i := slices.IndexFunc(c.Members, func(member MaskMember) bool { return member.Name == steps[0] })
	if i < 0 {
		i, c.Members = len(c.Members), append(c.Members, MaskMember{Name: steps[0]})
	}
	member := &c.Members[i]
	ok := member.fixed == nil && (len(steps) > 1 || !member.Inside.Fixes())
	if len(steps) == 1 {
		member.Inside, member.fixed = nil, fixed
	} else if ok {
		member.Inside, ok = member.Inside.With(steps[1:], fixed)
	}
	return &c, ok
}

// Apply returns n with its fixed members, or the first place where n sets a
// member that is withheld.
func (m *Mask) Apply(n jsontree.Node) (jsontree.Node, *jsontree.Error) {
	if err := m.check(n); err != nil || !m.fixes {
		return n, err
	}
	return m.fill(n), nil
}

func (m *Mask) check(n jsontree.Node) *jsontree.Error {
	if m == nil {
		return nil
	}
	if m.fixes && n.Kind != jsontree.Object {
		return &jsontree.Error{Reason: "must be an object"}
	}
	for i, item := range n.Items {
		inside, allowed := m, true
		if n.Kind == jsontree.Object {
			inside, allowed = m.member(item.Name)
		}
		if !allowed {
			return &jsontree.Error{Path: n.Child("", i),
				Reason: "is not a member that this tool can send; leave it out"}
		}
		if err := inside.check(item); err != nil {
			err.Path = jsontree.Under(n.Child("", i), err.Path)
			return err
		}
	}
	return nil
}

// member allows no other spelling of a name that it knows. encoding/json and ASP.NET
// ignore letter case, and a gRPC gateway reads dry_run as dryRun.
func (m *Mask) member(name string) (inside *Mask, allowed bool) {
	// A strategic merge patch changes a list by a key such as $deleteFromPrimitiveList/finalizers.
	directive, target, _ := strings.Cut(name, "/")
	directs := strings.HasPrefix(directive, "$")
	allowed = true
	for _, member := range m.Members {
		if member.Name == name {
			return member.Inside, member.Inside != nil
		}
		isTarget := directs && member.Name == target && member.Inside == nil
		allowed = allowed && !SameName(member.Name, name) && !isTarget
	}
	return m.Values, allowed
}

// SameName reports whether two members' names differ only in letter case and in word separators. A leading
// separator counts, so _id is not id.
func SameName(a, b string) bool {
	for a != "" && b != "" {
		_, i := utf8.DecodeRuneInString(a)
		_, j := utf8.DecodeRuneInString(b)
		if !strings.EqualFold(a[:i], b[:j]) {
			return false
		}
		a, b = strings.TrimLeft(a[i:], "_-. "), strings.TrimLeft(b[j:], "_-. ")
	}
	return a == b
}

// IsNamedIn reports whether text, read as an object in a style of a query, path or header, such as "a,1,b,2", names
// a member that is withheld.
func (m *Mask) IsNamedIn(text string) bool {
	words := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(", |=;.", r) })
	return len(words) > 1 && slices.ContainsFunc(words, func(word string) bool {
		_, allowed := m.member(word)
		return !allowed
	})
}

// Unfixed returns n without its fixed members.
func (m *Mask) Unfixed(n jsontree.Node) jsontree.Node {
	if !m.Fixes() {
		return n
	}
	var items []jsontree.Node
	for _, item := range n.Items {
		if inside, allowed := m.member(item.Name); allowed {
			items = append(items, inside.Unfixed(item))
		}
	}
	n.Items = items
	return n
}

// fill makes the objects on the way to a fixed member, since leaving one out
// must not leave the member to the API's default.
func (m *Mask) fill(n jsontree.Node) jsontree.Node {
	items := slices.Clone(n.Items)
	for _, member := range m.Members {
		if member.fixed == nil && !member.Inside.Fixes() {
			continue
		}
		i := slices.IndexFunc(items, func(item jsontree.Node) bool { return item.Name == member.Name })
		if i < 0 {
			i, items = len(items), append(items, jsontree.Node{})
		}
		if member.fixed != nil {
			items[i] = *member.fixed
		} else {
			items[i] = member.Inside.fill(items[i])
		}
		items[i].Name = member.Name
	}
	return jsontree.Node{Kind: jsontree.Object, Items: items}
}
