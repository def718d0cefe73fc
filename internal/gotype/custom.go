package gotype

import (
	"encoding"
	"encoding/json"
	"log/slog"
	"math/big"
	"reflect"
	"time"

	"github.com/portico/portico/internal/schema"
)

type provider interface{ JSONSchema() []byte }

var (
	jsonMarshaler   = reflect.TypeFor[json.Marshaler]()
	jsonUnmarshaler = reflect.TypeFor[json.Unmarshaler]()
	textMarshaler   = reflect.TypeFor[encoding.TextMarshaler]()
	textUnmarshaler = reflect.TypeFor[encoding.TextUnmarshaler]()
	schemaProvider  = reflect.TypeFor[provider]()
)

// known holds the standard types whose JSON their methods do not reveal.
var known = map[reflect.Type]*schema.Schema{
	reflect.TypeFor[time.Time]():   {Types: schema.String, Format: "date-time"},
	reflect.TypeFor[json.Number](): {Types: schema.Number},
	reflect.TypeFor[big.Int]():     {Types: schema.Integer},
	reflect.TypeFor[slog.Level]():  {Types: schema.String},
}

// has reports whether an addressable t has the methods.
func has(t, methods reflect.Type) bool { return reflect.PointerTo(t).Implements(methods) }

// declared returns the schema that the host or the type gives for t, if any.
func (w *Walker) declared(t reflect.Type) *schema.Schema {
	if s := w.registered[t]; s != nil {
		return s
	}
	doc := provided(t)
	if doc == nil {
		return nil
	}
	s, err := schema.Parse(doc)
	if err != nil {
		w.problemf("%s.JSONSchema returns an invalid schema; correct it: %w", t, err)
		return new(schema.Schema)
	}
	return s
}

func provided(t reflect.Type) []byte {
	if !has(t, schemaProvider) {
		return nil
	}
	v := reflect.New(t)
	if t.Kind() != reflect.Struct {
		return v.Interface().(provider).JSONSchema()
	}
	// A method promoted from an embedded type describes only that part, unless
	// that part's encoding is promoted with it.
	var promoted []byte
	for f, value := range v.Elem().Fields() {
		if !f.Anonymous {
			continue
		}
		if f.Type.Kind() == reflect.Interface && f.Type.Implements(schemaProvider) {
			return nil
		}
		if !has(indirect(f.Type), schemaProvider) {
			continue
		}
		promoted = provided(indirect(f.Type))
		isPointer := f.Type.Kind() == reflect.Pointer
		if promoted == nil || isPointer && !value.CanSet() {
			return nil
		}
		if isPointer { // a promoted method would be called on nil
			value.Set(reflect.New(f.Type.Elem()))
		}
	}
	doc := v.Interface().(provider).JSONSchema()
	if string(doc) == string(promoted) && !has(t, jsonMarshaler) && !has(t, textMarshaler) {
		return nil
	}
	return doc
}

// marshalled returns the schema of a type that encodes itself, or else nil.
func (w *Walker) marshalled(t reflect.Type, use Use) *schema.Schema {
	s := ownEncoding(t, use)
	if s == nil || use != Output || s.Types == 0 || t == reflect.TypeFor[json.Number]() {
		return s
	}
	if t.Implements(jsonMarshaler) || t.Implements(textMarshaler) {
		return s
	}
	// encoding/json calls a pointer's method only on an addressable value, and
	// the type does not say whether the handler's will be.
	plain := new(schema.Schema)
	either := &schema.Schema{AnyOf: []*schema.Schema{s, plain}}
	w.done[visit{t, use, w.reading}] = either
	w.fill(plain, t, use)
	return either
}

// ownEncoding returns the schema of what the methods of an addressable t make
// or take, or nil if it has none.
func ownEncoding(t reflect.Type, use Use) *schema.Schema {
	if s := known[t]; s != nil {
		return s
	}
	var asJSON, asText bool
	switch use {
	case Input:
		asJSON, asText = has(t, jsonUnmarshaler), has(t, textUnmarshaler)
	case Output:
		asJSON, asText = has(t, jsonMarshaler), has(t, textMarshaler)
	case Text:
		asText = has(t, textUnmarshaler) || has(t, textMarshaler)
		asJSON = !asText && t == reflect.TypeFor[json.RawMessage]()
	}
	switch {
	case asJSON:
		return new(schema.Schema)
	case asText && t.Name() == "UUID":
		return &schema.Schema{Types: schema.String, Format: "uuid"}
	case asText:
		return &schema.Schema{Types: schema.String}
	}
	return nil
}

// pointee returns the schema of what a pointer of type t points to.
func (w *Walker) pointee(t reflect.Type, use Use) *schema.Schema {
	if s := w.registered[t]; s != nil {
		return s
	}
	if s := w.declared(t.Elem()); s != nil {
		return s
	}
	if s := ownEncoding(t.Elem(), use); s != nil {
		return s
	}
	return w.Of(t.Elem(), use)
}

func indirect(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer {
		return t.Elem()
	}
	return t
}
