package gotype

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/portico/portico/internal/schema"
)

var (
	integerText = regexp.MustCompile(`^-?(0|[1-9][0-9]*)$`)
	numberText  = regexp.MustCompile(`^-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][+-]?[0-9]{1,3})?$`)
)

// Literal reads a value of schema s as it is written in a tag: a string has no
// quotes, and a list of scalars needs no brackets.
func Literal(s *schema.Schema, text string) (json.RawMessage, error) {
	var ok bool
	switch t := s.Types &^ schema.Null; {
	case t == 0, t&schema.String != 0:
		return json.Marshal(text)
	case t&schema.Number != 0:
		ok = numberText.MatchString(text)
	case t&schema.Integer != 0:
		ok = integerText.MatchString(text)
	case t&schema.Boolean != 0:
		ok = text == "true" || text == "false"
	case t&schema.Array != 0 && s.Items != nil && s.Items.Types&schema.Array == 0 && !strings.HasPrefix(text, "["):
		items, err := literals(s.Items, text)
		if err != nil {
			return nil, err
		}
		return json.Marshal(items)
	default:
		ok = json.Valid([]byte(text))
	}
	if !ok {
		return nil, fmt.Errorf("%q is not %s; correct it", text, describe(s.Types))
	}
	return json.RawMessage(text), nil
}

func literals(s *schema.Schema, list string) ([]json.RawMessage, error) {
	values := []json.RawMessage{}
	if list == "" {
		return values, nil
	}
	for text := range strings.SplitSeq(list, ",") {
		v, err := Literal(s, strings.TrimSpace(text))
		if err != nil {
			return nil, err
		}
		values = append(values, v)
	}
	return values, nil
}

func setEnum(s *schema.Schema, list string) (err error) {
	if list == "" {
		return errors.New("list the values, with commas between them")
	}
	if s.Types&(schema.Object|schema.Array) != 0 {
		return fmt.Errorf("it applies to a string, a number or a boolean, and the field is %s; remove it",
			describe(s.Types))
	}
	s.Enum, err = literals(s, list)
	if s.Types&schema.Null != 0 {
		s.Enum = append(s.Enum, null)
	}
	return err
}

func setDefault(s *schema.Schema, text string) (err error) {
	s.Default, err = Literal(s, text)
	return err
}

// Nouns words each of a set of types.
func Nouns(t schema.Types) []string {
	if t&schema.Number != 0 {
		t &^= schema.Integer
	}
	var nouns []string
	for i, noun := range []string{"an object", "a list", "a string", "an integer", "a number", "a boolean", "null"} {
		if t&(1<<i) != 0 {
			nouns = append(nouns, noun)
		}
	}
	return nouns
}

func describe(t schema.Types) string {
	if t &^= schema.Null; t == 0 {
		return "any JSON value (give its type a JSONSchema method, or call RegisterSchema)"
	}
	return strings.Join(Nouns(t), " or ")
}
