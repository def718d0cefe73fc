package schema_test

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/portico/portico/internal/schema"
)

func decode(t testing.TB, doc []byte) any {
	t.Helper()
	v, err := jsonschema.UnmarshalJSON(bytes.NewReader(doc))
	if err != nil {
		t.Fatalf("%s: %v", doc, err)
	}
	return v
}

// validator also checks doc against the 2020-12 meta-schema.
func validator(t testing.TB, doc []byte) *jsonschema.Schema {
	t.Helper()
	c := jsonschema.NewCompiler()
	if err := c.AddResource("urn:test", decode(t, doc)); err != nil {
		t.Fatal(err)
	}
	v, err := c.Compile("urn:test")
	if err != nil {
		t.Fatalf("%s: %v", doc, err)
	}
	return v
}

type object = map[string]any

// generator draws from so few names and values that schemas and values often meet.
type generator struct{ *rand.Rand }

func (g generator) pick(from ...any) any { return from[g.IntN(len(from))] }

func (g generator) value(depth int) any {
	switch kind := g.IntN(5); {
	case kind == 0 && depth > 0:
		list := []any{}
		for range g.IntN(3) {
			list = append(list, g.value(depth-1))
		}
		return list
	case kind <= 2 && depth > 0:
		members := object{}
		for range g.IntN(3) {
			members[g.pick("x", "y", "z").(string)] = g.value(depth - 1)
		}
		return members
	default:
		return g.pick(nil, true, 0, 1, 2, 5, 1.5, "", "x", "yy")
	}
}

// schema refers to the root only below a member, as a validator needs.
func (g generator) schema(depth int, below bool) any {
	s := object{}
	for range g.IntN(4) {
		keyword := g.pick("type", "type", "enum", "const", "minimum", "exclusiveMaximum", "maxLength", "required", "readOnly", "writeOnly", "description").(string)
		if depth > 0 && g.IntN(3) > 0 {
			keyword = g.pick("properties", "properties", "items", "prefixItems", "additionalProperties", "patternProperties", "allOf", "anyOf", "oneOf", "$ref").(string)
		}
		switch keyword {
		case "type":
			s[keyword] = g.pick("object", "object", "array", "string", "integer", "number", "null", []string{"object", "null"}, []string{"string", "integer"})
		case "enum":
			s[keyword] = []any{g.value(0), g.value(0), g.value(1)}
		case "const":
			s[keyword] = g.value(0)
		case "minimum", "exclusiveMaximum", "maxLength":
			s[keyword] = g.IntN(3)
		case "required":
			s[keyword] = []any{g.pick("x", "y")}
		case "readOnly", "writeOnly":
			s[keyword] = true
		case "description":
			s[keyword] = "Text."
		case "properties", "patternProperties":
			s[keyword] = object{"x": g.schema(depth-1, true), g.pick("y", "z").(string): g.pick(false, g.schema(depth-1, true), g.schema(depth-1, true))}
		case "items", "additionalProperties":
			s[keyword] = g.pick(false, g.schema(depth-1, true))
		case "prefixItems":
			s[keyword] = []any{g.schema(depth-1, true)}
		case "$ref":
			if below {
				s[keyword] = "#"
			}
		default:
			s[keyword] = []any{g.schema(depth-1, below), g.schema(depth-1, below)}
		}
	}
	return s
}

// dropMembers returns v as the fields argument might leave it.
func (g generator) dropMembers(v any) any {
	members, ok := v.(object)
	if !ok {
		return v
	}
	kept := object{}
	for _, name := range []string{"x", "y", "z"} {
		if member, ok := members[name]; ok && g.IntN(3) > 0 {
			kept[name] = g.pick(nil, g.dropMembers(member), g.dropMembers(member))
		}
	}
	return kept
}

func TestCleanUpOnlyWidens(t *testing.T) {
	g := generator{rand.New(rand.NewPCG(1, 2))}
	accepted := 0
	for range 1500 {
		doc, _ := json.Marshal(g.schema(3, false))
		source, s, c := validator(t, doc), parse(t, string(doc)), schema.NewCleaner()
		room := g.pick(150, 400, schema.MaxOutputBytes).(int)
		in, out := c.Input(arguments(s), schema.MaxInputBytes-room).AppendJSON(nil), c.Output(s, schema.MaxOutputBytes-room).AppendJSON(nil)
		if len(in) > room || len(out) > room {
			t.Fatalf("%s\npasses %d bytes as\n%s\nor\n%s", doc, room, in, out)
		}
		input, output, strict := validator(t, in), validator(t, out), validator(t, schema.Strict(s))
		for range 40 {
			v := g.value(3)
			if source.Validate(v) != nil {
				continue
			}
			accepted++
			part := g.dropMembers(v)
			for cleaned, err := range map[string]error{
				"input " + string(in):                input.Validate(object{"a": v}),
				"output " + string(out):              output.Validate(v),
				"part " + string(out):                output.Validate(part),
				"strict " + string(schema.Strict(s)): strict.Validate(v),
			} {
				if err != nil {
					t.Fatalf("%s\naccepts %#v (part %#v), but not as %s\n%v", doc, v, part, cleaned, err)
				}
			}
		}
	}
	if accepted < 10_000 {
		t.Errorf("only %d values were valid", accepted)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(`{"type":"object","properties":{"a":{"allOf":[{"$ref":"#"},{"nullable":true,"enum":[1,"x"]}]}},"required":["a"]}`)
	f.Add(`{"anyOf":[{"$ref":"#/$defs/a"},{"items":[true]}],"$defs":{"a":{"oneOf":[{"$ref":"#"}],"minimum":1,"exclusiveMinimum":true}}}`)
	f.Fuzz(func(t *testing.T, doc string) {
		s, err := schema.Parse([]byte(doc))
		if err != nil {
			return
		}
		c := schema.NewCleaner()
		in, out := c.Input(arguments(s), 0).AppendJSON(nil), c.Output(s, 0).AppendJSON(nil)
		if len(in) > schema.MaxInputBytes || len(out) > schema.MaxOutputBytes || !json.Valid(schema.Strict(s)) {
			t.Fatalf("%s\n%s", in, out)
		}
		validator(t, in)
		validator(t, out)
	})
}
