package schema

import (
	"cmp"
	"encoding/json"
	"slices"
)

// merge returns a flat schema that allows at least what the flat schemas a and
// b both allow. Where they contradict each other b wins, as a subtype that
// overrides its base intends.
func (m *merger) merge(a, b *Schema) *Schema {
	if a == anything || a == b {
		return b
	}
	s := &Schema{
		Types:       commonTypes(a.Types, b.Types),
		Implied:     a.Implied | b.Implied,
		Description: cmp.Or(b.Description, a.Description),
		Enum:        commonValues(a.Enum, b.Enum),
		Default:     b.Default,
		Deprecated:  a.Deprecated || b.Deprecated,
		ReadOnly:    a.ReadOnly || b.ReadOnly,
		WriteOnly:   a.WriteOnly || b.WriteOnly,
		NotNull:     a.NotNull || b.NotNull,
		Removed:     distinct(slices.Concat(a.Removed, b.Removed)),
		Foreign:     slices.Concat(a.Foreign, b.Foreign),

		Format:          cmp.Or(b.Format, a.Format),
		Pattern:         cmp.Or(b.Pattern, a.Pattern),
		ContentEncoding: cmp.Or(b.ContentEncoding, a.ContentEncoding),
		MinLength:       tighterCount(a.MinLength, b.MinLength, lower),
		MaxLength:       tighterCount(a.MaxLength, b.MaxLength, upper),

		Minimum:          tighterBound(a.Minimum, b.Minimum, lower),
		Maximum:          tighterBound(a.Maximum, b.Maximum, upper),
		ExclusiveMinimum: tighterBound(a.ExclusiveMinimum, b.ExclusiveMinimum, lower),
		ExclusiveMaximum: tighterBound(a.ExclusiveMaximum, b.ExclusiveMaximum, upper),
		MultipleOf:       cmp.Or(b.MultipleOf, a.MultipleOf),

		Items:       m.both(a.Items, b.Items),
		MinItems:    tighterCount(a.MinItems, b.MinItems, lower),
		MaxItems:    tighterCount(a.MaxItems, b.MaxItems, upper),
		UniqueItems: a.UniqueItems || b.UniqueItems,

		Properties:           m.members(a.Properties, b.Properties),
		Required:             required(a.Required, b.Required),
		AdditionalProperties: m.both(a.AdditionalProperties, b.AdditionalProperties),
		Closed:               a.Closed || b.Closed,
		MinProperties:        tighterCount(a.MinProperties, b.MinProperties, lower),
		MaxProperties:        tighterCount(a.MaxProperties, b.MaxProperties, upper),

		AnyOf: m.choices(a.AnyOf, b.AnyOf),
	}
	if s.Default == nil {
		s.Default = a.Default
	}
	if s.Closed {
		s.AdditionalProperties = nil
	}
	if len(s.Properties) >= maxMembers {
		s.Closed, s.AdditionalProperties = false, anything
	}
	return s
}

// maxMembers is where merging stops adding members to an object and opens it.
// No budget holds so many, and a long chain of subtypes would copy them at every link.
const maxMembers = 1000

func required(a, b []string) []string {
	if len(b) == 0 || len(a) >= maxMembers {
		return a
	}
	return distinct(slices.Concat(a, b))
}

// maxLinks is the most schemas that are merged for one member. Past it the member
// is overmerged, which allows any value.
const maxLinks = 256

var overmerged = &Schema{}

// both returns a schema for what a and b both allow, to be merged when it is reached.
func (m *merger) both(a, b *Schema) *Schema {
	if a == nil || b == nil || a == b {
		return cmp.Or(a, b)
	}
	if a == overmerged || b == overmerged {
		return overmerged
	}
	// A pair is a chain that never holds the same part twice. Otherwise each trip round a cycle
	// would make a new pair.
	if m.isPair(b) {
		return m.both(m.both(a, b.AllOf[0]), b.AllOf[1])
	}
	for link, links := a, 0; m.isPair(link); link = link.AllOf[0] {
		if slices.Contains(link.AllOf, b) {
			return a
		}
		links++
		if links == maxLinks {
			return overmerged
		}
	}
	pair := [2]*Schema{a, b}
	if m.pairs[pair] == nil {
		m.pairs[pair] = &Schema{AllOf: pair[:]}
	}
	return m.pairs[pair]
}

func (m *merger) isPair(s *Schema) bool {
	return len(s.AllOf) == 2 && m.pairs[[2]*Schema(s.AllOf)] == s
}

func (m *merger) members(a, b []Property) []Property {
	// Returning the same slice lets a cycle be seen through a wrapper.
	if len(b) == 0 || len(a) >= maxMembers {
		return a
	}
	if len(a) == 0 {
		return b
	}
	b = b[:min(len(b), maxMembers)]
	all := append(make([]Property, 0, len(a)+len(b)), a...)
	at := make(map[string]int, len(a))
	for i, p := range a {
		at[p.Name] = i
	}
	for _, p := range b {
		if i, ok := at[p.Name]; ok {
			all[i].Schema = m.both(all[i].Schema, p.Schema)
		} else {
			all = append(all, p)
		}
	}
	return all
}

// maxPairs is the most choices that two AnyOfs are multiplied into. Past it the
// API checks the first.
const maxPairs = 16

func (m *merger) choices(a, b []*Schema) []*Schema {
	if len(b) == 0 {
		return a
	}
	if len(a) == 0 || len(a)*len(b) > maxPairs || slices.Equal(a, b) {
		return b
	}
	var pairs []*Schema
	for _, x := range a {
		for _, y := range b {
			pairs = append(pairs, m.both(x, y))
		}
	}
	return pairs
}

func commonTypes(a, b Types) Types {
	if a == 0 || b == 0 {
		return a | b
	}
	t := a & b
	if t&Number == 0 && a.Allows(Integer) && b.Allows(Integer) {
		t |= Integer
	}
	return cmp.Or(t, b)
}

// The side of a bound, as the result of comparing a tighter one with a looser.
const (
	lower = 1
	upper = -1
)

func tighterCount(a, b *int, side int) *int {
	if a == nil || b != nil && cmp.Compare(*b, *a) == side {
		return b
	}
	return a
}

func tighterBound(a, b json.Number, side int) json.Number {
	if a == "" || b != "" && cmp.Compare(approximate(b), approximate(a)) == side {
		return b
	}
	return a
}

func distinct(names []string) []string {
	seen := make(map[string]bool, len(names))
	return slices.DeleteFunc(names, func(name string) bool {
		again := seen[name]
		seen[name] = true
		return again
	})
}
