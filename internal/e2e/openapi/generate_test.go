package openapi_test

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"pgregory.net/rapid"
)

// advertised is an input schema as a model reads it.
type advertised struct {
	Type, AdditionalProperties         any
	Enum                               []any
	Format, Pattern                    string
	MinLength, MinItems, MinProperties int
	MaxLength, MaxItems, MaxProperties *int
	Minimum, Maximum                   *float64
	ExclusiveMinimum, ExclusiveMaximum *float64
	MultipleOf                         float64
	Items                              *advertised
	Description                        string
	Properties                         map[string]*advertised
	Required                           []string
	AnyOf                              []*advertised
}

var formats = map[string]string{
	"date": "2024-02-29", "date-time": "2024-02-29T10:00:00Z", "time": "10:00:00Z", "email": "a@example.com", "byte": "aGk=",
	"uuid": "3f2b8c1e-5d4a-4e6f-9a7b-0c1d2e3f4a5b", "guid": "3f2b8c1e-5d4a-4e6f-9a7b-0c1d2e3f4a5b", "uri": "https://example.com/a?b=c",
}

// generator makes a value from nothing but a schema.
type generator struct {
	seed     int  // which choice, enum value and text
	optional bool // whether to fill in what is not required
}

func (g generator) value(s *advertised, name string) any {
	if s == nil {
		s = &advertised{}
	}
	if len(s.AnyOf) > 0 {
		possible := slices.DeleteFunc(slices.Clone(s.AnyOf), func(choice *advertised) bool {
			return s.AdditionalProperties == false && slices.ContainsFunc(choice.Required, func(name string) bool { return s.Properties[name] == nil })
		})
		choice := *possible[g.seed%len(possible)]
		if g.seed /= len(s.AnyOf); choice.Type == nil {
			choice.Type = s.Type
		}
		choice.Required = slices.Concat(s.Required, choice.Required)
		own := choice.Properties
		choice.Properties = map[string]*advertised{}
		maps.Copy(choice.Properties, s.Properties)
		for member, schema := range own {
			if schema.Type != nil || choice.Properties[member] == nil {
				choice.Properties[member] = schema
			}
		}
		return g.value(&choice, name)
	}
	if values := slices.DeleteFunc(slices.Clone(s.Enum), func(v any) bool { return v == nil || v == "" }); len(values) > 0 {
		return values[g.seed%len(values)]
	}
	if len(s.Enum) > 0 {
		return s.Enum[0]
	}
	kind := s.Type
	if kinds, ok := kind.([]any); ok {
		kind = kinds[0]
	}
	switch kind {
	case "object":
		return g.object(s)
	case "array":
		count := max(s.MinItems, 1)
		if s.MaxItems != nil {
			count = min(count, *s.MaxItems)
		}
		list := []any{}
		for i := range count {
			list = append(list, generator{g.seed + i, g.optional}.value(s.Items, ""))
		}
		return list
	case "integer", "number":
		return g.number(s, kind == "integer")
	case "boolean":
		return g.seed%2 == 0
	case "null":
		return nil
	default:
		return g.text(s, name)
	}
}

func (g generator) object(s *advertised) map[string]any {
	members := map[string]any{}
	for _, name := range s.Required {
		members[name] = g.value(s.Properties[name], name)
	}
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		room := s.MaxProperties == nil || len(members) < *s.MaxProperties
		// A file's type must be one that the API takes, which its schema does not list.
		if room && (g.optional || len(members) < max(s.MinProperties, 1)) && (name != "type" || s.Properties["base64"] == nil) {
			members[name] = g.value(s.Properties[name], name)
		}
	}
	return members
}

func (g generator) number(s *advertised, whole bool) float64 {
	n, step := float64(g.seed+1), 0.25
	if whole {
		step = 1
	}
	step = cmp.Or(s.MultipleOf, step)
	if s.Minimum != nil {
		n = max(n, *s.Minimum)
	}
	if s.ExclusiveMinimum != nil {
		n = max(n, *s.ExclusiveMinimum+step)
	}
	if s.MultipleOf != 0 {
		n = math.Ceil(n/step) * step
	}
	if s.Maximum != nil {
		n = min(n, *s.Maximum)
	}
	if s.ExclusiveMaximum != nil {
		n = min(n, *s.ExclusiveMaximum-step)
	}
	return n
}

func (g generator) text(s *advertised, name string) string {
	fits := func(text string) bool {
		return len(text) >= max(s.MinLength, 1) && (s.MaxLength == nil || len(text) <= *s.MaxLength)
	}
	text := cmp.Or(formats[s.Format], fmt.Sprint("a&b", g.seed))
	if name == "base64" {
		return formats["byte"]
	}
	if text += strings.Repeat("x", max(s.MinLength-len(text), 0)); s.MaxLength != nil {
		text = text[:min(len(text), *s.MaxLength)]
	}
	if s.Pattern == "" || regexp.MustCompile(s.Pattern).MatchString(text) {
		return text
	}
	matching := rapid.StringMatching(s.Pattern)
	for i := range 500 {
		if text = matching.Example(g.seed + i); fits(text) && printable.MatchString(text) {
			break
		}
	}
	return text
}

var printable = regexp.MustCompile(`^[!-~]([ -~]*[!-~])?$`)
