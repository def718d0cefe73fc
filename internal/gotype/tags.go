package gotype

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/portico/portico/internal/schema"
)

const numeric = schema.Integer | schema.Number

// A keyword is a tag that sets part of a schema.
type keyword struct {
	key string
	// on is the types that it applies to, or 0 for all.
	on schema.Types
	// items says that on a list it applies to each item.
	items bool
	set   func(s *schema.Schema, value string) error
}

var keywords = []keyword{
	{"description", 0, false, setDescription},
	{"doc", 0, false, setDescription},
	{"deprecated", 0, false, flag(func(s *schema.Schema) *bool { return &s.Deprecated })},
	{"readOnly", 0, false, flag(func(s *schema.Schema) *bool { return &s.ReadOnly })},
	{"writeOnly", 0, false, flag(func(s *schema.Schema) *bool { return &s.WriteOnly })},
	{"enum", 0, true, setEnum},
	{"enums", 0, true, setEnum}, // as swaggo spells it
	{"format", schema.String | numeric, true, func(s *schema.Schema, v string) error { s.Format = v; return nil }},
	{"pattern", schema.String, true, setPattern},
	{"minLength", schema.String, true, count(func(s *schema.Schema) **int { return &s.MinLength })},
	{"maxLength", schema.String, true, count(func(s *schema.Schema) **int { return &s.MaxLength })},
	{"minimum", numeric, true, bound(func(s *schema.Schema) *json.Number { return &s.Minimum })},
	{"maximum", numeric, true, bound(func(s *schema.Schema) *json.Number { return &s.Maximum })},
	{"exclusiveMinimum", numeric, true, bound(func(s *schema.Schema) *json.Number { return &s.ExclusiveMinimum })},
	{"exclusiveMaximum", numeric, true, bound(func(s *schema.Schema) *json.Number { return &s.ExclusiveMaximum })},
	{"multipleOf", numeric, true, bound(func(s *schema.Schema) *json.Number { return &s.MultipleOf })},
	{"minItems", schema.Array, false, count(func(s *schema.Schema) **int { return &s.MinItems })},
	{"maxItems", schema.Array, false, count(func(s *schema.Schema) **int { return &s.MaxItems })},
	{"uniqueItems", schema.Array, false, flag(func(s *schema.Schema) *bool { return &s.UniqueItems })},
	{"minProperties", schema.Object, false, count(func(s *schema.Schema) **int { return &s.MinProperties })},
	{"maxProperties", schema.Object, false, count(func(s *schema.Schema) **int { return &s.MaxProperties })},
	{"default", 0, false, setDefault},
}

// tagged returns s as a field's tags change it.
func (w *Walker) tagged(s *schema.Schema, tag reflect.StructTag, use Use) *schema.Schema {
	if err := checkKeys(tag); err != nil {
		w.problemf("%w", err)
	}
	changed := false
	for _, k := range keywords {
		value, ok := tag.Lookup(k.key)
		if !ok {
			continue
		}
		next, err := k.apply(s, value)
		if err != nil {
			w.problemf("tag %s:%q: %w", k.key, value, err)
			continue
		}
		s, changed = next, true
	}
	if changed {
		if err := checkSatisfiable(s); err != nil {
			w.problemf("%w", err)
		}
	}
	if _, ok := tag.Lookup("nullable"); ok {
		switch {
		case w.flag(tag, "nullable", false):
			s = withNull(s, true)
		case use != Output: // a tag cannot stop encoding/json from writing null
			s = withoutNull(s)
		}
	}
	return s
}

// Retag returns, for each name, a function that changes a schema as that name's struct tag says. Problems are left
// in w.
func (w *Walker) Retag(tags map[string]string) map[string]func(*schema.Schema) *schema.Schema {
	changes := map[string]func(*schema.Schema) *schema.Schema{}
	for name, tag := range tags {
		changes[name] = func(s *schema.Schema) *schema.Schema {
			outer := w.where
			w.where = name + " in Tags"
			defer func() { w.where = outer }()
			for _, pair := range anyTagPair.FindAllStringSubmatch(tag, -1) {
				isKeyword := slices.ContainsFunc(keywords, func(k keyword) bool { return k.key == pair[1] })
				if !isKeyword && pair[1] != "nullable" {
					w.problemf("tag %s does not describe a value; remove it, or use Require, Hide or Rename", pair[1])
				}
			}
			return w.tagged(s, reflect.StructTag(tag), Input)
		}
	}
	return changes
}

func (k keyword) apply(s *schema.Schema, value string) (*schema.Schema, error) {
	c := *s
	var err error
	switch {
	case k.items && s.Types&schema.Array != 0 && s.Items != nil && s.Items.Items != s.Items:
		c.Items, err = k.apply(s.Items, value)
	case k.on != 0 && s.Types&k.on == 0 && len(s.AnyOf)+len(s.AllOf) == 0:
		err = fmt.Errorf("it applies to %s, and the field is %s; remove it", describe(k.on), describe(s.Types))
	default:
		err = k.set(&c, value)
	}
	return &c, err
}

func (w *Walker) flag(tag reflect.StructTag, key string, otherwise bool) bool {
	value, err := Flag(tag, key, otherwise)
	if err != nil {
		w.problemf("%w", err)
	}
	return value
}

var errFlag = errors.New(`write "true" or "false"`)

// Flag returns the value of a tag that is true or false.
func Flag(tag reflect.StructTag, key string, otherwise bool) (bool, error) {
	value, ok := tag.Lookup(key)
	if !ok {
		return otherwise, nil
	}
	on, err := strconv.ParseBool(value)
	if err != nil {
		return otherwise, fmt.Errorf("tag %s:%q: %w", key, value, errFlag)
	}
	return on, nil
}

func flag(at func(*schema.Schema) *bool) func(*schema.Schema, string) error {
	return func(s *schema.Schema, value string) (err error) {
		*at(s), err = strconv.ParseBool(value)
		if err != nil {
			return errFlag
		}
		return nil
	}
}

func count(at func(*schema.Schema) **int) func(*schema.Schema, string) error {
	return func(s *schema.Schema, value string) error {
		n, err := strconv.Atoi(value)
		if err != nil || n < 0 {
			return errors.New("write a whole number, 0 or more")
		}
		*at(s) = &n
		return nil
	}
}

func bound(at func(*schema.Schema) *json.Number) func(*schema.Schema, string) error {
	return func(s *schema.Schema, value string) error {
		n, err := Literal(&schema.Schema{Types: schema.Number}, strings.TrimSpace(value))
		*at(s) = json.Number(n)
		return err
	}
}

func setDescription(s *schema.Schema, value string) error {
	s.Description = value
	return nil
}

func setPattern(s *schema.Schema, value string) error {
	s.Pattern = value
	_, err := regexp.Compile(value)
	return err
}
