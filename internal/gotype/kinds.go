package gotype

import (
	"encoding/json"
	"reflect"
	"slices"
	"strconv"
	"time"

	"github.com/portico/portico/internal/schema"
)

func isInteger(k reflect.Kind) bool { return reflect.Int <= k && k <= reflect.Uintptr }

// integer gives bounds only where a model could plausibly pass them.
func integer(t reflect.Type) schema.Schema {
	s := schema.Schema{Types: schema.Integer}
	unsigned := t.Kind() >= reflect.Uint
	if unsigned {
		s.Minimum = "0"
	}
	switch bits := t.Bits(); {
	case t == reflect.TypeFor[time.Duration]():
		s.Description = "A duration in nanoseconds."
	case bits <= 16 && unsigned:
		s.Maximum = number(1<<bits - 1)
	case bits <= 16:
		s.Minimum, s.Maximum = number(-1<<(bits-1)), number(1<<(bits-1)-1)
	}
	return s
}

func number(n int) json.Number { return json.Number(strconv.Itoa(n)) }

// isBytes reports whether encoding/json writes t in base64.
func isBytes(t reflect.Type) bool {
	return t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8 &&
		!has(t.Elem(), jsonMarshaler) && !has(t.Elem(), textMarshaler)
}

func isKey(t reflect.Type, use Use) bool {
	if t.Kind() == reflect.String || isInteger(t.Kind()) {
		return true
	}
	if use == Output {
		return t.Implements(textMarshaler)
	}
	return has(t, textUnmarshaler)
}

// quoted returns the schema of a field with the ",string" option, or nil if the
// option does nothing to it.
func quoted(t reflect.Type, use Use) *schema.Schema {
	nullable := t.Name() == "" && t.Kind() == reflect.Pointer
	if nullable {
		t = t.Elem()
	}
	s := &schema.Schema{Types: schema.String}
	switch k := t.Kind(); {
	case use == Text, use == Output && (has(t, jsonMarshaler) || has(t, textMarshaler)):
		return nil
	case k == reflect.Bool:
		s.Pattern = `^(true|false)$`
	case isInteger(k) && k >= reflect.Uint:
		s.Pattern = `^[0-9]+$`
	case isInteger(k):
		s.Pattern = `^-?[0-9]+$`
	case k == reflect.Float32, k == reflect.Float64, t == reflect.TypeFor[json.Number]():
		s.Pattern = `^-?[0-9]+(\.[0-9]+)?([eE][+-]?[0-9]+)?$`
	case k == reflect.String:
		s.Pattern = `^".*"$`
	default:
		return nil
	}
	// An unmarshaler is given what lies within the quotes, as if that were JSON.
	if use == Input && has(t, textUnmarshaler) {
		s.Pattern = `^".*"$`
	} else if use == Input && has(t, jsonUnmarshaler) {
		s.Pattern = ""
	}
	return withNull(s, nullable)
}

var null = json.RawMessage("null")

func isNull(v json.RawMessage) bool { return string(v) == "null" }

// withNull returns a copy of s that also allows null, or s if allow is false.
func withNull(s *schema.Schema, allow bool) *schema.Schema {
	if !allow {
		return s
	}
	c := *s
	if len(c.AllOf) > 0 || len(c.AnyOf) > 0 {
		return &schema.Schema{Description: s.Description, AnyOf: []*schema.Schema{s, {Types: schema.Null}}}
	}
	if c.Types != 0 {
		c.Types |= schema.Null
	}
	if len(c.Enum) > 0 && !slices.ContainsFunc(c.Enum, isNull) {
		c.Enum = append(slices.Clip(c.Enum), null)
	}
	return &c
}

// withoutNull returns a copy of s that does not name null.
func withoutNull(s *schema.Schema) *schema.Schema {
	c := *s
	c.Types &^= schema.Null
	c.Enum = slices.DeleteFunc(slices.Clone(c.Enum), isNull)
	c.AnyOf = slices.DeleteFunc(slices.Clone(c.AnyOf), func(b *schema.Schema) bool { return b.Types == schema.Null })
	return &c
}
