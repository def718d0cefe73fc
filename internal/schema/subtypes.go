package schema

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/portico/portico/internal/doctree"
)

// families is how the named schemas of an API document extend each other.
type families struct {
	named    map[string]*doctree.Node
	children map[*doctree.Node][]*doctree.Node
	// base is the type whose discriminator a type has or inherits.
	base map[*doctree.Node]*doctree.Node
	// mapped is, for a type with a discriminator, what its mapping lists.
	mapped map[*doctree.Node]mapping
}

type mapping struct {
	types  []*doctree.Node
	values map[*doctree.Node][]json.RawMessage
}

func (r *Reader) family() *families {
	if r.families != nil {
		return r.families
	}
	f := &families{
		named:    map[string]*doctree.Node{},
		children: map[*doctree.Node][]*doctree.Node{},
		base:     map[*doctree.Node]*doctree.Node{},
		mapped:   map[*doctree.Node]mapping{},
	}
	r.families = f
	var queue []*doctree.Node
	for c := range r.Components.Members() {
		f.named[c.Key] = c
		if discriminator(c) != "" {
			f.base[c] = c
			queue = append(queue, c)
		}
		for part := range c.Get("allOf").Elements() {
			if parent := r.referent(part); parent != nil {
				f.children[parent] = append(f.children[parent], c)
			}
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		for _, child := range f.children[queue[0]] {
			if f.base[child] == nil {
				f.base[child] = f.base[queue[0]]
				queue = append(queue, child)
			}
		}
	}
	return f
}

// referent returns what n refers to, or nil.
func (r *Reader) referent(n *doctree.Node) *doctree.Node {
	ref := n.Get("$ref")
	if !ref.Is(doctree.String) {
		return nil
	}
	target, _ := r.Resolve(ref.Text) // a broken one is reported where it is read
	return target
}

// discriminator returns the name of the member that tells the subtypes of n apart.
func discriminator(n *doctree.Node) string {
	d := n.Get("discriminator")
	return cmp.Or(d.Get("propertyName").Str(), d.Str())
}

func choicesOf(n *doctree.Node) *doctree.Node { return cmp.Or(n.Get("oneOf"), n.Get("anyOf")) }

func (r *Reader) mapping(base *doctree.Node) mapping {
	f := r.family()
	m, ok := f.mapped[base]
	if ok {
		return m
	}
	m.values = map[*doctree.Node][]json.RawMessage{}
	for entry := range base.Get("discriminator").Get("mapping").Members() {
		target := f.named[entry.Text]
		if target == nil && strings.ContainsAny(entry.Text, "#./") {
			target, _ = r.Resolve(entry.Text) // a value for a missing type is no choice
		}
		if target == nil {
			continue
		}
		if m.values[target] == nil {
			m.types = append(m.types, target)
		}
		m.values[target] = append(m.values[target], doctree.AppendString(nil, entry.Key))
	}
	f.mapped[base] = m
	return m
}

// hasSubtypes reports whether n stands for a choice that it does not list itself.
func (r *Reader) hasSubtypes(n *doctree.Node) bool {
	if !r.OpenAPI || choicesOf(n) != nil {
		return false
	}
	f := r.family()
	return f.base[n] != nil && len(f.children[n]) > 0 || discriminator(n) != "" && len(r.mapping(n).types) > 0
}

// extends reports whether n has part of its allOf as a base type, rather than
// as a reference to which it adds a description.
func (r *Reader) extends(n, part *doctree.Node) bool {
	parent := r.referent(part)
	if choices := choicesOf(parent); choices != nil {
		return slices.ContainsFunc(choices.Kids, func(c doctree.Node) bool { return r.referent(&c) == n })
	}
	return parent != nil && (r.family().named[n.Key] == n || len(n.Get("allOf").Kids) > 1 && n.Key == "" || r.mapping(parent).values[n] != nil)
}

// subtypes returns n's family, each with its value of the discriminator.
func (r *Reader) subtypes(n *doctree.Node) []*Schema {
	f := r.family()
	base := cmp.Or(f.base[n], n)
	m := r.mapping(base)
	members := []*doctree.Node{n}
	seen := map[*doctree.Node]bool{n: true}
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
		}
	}
	var choices []*Schema
	for _, t := range members {
		// A mapping that leaves out a type with subtypes says that it has no instances.
		abstract := t.Get("x-abstract").True() || len(m.types) > 0 && (t == n || len(f.children[t]) > 0)
		if abstract && m.values[t] == nil {
			continue
		}
		s := r.node(t, true)
		if t != n && f.base[t] == nil { // mapped, though it does not say that it extends n
			s = &Schema{AllOf: []*Schema{r.node(n, true), s}}
		}
		choices = append(choices, r.tag(s, t, base))
	}
	if choices == nil {
		return []*Schema{r.node(n, true)}
	}
	return choices
}

// tagged reads the choices that n lists, each with its value of n's discriminator.
func (r *Reader) tagged(n, list *doctree.Node) []*Schema {
	var choices []*Schema
	for choice := range list.Elements() {
		if choice.Is(doctree.Bool) && !choice.True() {
			continue
		}
		s := r.node(choice, false)
		if t := r.referent(choice); t != nil && r.OpenAPI && discriminator(n) != "" && !r.hasSubtypes(t) && choicesOf(t) == nil {
			s = r.tag(s, t, n)
		}
		choices = append(choices, s)
	}
	return choices
}

// tag returns s, the schema of the type t, with the values that base's
// discriminator has for t.
func (r *Reader) tag(s *Schema, t, base *doctree.Node) *Schema {
	values := r.mapping(base).values[t]
	if values == nil {
		if r.family().named[t.Key] != t {
			return s
		}
		name := cmp.Or(t.Get("x-discriminator-value").Str(), t.Get("x-ms-discriminator-value").Str(), t.Key)
		values = []json.RawMessage{doctree.AppendString(nil, name)}
	}
	// A mapping's keys are strings, so they cannot stand for a number or a boolean.
	name := discriminator(base)
	for _, holder := range []*doctree.Node{t, base} {
		member := holder.Get("properties").Get(name)
		if kind := cmp.Or(r.referent(member), member).Get("type").Str(); kind != "" && kind != "string" {
			return s
		}
	}
	// The tag comes first, so that an enum of the type's own that contradicts it wins.
	tag := &Schema{Properties: []Property{{name, &Schema{Enum: values}}}, Required: []string{name}, Implied: Object}
	return &Schema{AllOf: []*Schema{tag, s}}
}
