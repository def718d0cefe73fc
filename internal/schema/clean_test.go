package schema_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/portico/portico/internal/schema"
)

func parse(t testing.TB, doc string) *schema.Schema {
	t.Helper()
	s, err := schema.Parse([]byte(doc))
	if err != nil {
		t.Fatalf("%s: %v", doc, err)
	}
	return s
}

// arguments returns a root whose one argument, "a", is s.
func arguments(s *schema.Schema) *schema.Schema {
	return &schema.Schema{Types: schema.Object, Closed: true, Properties: []schema.Property{{Name: "a", Schema: s}}}
}

func text(s *schema.Schema) string { return string(s.AppendJSON(nil)) }

func TestInput(t *testing.T) {
	for name, c := range map[string][2]string{
		"allOf at every depth": {
			`{"allOf":[{"type":"object","properties":{"x":{"type":"number","minimum":1}}},{"required":["x"],"properties":{"x":{"type":"integer","minimum":3},"y":{"allOf":[{"type":"string"}],"description":"Y."}}}]}`,
			`{"type":"object","properties":{"x":{"type":"integer","minimum":3},"y":{"type":"string","description":"Y."}},"required":["x"]}`},
		"nullable enum":       {`{"type":"string","enum":["a"],"nullable":true}`, `{"type":["string","null"],"enum":["a",null]}`},
		"nullable allOf":      {`{"nullable":true,"description":"D.","allOf":[{"type":"string","enum":["a"]}]}`, `{"type":["string","null"],"description":"D.","enum":["a",null]}`},
		"choice of null":      {`{"oneOf":[{"type":"null"},{"type":"integer"}]}`, `{"type":["integer","null"]}`},
		"boolean bounds":      {`{"minimum":1,"exclusiveMinimum":true,"maximum":9,"exclusiveMaximum":false}`, `{"maximum":9,"exclusiveMinimum":1}`},
		"array without items": {`{"type":"array"}`, `{"type":"array","items":{}}`},
		"boolean schemas":     {`{"properties":{"t":true,"f":false},"items":true}`, `{"items":{},"properties":{"t":{}}}`},
		"lookahead":           {`{"type":"string","pattern":"^(?!x)"}`, `{"type":"string"}`},
		"const":               {`{"const":"x"}`, `{"type":"string","enum":["x"]}`},
		"run of numbers":      {`{"enum":[2,1,3]}`, `{"type":"integer","description":"One of: 2, 1, 3.","minimum":1,"maximum":3}`},
		"numbers with a gap": {`{"type":"integer","enum":[1,9007199254740993]}`,
			`{"type":"integer","description":"One of: 1, 9007199254740993.","anyOf":[{"type":"integer","minimum":1,"maximum":1},{"type":"integer","minimum":9007199254740993,"maximum":9007199254740993}]}`},
		"readOnly": {`{"type":"object","properties":{"id":{"readOnly":true},"n":{"writeOnly":true}},"required":["id","n"],"additionalProperties":false}`,
			`{"type":"object","properties":{"n":{}},"required":["n"]}`},
		"cycle": {`{"type":"object","properties":{"next":{"$ref":"#","description":"Next."},"all":{"type":"array","items":{"$ref":"#"}}}}`,
			`{"type":"object","properties":{"next":{"type":"object","description":"Next."},"all":{"type":"array","items":{"type":"object"}}}}`},
		"cycle with a required member": {`{"type":"object","required":["id"],"properties":{"id":{"type":"string"},"next":{"$ref":"#"}}}`,
			`{"type":"object","properties":{"id":{"type":"string"},"next":{"type":"object","properties":{"id":{"type":"string"}},"required":["id"],"additionalProperties":{}}},"required":["id"]}`},
		"choice of types":    {`{"oneOf":[{"type":"string"},{"type":"integer","description":"A number."}]}`, `{"type":["string","integer"],"description":"A number."}`},
		"anchor":             {`{"$ref":"#n","$defs":{"x":{"$anchor":"n","type":"boolean"}}}`, `{"type":"boolean"}`},
		"header annotation":  {`{"type":"string","x-mcp-header":"X"}`, `{"type":"string"}`},
		"default of no type": {`{"type":"integer","default":"many"}`, `{"type":"integer"}`},
	} {
		if got := text(schema.NewCleaner().Input(arguments(parse(t, c[0])), 0).Property("a")); got != c[1] {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c[1])
		}
	}
	if got := text(schema.NewCleaner().Input(&schema.Schema{Closed: true}, 0)); got != `{"type":"object","properties":{},"additionalProperties":false}` {
		t.Errorf("no arguments: %s", got)
	}
}

func TestOutput(t *testing.T) {
	s := parse(t, `{"type":"object","required":["n"],"additionalProperties":false,"properties":{
		"n":{"type":"string","enum":["a"],"format":"uuid","description":"N."},"secret":{"writeOnly":true},
		"v":{"oneOf":[{"type":"string"},{"type":"integer","maximum":3}]}}}`)
	want := `{"type":"object","properties":{"n":{"type":["string","null"],"description":"N."},"v":{"type":["string","integer","null"]}}}`
	if got := text(schema.NewCleaner().Output(s, 0)); got != want {
		t.Errorf(" got %s\nwant %s", got, want)
	}
}

// dense returns n types, each of which holds all of them.
func dense(n int) []*schema.Schema {
	types := make([]*schema.Schema, n)
	for i := range types {
		types[i] = &schema.Schema{Types: schema.Object, Description: fmt.Sprintf("Type %d.", i)}
	}
	for _, s := range types {
		s.Properties = []schema.Property{{Name: "id", Schema: &schema.Schema{Types: schema.Integer}}}
		for j, other := range types {
			s.Properties = append(s.Properties, schema.Property{Name: fmt.Sprint("to", j), Schema: other})
		}
	}
	return types
}

func TestBudget(t *testing.T) {
	for _, n := range []int{5, 40, 1500} {
		types, c := dense(n), schema.NewCleaner()
		in, out := c.Input(arguments(types[0]), 500), c.Output(types[0], 500)
		if size := len(text(in)); size > schema.MaxInputBytes-500 || n > 5 && size < schema.MaxInputBytes*3/4 {
			t.Errorf("%d types: the input has %d bytes", n, size)
		}
		if size := len(text(out)); size > schema.MaxOutputBytes-500 || size < schema.MaxOutputBytes/2 {
			t.Errorf("%d types: the output has %d bytes", n, size)
		}
		if in.Property("a").Property("id") == nil || out.Property("id") == nil {
			t.Errorf("%d types: the top level was opened", n)
		}
		var deep any = map[string]any{"id": 1}
		for i := range 50 {
			deep = map[string]any{fmt.Sprint("to", i*7%n): deep}
		}
		if err := validator(t, in.AppendJSON(nil)).Validate(map[string]any{"a": deep}); err != nil {
			t.Errorf("%d types: %v", n, err)
		}
	}
}

func TestEveryArgumentSurvives(t *testing.T) {
	root := &schema.Schema{Closed: true}
	for i := range 300 {
		s := &schema.Schema{Types: schema.String, ReadOnly: true, Description: "Short. " + strings.Repeat("long ", 900)}
		root.Properties = append(root.Properties, schema.Property{Name: fmt.Sprint("p", i), Schema: s})
	}
	in := schema.NewCleaner().Input(root, 0)
	if len(in.Properties) != 300 || text(in.Property("p299")) != `{"type":"string","description":"Short."}` || len(text(in)) > schema.MaxInputBytes {
		t.Errorf("%d arguments in %d bytes", len(in.Properties), len(text(in)))
	}
}

// One tool's schema must not change when another tool is added.
func TestOrderDoesNotMatter(t *testing.T) {
	types, shared := dense(4), schema.NewCleaner()
	for _, s := range types {
		if a, b := text(shared.Input(arguments(s), 0)), text(schema.NewCleaner().Input(arguments(s), 0)); a != b {
			t.Errorf("after other schemas: %s\nalone: %s", a, b)
		}
	}
}

func TestParseNamesEachMistake(t *testing.T) {
	_, err := schema.Parse([]byte(`{"type":"strng","required":"a","minLength":-1,"properties":{"a/b":{"$ref":"#/nope"},"c":{"$ref":"other.json"},"d":3},"maximum":1e99999}`))
	for _, want := range []string{`#/type: "strng"`, "#/required:", "#/minLength:", "#/properties/a~1b/$ref:", "outside the schema", "#/properties/d:", "#/maximum:"} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v\nlacks %s", err, want)
		}
	}
	for _, doc := range []string{``, `{`, `3`, `{} {}`, `{"$ref":"#"}`} {
		if _, err := schema.Parse([]byte(doc)); err == nil {
			t.Errorf("%q was accepted", doc)
		}
	}
}

func TestStrict(t *testing.T) {
	v := validator(t, schema.Strict(parse(t, `{"type":"object","additionalProperties":false,"required":["n","password"],
		"properties":{"n":{"enum":[1,5]},"password":{"writeOnly":true},"next":{"$ref":"#"}}}`)))
	for doc, valid := range map[string]bool{
		`{"n":1,"next":{"n":5,"next":{"n":1}}}`: true,
		`{"n":1,"next":{"n":5,"next":{"n":2}}}`: false,
		`{"n":1,"next":{"n":5,"next":{}}}`:      false,
		`{"n":1,"next":{"n":5,"other":0}}`:      false,
		`{"n":1,"next":null}`:                   false,
	} {
		if err := v.Validate(decode(t, []byte(doc))); (err == nil) != valid {
			t.Errorf("%s: %v", doc, err)
		}
	}
}

func TestLongChainOfSubtypes(t *testing.T) {
	const links = 20_000
	var doc strings.Builder
	for i := range links {
		fmt.Fprintf(&doc, `"%d":{"allOf":[{"$ref":"#/$defs/%d"}],"additionalProperties":false,"properties":{"p%[1]d":{}}},`, i, i+1)
	}
	s := parse(t, fmt.Sprintf(`{"$ref":"#/$defs/0","$defs":{%s"%d":{"type":"object"}}}`, &doc, links))
	in := schema.NewCleaner().Input(arguments(s), 0)
	if err := validator(t, in.AppendJSON(nil)).Validate(map[string]any{"a": map[string]any{"p0": 1, "p19999": 1}}); err != nil {
		t.Error(err)
	}
}
