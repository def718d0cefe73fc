package gotype

import (
	"reflect"

	"github.com/portico/portico/internal/schema"
)

// Member is a struct field that stands as an argument.
type Member struct {
	Name     string
	Type     reflect.Type
	Tag      reflect.StructTag
	Required bool
	Schema   *schema.Schema
}

// object fills in s, which may be copied as soon as a member is walked.
func (w *Walker) object(s *schema.Schema, t reflect.Type, use Use) {
	s.Types, s.Closed = schema.Object, true
	var shown []field
	for _, f := range fields(t) {
		leave := w.enter(f.owner, f.StructField)
		if w.flag(f.Tag, "hidden", false) {
			s.Closed = s.Closed && use != Output // it is written all the same
			if use == Output && s.Properties == nil {
				s.Properties = []schema.Property{} // with no list of members, it would be free-form
			}
		} else {
			shown = append(shown, f)
			s.Properties = append(s.Properties, schema.Property{Name: f.name})
			if w.required(f, use) {
				s.Required = append(s.Required, f.name)
			}
		}
		leave()
	}
	for i, f := range shown {
		s.Properties[i].Schema = w.member(f, use, true)
		if use == Output {
			s.Properties[i].Schema = w.Replies.apply(t, f.name, s.Properties[i].Schema)
		}
	}
}

// Members returns the members of struct t as a function tool's arguments. A
// pointer makes one optional, but not nullable: the function could not tell null
// from absent, and a filter that is silently dropped can widen a delete.
func (w *Walker) Members(t reflect.Type) []Member {
	var members []Member
	for _, f := range fields(t) {
		leave := w.enter(f.owner, f.StructField)
		if !w.flag(f.Tag, "hidden", false) {
			members = append(members, Member{f.name, f.Type, f.Tag, w.required(f, Input), w.member(f, Input, false)})
		}
		leave()
	}
	return members
}

// Field returns a field of struct owner as an argument, which is required as its
// tag says, or else as given. It reports false if the field is hidden.
func (w *Walker) Field(owner reflect.Type, f reflect.StructField, use Use, required bool) (Member, bool) {
	defer w.enter(owner, f)()
	if w.flag(f.Tag, "hidden", false) {
		return Member{}, false
	}
	argument := field{StructField: f, owner: owner}
	for depth := 1; depth < len(f.Index); depth++ {
		embedded := owner.FieldByIndex(f.Index[:depth])
		argument.via = append(argument.via, embedded.Tag)
		argument.indirect = argument.indirect || embedded.Type.Kind() == reflect.Pointer
	}
	// Where the API has a validator, that alone says what is required.
	key := validatorKey(f)
	defer w.read(reading{onlyStated: w.reading.onlyStated || key != "", validator: key})()
	required = w.flag(f.Tag, "required", required || w.isRequired(argument))
	return Member{f.Name, f.Type, f.Tag, required, w.member(argument, use, false)}, true
}

func (w *Walker) required(f field, use Use) bool {
	required := !f.omittable && !f.indirect
	if use != Output {
		_, hasDefault := f.Tag.Lookup("default")
		required = required && !w.reading.onlyStated && !hasDefault && f.Type.Kind() != reflect.Pointer
		required = required || w.isRequired(f)
	}
	stated := w.flag(f.Tag, "required", required)
	if use == Output {
		return required && stated // a tag cannot make encoding/json write a member
	}
	return stated
}

func (w *Walker) member(f field, use Use, nullable bool) *schema.Schema {
	defer w.enter(f.owner, f.StructField)()
	if f.sealed && use == Input {
		w.problemf("encoding/json cannot set it through an embedded pointer to an unexported struct; embed the " +
			"struct by value")
	}
	rules := w.validation(f)
	if !rules.entersStructs(f.Type) {
		defer w.read(reading{onlyStated: w.reading.onlyStated})()
	}
	var s *schema.Schema
	if f.quoted {
		rules = nil // they are for the value within the quotes
		s = quoted(f.Type, use)
	}
	switch {
	case s != nil && !nullable:
		s = withoutNull(s)
	case s == nil && (!nullable || use == Output && f.omittable):
		s = w.Value(f.Type, use) // a nil pointer is left out
	case s == nil:
		s = w.Of(f.Type, use)
	}
	return w.validated(w.tagged(s, f.Tag, use), f.Type, rules)
}

// enter names f in problems until the function that it returns is called.
func (w *Walker) enter(owner reflect.Type, f reflect.StructField) (leave func()) {
	outer := w.where
	w.where = FieldName(owner, f)
	return func() { w.where = outer }
}

// FieldName names a field of struct owner in an error.
func FieldName(owner reflect.Type, f reflect.StructField) string {
	if owner.Name() == "" {
		return f.Name
	}
	return owner.Name() + "." + f.Name
}
