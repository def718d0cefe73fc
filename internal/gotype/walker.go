// Package gotype makes tools and schemas from Go types. A [Walker] describes a
// type as a JSON Schema that matches what encoding/json writes and reads. A
// [Reader] reads the tagged struct that describes a tool's input.
package gotype

import (
	"fmt"
	"reflect"

	"github.com/portico/portico/internal/schema"
	"github.com/portico/portico/internal/startup"
)

// Use is what a schema is for. One type can need a different schema for each.
type Use int

// The uses.
const (
	Input  Use = iota // JSON that is decoded into the type
	Output            // JSON that the type is encoded as
	Text              // a path, query or header value, which is never null
)

// A Walker converts each type once. It is not safe for concurrent use.
type Walker struct {
	// Replies overrides the descriptions that tags give the members of an Output. Set it before the first use.
	Replies Descriptions

	registered map[reflect.Type]*schema.Schema
	done       map[visit]*schema.Schema
	reading    reading
	where      string // the field being converted, for problems
	problems   startup.Faults
}

type visit struct {
	t   reflect.Type
	use Use
	reading
}

// A reading says how the fields of an input are read.
type reading struct {
	onlyStated bool // a member is required only if a tag says so
	// validator is the key of go-playground/validator's tags, if the API checks them here.
	validator string
}

// read makes w read fields as given until the function that it returns is called.
func (w *Walker) read(as reading) (restore func()) {
	before := w.reading
	w.reading = as
	return func() { w.reading = before }
}

// New returns a Walker that prefers the registered schemas to its own.
func New(registered map[reflect.Type]*schema.Schema) *Walker {
	return &Walker{registered: registered, done: map[visit]*schema.Schema{}}
}

// Err returns the problems found since it was last called.
func (w *Walker) Err() error {
	err := w.problems.Err()
	w.problems = nil
	return err
}

func (w *Walker) problemf(format string, args ...any) {
	err := fmt.Errorf(format, args...)
	if w.where != "" {
		err = fmt.Errorf("field %s: %w", w.where, err)
	}
	w.problems.Add(err)
}

// Of returns the schema of t.
func (w *Walker) Of(t reflect.Type, use Use) *schema.Schema {
	if s := w.done[visit{t, use, w.reading}]; s != nil {
		return s
	}
	s := w.registered[t]
	// Decoding finds an unnamed struct's promoted methods only behind a pointer.
	if s == nil && (use != Input || t.Name() != "") {
		s = w.declared(t)
		if s == nil {
			s = w.marshalled(t, use)
		}
	}
	if s == nil && t.Kind() == reflect.Pointer && t.Elem() != t {
		s = withNull(w.pointee(t, use), use != Text)
	}
	if s == nil {
		s = new(schema.Schema)
		w.done[visit{t, use, w.reading}] = s
		w.fill(s, t, use)
	}
	w.done[visit{t, use, w.reading}] = s
	return s
}

// fill describes in s a type that has no encoding of its own.
//
// A container is recorded before its members are walked, so that recursion
// ends. It may be copied meanwhile, so it must already point at the memory that
// its members will fill.
func (w *Walker) fill(s *schema.Schema, t reflect.Type, use Use) {
	// Nil is written as null. A model is not invited to send it.
	var nilable schema.Types
	if use == Output {
		nilable = schema.Null
	}
	switch k := t.Kind(); {
	case k == reflect.Bool:
		s.Types = schema.Boolean
	case isInteger(k):
		*s = integer(t)
	case k == reflect.Float32, k == reflect.Float64:
		s.Types = schema.Number
	case k == reflect.String:
		s.Types = schema.String
	case k == reflect.Interface:
		return // the empty schema admits any value
	case k == reflect.Struct:
		w.object(s, t, use)
	case isBytes(t):
		s.Types, s.ContentEncoding = schema.String|nilable, "base64"
	case k == reflect.Slice:
		s.Types, s.Items = schema.Array|nilable, new(schema.Schema)
		*s.Items = *w.Of(t.Elem(), use)
	case k == reflect.Array:
		s.Types, s.Items = schema.Array, new(schema.Schema)
		s.MinItems, s.MaxItems = new(t.Len()), new(t.Len())
		*s.Items = *w.Of(t.Elem(), use)
	case k == reflect.Map:
		if !isKey(t.Key(), use) {
			w.problemf("encoding/json cannot use %s as a map key; use a string, an integer or a text marshaler",
				t.Key())
		}
		s.Types, s.AdditionalProperties = schema.Object|nilable, new(schema.Schema)
		*s.AdditionalProperties = *w.Of(t.Elem(), use)
	default:
		w.problemf(`encoding/json cannot encode %s; tag the field json:"-"`, t)
	}
}

// Value returns the schema of t for a value that is not a nil pointer.
func (w *Walker) Value(t reflect.Type, use Use) *schema.Schema {
	if t.Kind() == reflect.Pointer {
		return w.pointee(t, use)
	}
	return w.Of(t, use)
}
