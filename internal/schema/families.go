package schema

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/portico/portico/internal/jsontree"
)

// families is how the named schemas of an API document extend each other.
type families struct {
	named    map[string]*jsontree.Node
	names    map[*jsontree.Node]string
	children map[*jsontree.Node][]*jsontree.Node
	// base is the type whose discriminator a type has or inherits.
	base map[*jsontree.Node]*jsontree.Node
	// mapped is, for a type with a discriminator, what its mapping lists.
	mapped map[*jsontree.Node]mapping
	// listed is, for a type with choices, the types that they refer to.
	listed map[*jsontree.Node]map[*jsontree.Node]bool
	// tagged is each type as a subtype, with its value of the discriminator.
	tagged map[[2]*jsontree.Node]*Schema
}

type mapping struct {
	types  []*jsontree.Node
	values map[*jsontree.Node][]json.RawMessage
	// fallback is the defaultMapping: the type of a value whose discriminator is absent or names no other type.
	fallback *jsontree.Node
}

func (r *Reader) family() *families {
	if r.families != nil {
		return r.families
	}
	f := &families{
		named:    map[string]*jsontree.Node{},
		children: map[*jsontree.Node][]*jsontree.Node{},
		base:     map[*jsontree.Node]*jsontree.Node{},
		mapped:   map[*jsontree.Node]mapping{},
		names:    map[*jsontree.Node]string{},
		listed:   map[*jsontree.Node]map[*jsontree.Node]bool{},
		tagged:   map[[2]*jsontree.Node]*Schema{},
	}
	r.families = f
	var queue []*jsontree.Node
	for entry := range r.Components.Members() {
		c := r.definition(entry)
		f.named[entry.Name] = c
		_, known := f.names[c]
		if c == entry || !known { // a type's own name comes before another name for it
			f.names[c] = entry.Name
		}
		if known {
			continue
		}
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
func (r *Reader) referent(n *jsontree.Node) *jsontree.Node {
	ref := n.Get("$ref")
	if !ref.Is(jsontree.String) {
		return nil
	}
	target, _ := r.Resolve(ref.Text) // a broken one is reported where it is read
	return r.definition(target)
}

// definition follows references that say nothing else, such as a component's to
// the file that holds it. It stops at a broken one.
func (r *Reader) definition(n *jsontree.Node) *jsontree.Node {
	for hops := 0; hops < maxHops && isAlias(n); hops++ {
		target, err := r.Resolve(n.Items[0].Text)
		if err != nil {
			break
		}
		n = target
	}
	return n
}

// discriminator returns the name of the member that tells the subtypes of n apart.
func discriminator(n *jsontree.Node) string {
	d := n.Get("discriminator")
	return cmp.Or(d.Get("propertyName").Str(), d.Str())
}

func choicesOf(n *jsontree.Node) *jsontree.Node { return cmp.Or(n.Get("oneOf"), n.Get("anyOf")) }

func (r *Reader) mapping(base *jsontree.Node) mapping {
	f := r.family()
	m, ok := f.mapped[base]
	if ok {
		return m
	}
	m.values = map[*jsontree.Node][]json.RawMessage{}
	for entry := range base.Get("discriminator").Get("mapping").Members() {
		target := r.mapped(entry.Text)
		if target == nil {
			continue
		}
		if m.values[target] == nil {
			m.types = append(m.types, target)
		}
		m.values[target] = append(m.values[target], jsontree.AppendString(nil, entry.Name))
	}
	m.fallback = r.mapped(base.Get("discriminator").Get("defaultMapping").Str())
	f.mapped[base] = m
	return m
}

// mapped returns the type that a mapping gives by name or by reference, or nil.
func (r *Reader) mapped(name string) *jsontree.Node {
	if target := r.family().named[name]; target != nil || !strings.ContainsAny(name, "#./") {
		return target
	}
	target, _ := r.Resolve(name) // a value for a missing type is no choice
	return r.definition(target)
}
