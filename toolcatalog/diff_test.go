package toolcatalog_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/portico/portico/internal/schema"
	"github.com/portico/portico/toolcatalog"
)

// changed returns the messages of a diff, with a ! before each breaking one.
func changed(was, is toolcatalog.ToolInfo) string {
	var lines []string
	for _, c := range toolcatalog.Diff(snapshot(was), snapshot(is)) {
		lines = append(lines, map[bool]string{true: "!"}[c.Breaking]+c.Message)
	}
	return strings.Join(lines, "; ")
}

func TestDiffTools(t *testing.T) {
	for want, edit := range map[string]func(*toolcatalog.ToolInfo){
		"":                           func(*toolcatalog.ToolInfo) {},
		"!the tool was renamed to u": func(i *toolcatalog.ToolInfo) { i.Name = "u" },
		"!the tool was removed; the tool was added": func(i *toolcatalog.ToolInfo) { *i = info("u") },
		"!the tool moved from toolset s to z":       func(i *toolcatalog.ToolInfo) { i.Toolset = "z" },
		"!the tool is no longer read-only":          func(i *toolcatalog.ToolInfo) { i.ReadOnly = false },
		"the tool is now idempotent":                func(i *toolcatalog.ToolInfo) { i.Idempotent = true },
		"!the tool now needs the permission p":      func(i *toolcatalog.ToolInfo) { i.Permissions = []string{"p"} },
		"the description changed":                   func(i *toolcatalog.ToolInfo) { i.Description = "New." },
		"the tool now runs GET /v2":                 func(i *toolcatalog.ToolInfo) { i.Path = "/v2" },
		"!the tool now runs POST /v2":               func(i *toolcatalog.ToolInfo) { i.Method, i.Path = "POST", "/v2" },
		"the result now has a schema":               func(i *toolcatalog.ToolInfo) { i.OutputSchema = []byte(`{}`) },
	} {
		is := info("t")
		edit(&is)
		if got := changed(info("t"), is); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestDiffANameThatMovesToAnotherOperation(t *testing.T) {
	was, is, heir := info("t"), info("t"), info("t")
	is.Path, heir.Name = "/other", "u"
	if got := toolcatalog.Diff(snapshot(was), snapshot(is, heir)).Breaking(); len(got) != 1 || got[0].Message != "the tool now runs GET /other" {
		t.Errorf("got %v", got)
	}
}

func TestDiffArguments(t *testing.T) {
	const (
		cat = `{"type":"object","properties":{"kind":{"enum":["cat"]},"lives":{"type":"integer"}}}`
		dog = `{"type":"object","properties":{"kind":{"enum":["dog"]}}}`
		x   = `{"type":"object","properties":{"x":{"type":"string"}}`
	)
	for _, c := range [][3]string{
		{`{"type":"integer","maximum":10}`, `{"maximum":1e1,"type":["integer"]}`, ""},
		{`{"type":"integer"}`, `{"type":"number"}`, "argument `a` changed from an integer to a number"},
		{`{"type":"number"}`, `{"type":"integer"}`, "!argument `a` changed from a number to an integer"},
		{`{"type":["string","null"]}`, `{"type":"string"}`, "!argument `a` can no longer be null"},
		{`{"type":"string"}`, `{"type":"string","enum":["x"]}`, "!argument `a` now accepts only \"x\""},
		{`{"type":"integer","maximum":9007199254740993}`, `{"type":"integer","maximum":9007199254740992}`, "!argument `a` now has a maximum of 9007199254740992, not 9007199254740993"},
		{`{"type":"string","minLength":2}`, `{"type":"string"}`, "argument `a` no longer has a minimum length"},
		{`{"type":"array","items":` + x + `}}`, `{"type":"array","items":` + x + `,"required":["x"]}}`, "!argument `a[].x` is now required"},
		{x + `,"required":["x"]}`, x + `}`, "argument `a.x` is now optional"},
		{x + `}`, `{"type":"object","properties":{"y":{"type":"string"}}}`, "!argument `a.x` was renamed to `y`"},
		{x + `,"additionalProperties":false}`, `{"type":"object","additionalProperties":false}`, "!argument `a.x` was removed"},
		{x + `}`, `{"type":"object"}`, "!argument `a.x` was removed"},
		{`{"type":"object","properties":{}}`, x + `}`, "argument `a.x` was added"},
		{`{"type":"object","properties":{}}`, x + `,"required":["x"]}`, "!argument `a.x` was added, and is required"},
		{`{"anyOf":[` + cat + `,` + dog + `]}`, `{"anyOf":[` + dog + `,` + cat + `]}`, ""},
		{cat, `{"anyOf":[` + dog + `,` + cat + `]}`, "argument `a` has a new form, an object"},
		{`{"anyOf":[{"type":"string"},` + dog + `]}`, dog, "!argument `a` can no longer be a string"},
	} {
		was, is := info("t"), info("t")
		was.InputSchema, is.InputSchema = withArgument(c[0]), withArgument(c[1])
		if got := changed(was, is); got != c[2] {
			t.Errorf("%s to %s:\n got %s\nwant %s", c[0], c[1], got, c[2])
		}
	}
}

func TestDiffResults(t *testing.T) {
	for after, want := range map[string]string{
		string(withArgument(`{"type":["integer","null"]}`)): "result field `a` changed from a number to an integer",
		string(withArgument(`{"type":"string"}`)):           "!result field `a` changed from a number to a string",
		`{"type":"object","properties":{}}`:                 "!result field `a` was removed",
		``:                                                  "!the result no longer has a schema",
	} {
		was, is := info("t"), info("t")
		was.OutputSchema, is.OutputSchema = withArgument(`{"type":"number"}`), []byte(after)
		if got := changed(was, is); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func randomSchema(r *rand.Rand, depth int) string {
	pick := func(from ...string) string { return from[r.IntN(len(from))] }
	switch kind := r.IntN(3 + 3*min(depth, 1)); kind {
	case 0:
		return `{"type":` + pick(`"integer"`, `"number"`, `["integer","null"]`) + pick("", `,"minimum":1`, `,"exclusiveMinimum":1`, `,"maximum":2`, `,"multipleOf":2`, `,"enum":[1,2]`) + `}`
	case 1:
		return `{"type":` + pick(`"string"`, `["string","null"]`, `["string","integer"]`) + pick("", `,"maxLength":1`, `,"minLength":1`, `,"enum":["a"]`, `,"enum":["a","bb"]`, `,"pattern":"a"`) + `}`
	case 2:
		return pick(`{}`, `{"type":"boolean"}`, `{"type":"object"}`, `{"enum":["a",1]}`)
	case 3:
		return `{"type":"array","items":` + randomSchema(r, depth-1) + pick("", `,"minItems":1`, `,"uniqueItems":true`) + `}`
	case 4:
		return fmt.Sprintf(`{"type":"object","properties":{%q:%s},"additionalProperties":%s%s}`, pick("x", "x", "y"), randomSchema(r, depth-1), pick("false", `{"type":"string"}`), pick("", `,"minProperties":1`))
	}
	return `{"anyOf":[` + randomSchema(r, depth-1) + `,` + randomSchema(r, depth-1) + `]}`
}

// No breaking change must mean parity, as a validator sees it.
func TestCompatibleMeansThatOldInputStaysValid(t *testing.T) {
	scalars := []string{`null`, `true`, `0`, `1`, `1.5`, `2`, `3`, `""`, `"a"`, `"bb"`, `[]`, `{}`}
	var values []string
	for _, v := range scalars {
		values = append(values, v, `[`+v+`,`+v+`]`, `{"x":`+v+`}`, `{"y":`+v+`}`)
	}
	r := rand.New(rand.NewPCG(5, 6))
	docs, valid := make([]string, 100), make([][]bool, 100)
	for i := range docs {
		docs[i] = randomSchema(r, 2)
		s, err := schema.Parse([]byte(docs[i]))
		if err != nil {
			t.Fatal(err)
		}
		for _, v := range values {
			valid[i] = append(valid[i], schema.Validate(s, []byte(v)) == nil)
		}
	}
	compatible := 0
	for i := range docs {
		for j := range docs {
			was, is := info("t"), info("t")
			was.InputSchema, is.InputSchema = withArgument(docs[i]), withArgument(docs[j])
			if strings.HasPrefix(changed(was, is), "!") {
				continue
			}
			compatible++
			for k, v := range values {
				if valid[i][k] && !valid[j][k] {
					t.Fatalf("%s to %s is called compatible, but refuses %s", docs[i], docs[j], v)
				}
			}
		}
	}
	if compatible < 500 {
		t.Errorf("only %d pairs were compatible", compatible)
	}
}
