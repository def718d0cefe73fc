package schema

import (
	"slices"

	"github.com/portico/portico/internal/jsontree"
)

// RemovedKey lists, in a schema that overlays have corrected, the properties that they removed.
const RemovedKey = "x-portico-removed"

func (r *Reader) object(s *Schema, n *jsontree.Node) {
	properties := n.Get("properties")
	if properties != nil && !properties.Is(jsontree.Object) {
		r.Flaw(properties, "must be an object")
	}
	for p := range properties.Members() {
		if p.Is(jsontree.Boolean) && !p.True() || r.OpenAPI && !p.Is(jsontree.Object) && !p.Is(jsontree.Boolean) {
			continue
		}
		s.Properties = append(s.Properties, Property{p.Name, r.node(p, false)})
		if required := p.Get("required"); required.Is(jsontree.Boolean) && required.True() { // draft 3
			s.Required = append(s.Required, p.Name)
		}
	}
	s.Properties = slices.Clip(s.Properties)
	for name := range n.Get(RemovedKey).Elements() {
		s.Removed = append(s.Removed, name.Text)
	}
	if required := n.Get("required"); !required.Is(jsontree.Boolean) {
		for name := range r.list(required).Elements() {
			if !name.Is(jsontree.String) {
				r.Flaw(name, "must be a string")
			}
			if name.Text != "" {
				s.Required = append(s.Required, name.Text)
			}
		}
	}
	s.Required = distinct(s.Required)

	rest := n.Get("additionalProperties")
	var patterned []*Schema
	for p := range n.Get("patternProperties").Members() {
		patterned = append(patterned, r.node(p, false))
	}
	switch {
	case rest == nil || rest.True():
		// Other members are expected, not just unmentioned.
		if s.Properties != nil && (rest != nil || patterned != nil) {
			s.AdditionalProperties = anything
		}
	case patterned != nil:
		s.AdditionalProperties = r.orRest(patterned, rest)
	case rest.Is(jsontree.Boolean):
		s.Closed = true
	default:
		s.AdditionalProperties = r.node(rest, false)
	}
}

func (r *Reader) array(s *Schema, n *jsontree.Node) {
	tuple, rest := r.list(n.Get("prefixItems")), n.Get("items")
	if rest.Is(jsontree.Array) { // before 2020-12
		tuple, rest = rest, n.Get("additionalItems")
	}
	var listed []*Schema
	for item := range tuple.Elements() {
		listed = append(listed, r.node(item, false))
	}
	switch {
	case listed == nil && rest != nil:
		s.Items = r.node(rest, false)
	case rest != nil:
		s.Items = r.orRest(listed, rest)
	case listed != nil && s.MaxItems != nil && *s.MaxItems <= len(listed):
		s.Items = &Schema{AnyOf: listed}
	}
}

// orRest returns one schema for members that have several, by position or pattern.
func (r *Reader) orRest(some []*Schema, rest *jsontree.Node) *Schema {
	if !rest.Is(jsontree.Boolean) || rest.True() {
		some = append(some, r.node(rest, false))
	}
	return &Schema{AnyOf: some}
}

func (r *Reader) list(n *jsontree.Node) *jsontree.Node {
	if n != nil && !n.Is(jsontree.Array) {
		r.Flaw(n, "must be an array")
		return nil
	}
	return n
}
