package schema

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/portico/portico/internal/jsontree"
)

// hasSubtypes reports whether n stands for a choice that it does not list itself.
func (r *Reader) hasSubtypes(n *jsontree.Node) bool {
	if !r.OpenAPI || choicesOf(n) != nil {
		return false
	}
	f := r.family()
	return f.base[n] != nil && len(f.children[n]) > 0 || discriminator(n) != "" && len(r.mapping(n).types) > 0
}

// extends reports whether n has part of its allOf as a base type, rather than
// as a reference to which it adds a description.
func (r *Reader) extends(n, part *jsontree.Node) bool {
	f, parent := r.family(), r.referent(part)
	if choices := choicesOf(parent); choices != nil {
		if f.listed[parent] == nil {
			f.listed[parent] = map[*jsontree.Node]bool{}
			for choice := range choices.Elements() {
				f.listed[parent][r.referent(choice)] = true
			}
		}
		return f.listed[parent][n]
	}
	return parent != nil && (f.names[n] != "" || len(n.Get("allOf").Items) > 1 && n.Name == "" ||
		r.mapping(parent).values[n] != nil)
}

// subtypes returns n's family, each with its value of the discriminator.
func (r *Reader) subtypes(n *jsontree.Node) []*Schema {
	f := r.family()
	base := cmp.Or(f.base[n], n)
	m := r.mapping(base)
	members := []*jsontree.Node{n}
	seen := map[*jsontree.Node]bool{n: true}
	for i := 0; i < len(members); i++ {
		next := f.children[members[i]]
		if i == 0 && n == base {
			next = slices.Concat(m.types, next)
		}
		for _, t := range next {
			if !seen[t] {
				seen[t] = true
				members = append(members, t)
			}
			if len(members) > maxBranches {
				return []*Schema{anything}
			}
		}
	}
	var choices []*Schema
	for _, t := range members {
		// If a mapping leaves out a type that has subtypes, that type is abstract.
		abstract := t.Get("x-abstract").True() || len(m.types) > 0 && (t == n || len(f.children[t]) > 0)
		if abstract && m.values[t] == nil && t != m.fallback {
			continue
		}
		key := [2]*jsontree.Node{t, base}
		if f.tagged[key] == nil {
			s := r.node(t, true)
			if t != n && f.base[t] == nil { // mapped, though it does not say that it extends n
				s = &Schema{AllOf: []*Schema{r.node(n, true), s}}
			}
			f.tagged[key] = r.tag(s, t, base, members)
		}
		choices = append(choices, f.tagged[key])
	}
	if choices == nil {
		return []*Schema{r.node(n, true)}
	}
	return choices
}

// tagged reads the choices that n lists, each with its value of n's discriminator.
func (r *Reader) tagged(n, list *jsontree.Node) []*Schema {
	if len(list.Items) > maxBranches {
		return []*Schema{anything}
	}
	var types []*jsontree.Node
	if n.Get("discriminator").Get("defaultMapping") != nil {
		for choice := range list.Elements() {
			types = append(types, r.referent(choice))
		}
	}
	var choices []*Schema
	for choice := range list.Elements() {
		if choice.Is(jsontree.Boolean) && !choice.True() {
			continue
		}
		s := r.node(choice, false)
		t := r.referent(choice)
		if t != nil && r.OpenAPI && discriminator(n) != "" && !r.hasSubtypes(t) && choicesOf(t) == nil {
			s = r.tag(s, t, n, types)
		}
		choices = append(choices, s)
	}
	return choices
}

// tagValues returns the values that base's discriminator has for the type t.
func (r *Reader) tagValues(t, base *jsontree.Node) []json.RawMessage {
	if values := r.mapping(base).values[t]; values != nil || r.family().names[t] == "" {
		return values
	}
	name := cmp.Or(t.Get("x-discriminator-value").Str(), t.Get("x-ms-discriminator-value").Str(), r.family().names[t])
	return []json.RawMessage{jsontree.AppendString(nil, name)}
}

// untagged returns s, the schema of base's default type, which takes every value that names none of the other types.
func (r *Reader) untagged(s *Schema, base *jsontree.Node, types []*jsontree.Node) *Schema {
	member := &Schema{Implied: String}
	for _, t := range types {
		if t == r.mapping(base).fallback {
			continue
		}
		for _, value := range r.tagValues(t, base) {
			name, _ := jsontree.Parse(value, 0) // it has just been written
			member.Foreign = append(member.Foreign, name.Text)
		}
	}
	return &Schema{AllOf: []*Schema{s, {Properties: []Property{{discriminator(base), member}}, Implied: Object}}}
}

// tag returns s, the schema of the type t, with the values that base's
// discriminator has for t. types are all that it chooses among.
func (r *Reader) tag(s *Schema, t, base *jsontree.Node, types []*jsontree.Node) *Schema {
	if t == r.mapping(base).fallback {
		return r.untagged(s, base, types)
	}
	values := r.tagValues(t, base)
	if values == nil {
		return s
	}
	// A mapping's keys are strings, so they cannot stand for a number or a boolean.
	name := discriminator(base)
	for _, holder := range []*jsontree.Node{t, base} {
		member := holder.Get("properties").Get(name)
		if kind := cmp.Or(r.referent(member), member).Get("type").Str(); kind != "" && kind != "string" {
			return s
		}
	}
	// The tag comes first, so that an enum of the type's own that contradicts it wins.
	tag := &Schema{Properties: []Property{{name, &Schema{Enum: values}}}, Required: []string{name}, Implied: Object}
	return &Schema{AllOf: []*Schema{tag, s}}
}
