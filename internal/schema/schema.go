// Package schema is the one model of a JSON Schema that every source of tools
// yields, and the clean-up that makes it one that every major client accepts.
package schema

import (
	"encoding/json"
	"iter"
	"slices"
)

// Types is a set of JSON types. The empty set allows any value.
type Types uint8

// The JSON types.
const (
	Object Types = 1 << iota
	Array
	String
	Integer
	Number
	Boolean
	Null
)

// Schema is a node in a graph: references are pointers, so nodes may be shared
// and may form cycles. A node is never changed once another points to it. After
// clean-up there is no cycle and no AllOf.
type Schema struct {
	Types       Types
	Implied     Types // what its keywords suggest; it counts only if no merged part states a type
	Description string
	Enum        []json.RawMessage // a const is an enum of one
	Default     json.RawMessage
	Deprecated  bool
	ReadOnly    bool
	WriteOnly   bool
	// TakesZero lets "", 0, [] or {} pass whatever the limits. It is not advertised.
	TakesZero bool

	// These three are not advertised.
	Removed []string // the properties that an overlay has taken out, which must not be sent all the same
	NotNull bool     // the source explicitly forbids null
	Foreign []string // on a discriminator: the values that name another choice than the one that has this member

	Format          string
	Pattern         string
	ContentEncoding string
	MinLength       *int
	MaxLength       *int

	Minimum          json.Number
	Maximum          json.Number
	ExclusiveMinimum json.Number
	ExclusiveMaximum json.Number
	MultipleOf       json.Number

	Items       *Schema
	MinItems    *int
	MaxItems    *int
	UniqueItems bool

	Properties           []Property
	Required             []string
	AdditionalProperties *Schema // the values of a map
	Closed               bool    // additionalProperties is false
	MinProperties        *int
	MaxProperties        *int

	AllOf []*Schema
	AnyOf []*Schema // oneOf too
}

// Property is one named member of an object, in declared order.
type Property struct {
	Name   string
	Schema *Schema
}

// Property returns the schema of the named member, or nil.
func (s *Schema) Property(name string) *Schema {
	for _, p := range s.Properties {
		if p.Name == name {
			return p.Schema
		}
	}
	return nil
}

// anything is the schema that allows every value.
var anything = &Schema{}

// Allows reports whether a value of the one type v is among t.
func (t Types) Allows(v Types) bool { return t == 0 || t&v != 0 || v == Integer && t&Number != 0 }

// slots yields each place where s holds another schema.
func (s *Schema) slots() iter.Seq[**Schema] {
	return func(yield func(**Schema) bool) {
		for i := range s.Properties {
			if !yield(&s.Properties[i].Schema) {
				return
			}
		}
		if s.Items != nil && !yield(&s.Items) || s.AdditionalProperties != nil && !yield(&s.AdditionalProperties) {
			return
		}
		for _, list := range [][]*Schema{s.AllOf, s.AnyOf} {
			for i := range list {
				if !yield(&list[i]) {
					return
				}
			}
		}
	}
}

// clone returns a copy whose slots may be changed.
func (s *Schema) clone() *Schema {
	c := *s
	c.Properties, c.AllOf, c.AnyOf = slices.Clone(s.Properties), slices.Clone(s.AllOf), slices.Clone(s.AnyOf)
	return &c
}

// leaf reports whether s holds no other schema.
func (s *Schema) leaf() bool {
	for range s.slots() {
		return false
	}
	return true
}

// restricts reports whether s refuses a value for more than its type.
func (s *Schema) restricts() bool {
	return !s.leaf() || s.Enum != nil || s.Format != "" || s.Pattern != "" || s.ContentEncoding != "" ||
		s.MinLength != nil || s.MaxLength != nil ||
		s.Minimum != "" || s.Maximum != "" || s.ExclusiveMinimum != "" || s.ExclusiveMaximum != "" ||
		s.MultipleOf != "" ||
		s.MinItems != nil || s.MaxItems != nil || s.UniqueItems ||
		len(s.Required) > 0 || s.Closed || s.MinProperties != nil || s.MaxProperties != nil
}

// notes returns a schema that keeps the descriptive keywords of s, and allows any value.
func (s *Schema) notes() *Schema {
	return &Schema{Description: s.Description, Default: s.Default, Deprecated: s.Deprecated, ReadOnly: s.ReadOnly,
		WriteOnly: s.WriteOnly}
}
