// Package schema is the one model of a JSON Schema that every source of tools
// yields, and the clean-up that makes it one that every major host accepts.
package schema

import "encoding/json"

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
	Description string
	Enum        []json.RawMessage // a const is an enum of one
	Default     json.RawMessage
	Deprecated  bool
	ReadOnly    bool
	WriteOnly   bool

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
