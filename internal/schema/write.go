package schema

import (
	"math/bits"
	"strconv"

	"github.com/portico/portico/internal/jsontree"
)

// typeNames is in the order of the Types constants.
var typeNames = [...]string{"object", "array", "string", "integer", "number", "boolean", "null"}

// MarshalJSON writes a schema that has no cycle, as JSON Schema 2020-12.
func (s *Schema) MarshalJSON() ([]byte, error) { return s.AppendJSON(nil), nil }

// AppendJSON appends a schema that has no cycle, as compact JSON Schema 2020-12.
func (s *Schema) AppendJSON(dst []byte) []byte { return write(dst, s, (*Schema).AppendJSON) }

// write appends the keywords of s, and leaves the schemas within it to child.
func write(dst []byte, s *Schema, child func(*Schema, []byte) []byte) []byte {
	if s == nil {
		s = anything
	}
	w := writer(append(dst, '{'))
	w.types(s.Types)
	w.text("description", s.Description)
	list(&w, "enum", s.Enum, func(i int) { w = append(w, s.Enum[i]...) })
	w.raw("default", string(s.Default))
	w.flag("deprecated", s.Deprecated)
	w.flag("readOnly", s.ReadOnly)
	w.flag("writeOnly", s.WriteOnly)
	w.text("format", s.Format)
	w.text("pattern", s.Pattern)
	w.text("contentEncoding", s.ContentEncoding)
	w.count("minLength", s.MinLength)
	w.count("maxLength", s.MaxLength)
	w.raw("minimum", string(s.Minimum))
	w.raw("maximum", string(s.Maximum))
	w.raw("exclusiveMinimum", string(s.ExclusiveMinimum))
	w.raw("exclusiveMaximum", string(s.ExclusiveMaximum))
	w.raw("multipleOf", string(s.MultipleOf))
	if s.Items != nil {
		w.key("items")
		w = child(s.Items, w)
	}
	w.count("minItems", s.MinItems)
	w.count("maxItems", s.MaxItems)
	w.flag("uniqueItems", s.UniqueItems)
	if s.Properties != nil {
		w.key("properties")
		w = append(w, '{')
		for i, p := range s.Properties {
			if i > 0 {
				w = append(w, ',')
			}
			w = child(p.Schema, append(jsontree.AppendString(w, p.Name), ':'))
		}
		w = append(w, '}')
	}
	list(&w, "required", s.Required, func(i int) { w = jsontree.AppendString(w, s.Required[i]) })
	if s.Closed {
		w.raw("additionalProperties", "false")
	} else if s.AdditionalProperties != nil {
		w.key("additionalProperties")
		w = child(s.AdditionalProperties, w)
	}
	w.count("minProperties", s.MinProperties)
	w.count("maxProperties", s.MaxProperties)
	list(&w, "allOf", s.AllOf, func(i int) { w = child(s.AllOf[i], w) })
	list(&w, "anyOf", s.AnyOf, func(i int) { w = child(s.AnyOf[i], w) })
	return append(w, '}')
}

// writer is JSON that ends inside an object. A keyword with a zero value is left out.
type writer []byte

func (w *writer) key(name string) {
	if (*w)[len(*w)-1] != '{' {
		*w = append(*w, ',')
	}
	*w = append(append(append(*w, '"'), name...), '"', ':')
}

func (w *writer) raw(name, value string) {
	if value != "" {
		w.key(name)
		*w = append(*w, value...)
	}
}

func (w *writer) text(name, value string) {
	if value != "" {
		w.key(name)
		*w = jsontree.AppendString(*w, value)
	}
}

func (w *writer) flag(name string, set bool) {
	if set {
		w.raw(name, "true")
	}
}

func (w *writer) count(name string, n *int) {
	if n != nil {
		w.raw(name, strconv.Itoa(*n))
	}
}

func (w *writer) types(t Types) {
	names := make([]string, 0, len(typeNames))
	for rest := uint8(t); rest != 0; rest &= rest - 1 {
		names = append(names, typeNames[bits.TrailingZeros8(rest)])
	}
	if len(names) == 1 {
		w.text("type", names[0])
		return
	}
	list(w, "type", names, func(i int) { *w = jsontree.AppendString(*w, names[i]) })
}

func list[T any](w *writer, name string, items []T, item func(i int)) {
	if len(items) == 0 {
		return
	}
	w.key(name)
	*w = append(*w, '[')
	for i := range items {
		if i > 0 {
			*w = append(*w, ',')
		}
		item(i)
	}
	*w = append(*w, ']')
}
