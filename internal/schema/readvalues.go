package schema

import (
	"encoding/json"
	"slices"

	"github.com/portico/portico/internal/jsontree"
)

// values reads enum, const and default, once the type of s is known.
func (r *Reader) values(s *Schema, n *jsontree.Node) {
	if d := n.Get("default"); d != nil {
		s.Default = r.value(d, s.Types)
	}
	listed := slices.Collect(r.list(n.Get("enum")).Elements())
	if c := n.Get("const"); c != nil {
		listed = []*jsontree.Node{c}
	}
	if len(listed) == 0 {
		return
	}
	seen := make(map[string]bool, len(listed))
	for _, node := range listed {
		if v := r.value(node, s.Types); !seen[string(v)] {
			seen[string(v)] = true
			s.Enum = append(s.Enum, v)
		}
	}
	if !r.OpenAPI {
		return
	}
	// An enum that no value of the type is in would refuse every call.
	ofType := func(v json.RawMessage) bool { return TypeOf(v) != Null && s.Types.Allows(TypeOf(v)) }
	if s.Types != 0 && !slices.ContainsFunc(s.Enum, ofType) {
		if s.Types&Array != 0 && typesOf(s.Enum) == String { // it is meant for the items
			items := &Schema{Enum: s.Enum}
			if s.Items != nil {
				items.AllOf = []*Schema{s.Items}
			}
			s.Items = items
		}
		s.Enum = nil
	}
	// If the enum and the other keywords disagree, trust the enum.
	for _, v := range s.Enum {
		if t := TypeOf(v); !s.Types.Allows(t) {
			s.Types |= t
		}
		s.MinLength, s.MaxLength, s.Pattern = nil, nil, ""
	}
}

// value returns n as JSON. In an API document a scalar is given the declared
// type, since YAML makes a number of an unquoted 1.0 and a boolean of true.
func (r *Reader) value(n *jsontree.Node, t Types) json.RawMessage {
	v := n.AppendCompact(nil)
	if !r.OpenAPI || t.Allows(TypeOf(v)) {
		return v
	}
	switch {
	case t&String != 0 && (n.Is(jsontree.Number) || n.Is(jsontree.Boolean)):
		return jsontree.AppendString(nil, n.Text)
	case t&(Integer|Number) != 0 && jsontree.IsNumber(n.Text),
		t&Boolean != 0 && (n.Text == "true" || n.Text == "false"):
		return []byte(n.Text)
	}
	return v
}
