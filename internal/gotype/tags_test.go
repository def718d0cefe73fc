package gotype_test

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/portico/portico/internal/gotype"
	"github.com/portico/portico/internal/schema"
)

// withTag returns the schema of a struct whose one field, F, has v's type.
func withTag(v any, tag string, use gotype.Use) (*schema.Schema, error) {
	w := gotype.New(nil)
	s := w.Of(reflect.StructOf([]reflect.StructField{{Name: "F", Type: reflect.TypeOf(v), Tag: reflect.StructTag(tag)}}), use)
	return s, w.Err()
}

func TestTags(t *testing.T) {
	for _, c := range []struct {
		value     any
		tag, want string
		required  bool
	}{
		{"", `doc:"Text." minLength:"1" maxLength:"9" pattern:"^\\w+$"`, `{"type":"string","description":"Text.","minLength":1,"maxLength":9,"pattern":"^\\w+$"}`, true},
		{"", `enum:"open, closed" default:"open"`, `{"type":"string","enum":["open","closed"],"default":"open"}`, false},
		{new(""), `enums:"a,b"`, `{"type":["string","null"],"enum":["a","b",null]}`, false},
		{new(""), `enum:"a" nullable:"false" required:"true"`, `{"type":"string","enum":["a"]}`, true},
		{0, `enum:"1,2" nullable:"true" required:"false"`, `{"type":["integer","null"],"enum":[1,2,null]}`, false},
		{[]string{}, `enum:"a,b" default:"a,b" minItems:"1" uniqueItems:"true"`, `{"type":"array","items":{"type":"string","enum":["a","b"]},"default":["a","b"],"minItems":1,"uniqueItems":true}`, false},
		{0.0, `exclusiveMinimum:"0" maximum:"1.5" multipleOf:"0.5" json:",omitempty"`, `{"type":"number","exclusiveMinimum":0,"maximum":1.5,"multipleOf":0.5}`, false},
		{uint8(0), `maximum:"100" db:"x" form:"x" bson:"x" xml:"x" validate:"min=1" example:"3"`, `{"type":"integer","minimum":0,"maximum":100}`, true},
		{int64(0), `json:",string"`, `{"type":"string","pattern":"^-?[0-9]+$"}`, true},
		{time.Time{}, ``, `{"type":"string","format":"date-time"}`, true},
		{uuid.UUID{}, ``, `{"type":"string","format":"uuid"}`, true},
		{json.RawMessage{}, ``, `{}`, true},
		{money{}, `doc:"A price."`, `{"type":"string","description":"A price.","pattern":"^-?[0-9]+$"}`, true},
		{map[string]bool{}, `maxProperties:"2"`, `{"type":"object","additionalProperties":{"type":"boolean"},"maxProperties":2}`, true},
	} {
		s, err := withTag(c.value, c.tag, gotype.Input)
		if err != nil {
			t.Errorf("%s: %v", c.tag, err)
			continue
		}
		var got, want any
		doc := schema.Strict(s.Property("F"))
		if json.Unmarshal(doc, &got) != nil || json.Unmarshal([]byte(c.want), &want) != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%T %s:\n got %s\nwant %s", c.value, c.tag, doc, c.want)
		}
		if required := len(s.Required) == 1; required != c.required {
			t.Errorf("%T %s: required is %v", c.value, c.tag, required)
		}
	}
}

func TestWrongTags(t *testing.T) {
	for _, c := range []struct {
		value     any
		tag, want string
	}{
		{0, `minimum:"one"`, `"one" is not a number`},
		{0, `minimun:"1"`, `write minimum`},
		{0, `reqiured:"true"`, `write required`},
		{"", `maxlength:"1"`, `write maxLength`},
		{"", `emun:"a"`, `write enum`},
		{0, `required:"yes"`, `"true" or "false"`},
		{0, `minimum:1`, `malformed`},
		{0, `doc:"a",minimum:"1"`, `write minimum`},
		{"", `pattern:"\d"`, `double each backslash`},
		{"", `pattern:"("`, `missing closing )`},
		{"", `minimum:"1"`, `applies to a number, and the field is a string`},
		{0, `maxLength:"1"`, `applies to a string`},
		{0, `minItems:"1"`, `applies to a list`},
		{opaque{}, `minimum:"1"`, `RegisterSchema`},
		{base{}, `enum:"a"`, `the field is an object`},
		{0, `enum:"1,b"`, `"b" is not an integer`},
		{"", `enum:""`, `list the values`},
		{0, `minimum:"2" maximum:"1"`, `no number lies between`},
		{[]int{}, `minimum:"2" exclusiveMaximum:"2"`, `no number lies between`},
		{"", `minLength:"2" maxLength:"1"`, `above the maximum`},
		{"", `minLength:"-1"`, `whole number`},
		{0, `multipleOf:"0"`, `above 0`},
		{0, `maximum:"5" default:"6"`, `the default 6`},
		{"", `enum:"a" default:"b"`, `the default "b"`},
		{make(chan int), ``, `cannot encode chan int`},
		{map[bool]int{}, ``, `map key`},
	} {
		if _, err := withTag(c.value, c.tag, gotype.Input); err == nil || !strings.Contains(err.Error(), c.want) || !strings.HasPrefix(err.Error(), "field F: ") {
			t.Errorf("%T %s: got %v, want %q", c.value, c.tag, err, c.want)
		}
	}
}

func TestRecursionKeepsTheShape(t *testing.T) {
	for _, root := range typesOf(tree{}, &tree{}, forest{}) {
		s := gotype.New(nil).Of(root, gotype.Input)
		for range 3 {
			if s.Items != nil {
				s = s.Items
			}
			if s = s.Property("parent"); s == nil || s.Description != "The one above." {
				t.Fatalf("%v: the parent is %+v", root, s)
			}
			s = s.Property("kids")
		}
	}
}

func TestFieldThatCannotBeDecoded(t *testing.T) {
	w := gotype.New(nil)
	w.Of(reflect.TypeFor[struct{ *base }](), gotype.Input)
	if err := w.Err(); err == nil || !strings.Contains(err.Error(), "embed the struct by value") {
		t.Error(err)
	}
}

func FuzzTag(f *testing.F) {
	for _, tag := range []string{`doc:"a" minimum:"1"`, `enum:"1,2" default:"1"`, `default:"[[]]"`, `pattern:"\\d" json:"a,string"`, `x`, `maximum:"1e999"`} {
		f.Add(tag)
	}
	f.Fuzz(func(t *testing.T, tag string) {
		for _, v := range []any{0, new(""), []float64{}, nest{}, tree{}, nestMap{}} {
			s, err := withTag(v, tag, gotype.Input)
			if err != nil {
				continue
			}
			if _, err := schema.Parse(schema.Strict(s)); err != nil {
				t.Errorf("%T with the tag %s has an invalid schema: %v", v, tag, err)
			}
		}
	})
}
