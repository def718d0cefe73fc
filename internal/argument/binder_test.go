package argument_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/portico/portico/internal/argument"
	"github.com/portico/portico/internal/schema"
	"github.com/portico/portico/internal/tool"
)

func parse(t testing.TB, doc string) *schema.Schema {
	t.Helper()
	s, err := schema.Parse([]byte(doc))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func cleaned(t *tool.Tool) *schema.Schema {
	return schema.NewCleaner().Input(argument.Schema(t, nil), 0)
}

func binder(read bool, params ...tool.Param) *argument.Binder {
	t := &tool.Tool{Name: "t", Params: params, Hints: tool.Hints{ReadOnly: read}}
	return argument.New(t, cleaned(t))
}

func query(t testing.TB, name, doc string) tool.Param {
	return tool.Param{Arg: name, Name: name, In: tool.InQuery, Schema: parse(t, doc)}
}

func body(t testing.TB, doc string) tool.Param {
	return tool.Param{Arg: tool.BodyArg, In: tool.InBody, Schema: parse(t, doc)}
}

const (
	refused = "refused"
	absent  = ""

	integer  = `{"type":"integer"}`
	text     = `{"type":"string"}`
	integers = `{"type":"array","items":{"type":"integer"}}`
	texts    = `{"type":"array","items":{"type":"string"}}`
	state    = `{"type":"string","enum":["open","Closed"]}`
	record   = `{"type":"object","properties":{"n":{"type":"integer"},"s":{"type":"string"}}}`
)

// one binds a single query argument, and returns its value.
func one(t *testing.T, read bool, doc, value string) string {
	values, _, err := binder(read, query(t, "v", doc)).Bind([]byte(`{"v":` + value + `}`))
	if err != nil {
		return refused
	}
	return string(values["v"])
}

var repairs = []struct{ schema, sent, want string }{
	{integer, `5.0`, `5`},
	{integer, `"5"`, `5`},
	{integer, `"5.0"`, `5`},
	{integer, `1e3`, `1000`},
	{integer, `-12.50e1`, `-125`},
	{integer, `9007199254740993`, `9007199254740993`},
	{integer, `9007199254740993.0`, `9007199254740993`},
	{integer, `1e300`, `1e300`},
	{integer, `1e999999999`, refused},
	{integer, `"1e999999999"`, refused},
	{integer, `5.5`, refused},
	{integer, `5.0000000000000000001`, refused},
	{integer, `"007"`, refused},
	{integer, `"1,000"`, refused},
	{integer, `true`, refused},
	{integer, `[5]`, refused},
	{`{"type":"number"}`, `1.50`, `1.50`},
	{`{"type":"number"}`, `"1.50"`, `1.50`},
	{`{"type":"number","maximum":9007199254740992}`, `9007199254740993`, refused},
	{`{"type":"boolean"}`, `"true"`, `true`},
	{`{"type":"boolean"}`, `"False"`, `false`},
	{`{"type":"boolean"}`, `1`, refused},
	{`{"type":"boolean"}`, `"yes"`, refused},
	{text, `9007199254740993`, `"9007199254740993"`},
	{text, `12.5`, `"12.5"`},
	{text, `5.0`, refused},
	{text, `1e3`, refused},
	{text, `true`, `"true"`},
	{text, `"[1]"`, `"[1]"`},
	{text, `"null"`, `"null"`},
	{`{"enum":["true","false"]}`, `true`, `"true"`},
	{`{}`, `"5"`, `"5"`},
	{`{"type":["string","integer"]}`, `"5"`, `"5"`},
	{`{"type":["string","object"]}`, `"{}"`, `"{}"`},
	{state, `"OPEN"`, `"open"`},
	{state, `"closed"`, `"Closed"`},
	{state, `"opened"`, refused},
	{`{"enum":["mb","MB"]}`, `"Mb"`, refused},
	{`{"enum":["mb","MB"]}`, `"MB"`, `"MB"`},
	{`{"enum":[10,25]}`, `"25"`, `25`},
	{`{"enum":[10,25]}`, `11`, refused},
	{integers, `5`, `[5]`},
	{integers, `"5"`, `[5]`},
	{integers, `"[1, \"2\"]"`, `[1,2]`},
	{integers, `"1,2"`, refused},
	{texts, `"bug"`, `["bug"]`},
	{texts, `"[wip] x"`, `["[wip] x"]`},
	{texts, `"[\"a\",\"b\"]"`, `["a","b"]`},
	{texts, `"[\"a\",\"b\""`, refused},
	{texts, `"['a','b']"`, refused},
	{`{"type":"array","items":` + record + `}`, `{"n":"1"}`, `[{"n":1}]`},
	{`{"type":"array","items":` + record + `}`, `"{\"n\":1}"`, `[{"n":1}]`},
	{`{"type":"array","items":` + record + `}`, `{}`, refused},
	{`{"type":"array","items":` + integers + `}`, `[1,2]`, refused},
	{record, `"{\"s\":7,\"n\":\"1\"}"`, `{"s":"7","n":1}`},
	{record, `"{\"n\":1,\"n\":2}"`, refused},
	{`{"additionalProperties":` + integer + `}`, `{"a":"1"}`, `{"a":1}`},
	{`{"anyOf":[` + integer + `,{"enum":["all"]}]}`, `"5"`, `5`},
	{`{"anyOf":[` + integer + `,{"enum":["all"]}]}`, `"ALL"`, `"all"`},
	{`{"anyOf":[` + integer + `,` + text + `]}`, `"5"`, `"5"`},
	{`{"anyOf":[` + integer + `,` + text + `]}`, `5.0`, `5`},
	{`{"anyOf":[` + integers + `,` + integer + `]}`, `"5"`, `5`},
	{`{"anyOf":[` + integers + `,{"type":"null"}]}`, `5`, `[5]`},
	{`{"anyOf":[` + texts + `,` + state + `]}`, `"[\"a\"]"`, refused},
	{`{"anyOf":[` + integers + `,` + texts + `]}`, `[1,"2"]`, refused},
	{`{"anyOf":[` + integers + `,{"properties":{"kind":{"const":"cat"}}}]}`, `{"kind":"dog"}`, refused},
	{`{"type":"string","pattern":"^(?!x)"}`, `"x"`, `"x"`},
}

func TestRepairs(t *testing.T) {
	for _, c := range repairs {
		for _, read := range []bool{true, false} {
			if got := one(t, read, c.schema, c.sent); got != c.want {
				t.Errorf("%s for %s: got %s, want %s", c.sent, c.schema, got, c.want)
			}
		}
	}
}

func TestBlanksAreAbsentOnlyOnARead(t *testing.T) {
	for _, c := range []struct{ schema, sent, read, write string }{
		{integer, `null`, absent, refused},
		{integer, `""`, absent, refused},
		{state, `""`, absent, refused},
		{texts, `""`, absent, refused},
		{texts, `null`, absent, refused},
		{text, `null`, absent, refused},
		{text, `""`, `""`, `""`},
		{`{"type":"string","format":"date"}`, `""`, absent, refused},
		{`{"type":["integer","null"]}`, `null`, `null`, `null`},
		{record, `{"n":null,"s":"x"}`, `{"s":"x"}`, refused},
	} {
		if read, write := one(t, true, c.schema, c.sent), one(t, false, c.schema, c.sent); read != c.read || write != c.write {
			t.Errorf("%s for %s: read %q, write %q; want %q, %q", c.sent, c.schema, read, write, c.read, c.write)
		}
	}
	required := query(t, "id", integer)
	required.Required = true
	for _, args := range []string{`{"id":null}`, `{"id":1,"other":null}`, `{"id":1,"requestBody":{"n":null}}`} {
		if _, _, err := binder(true, required, body(t, record)).Bind([]byte(args)); err == nil {
			t.Errorf("%s was accepted", args)
		}
	}
}

func TestBodyArrivesAsSent(t *testing.T) {
	b := binder(false, body(t, `{"properties":{"a":{"type":["string","null"]},"n":{"type":"integer"},"d":{"type":"integer","default":3}}}`))
	for sent, want := range map[string]string{
		`{"z":1.10, "a":null}`:                      `{"z":1.10, "a":null}`,
		`{"z":[1.10,"<é>"],"n":"2","a":null,"b":1}`: `{"z":[1.10,"<é>"],"n":2,"a":null,"b":1}`,
		`{}`: `{}`,
	} {
		values, _, err := b.Bind([]byte(`{"requestBody":` + sent + `}`))
		if got := string(values[tool.BodyArg]); err != nil || got != want {
			t.Errorf("%s: got %s, %v; want %s", sent, got, err, want)
		}
	}
}

func TestOnlyAReadsPageSizeIsClamped(t *testing.T) {
	for doc, want := range map[string]string{
		`{"type":"integer","maximum":100}`:                             "100",
		`{"type":"integer","maximum":1e2}`:                             "100",
		`{"type":"integer","exclusiveMaximum":100}`:                    "99",
		`{"anyOf":[{"type":"integer","maximum":100},{"type":"null"}]}`: "100",
		`{"enum":[10,25,50]}`:                                          "50",
	} {
		page := query(t, "limit", doc)
		page.PageSize = true
		values, notes, err := binder(true, page).Bind([]byte(`{"limit":"500"}`))
		if note := "[limit was lowered from 500 to its maximum, " + want + ".]"; err != nil || string(values["limit"]) != want || fmt.Sprint(notes) != note {
			t.Errorf("%s: %s, %q, %v", doc, values["limit"], notes, err)
		}
		if _, notes, err := binder(true, page).Bind([]byte(`{"limit":` + want + `}`)); err != nil || notes != nil {
			t.Errorf("%s at its maximum: %q, %v", doc, notes, err)
		}
		if _, _, err := binder(false, page).Bind([]byte(`{"limit":500}`)); err == nil {
			t.Errorf("%s was clamped on a write", doc)
		}
		if got := one(t, true, doc, "500"); got != refused {
			t.Errorf("%s, which is no page size, gave %s", doc, got)
		}
	}
}

func TestFixedAndExtraArguments(t *testing.T) {
	fixed := query(t, "tenant", text)
	fixed.Fixed, fixed.Required = json.RawMessage(`"acme"`), true
	source := &tool.Tool{Params: []tool.Param{fixed}, Hints: tool.Hints{ReadOnly: true}}
	b := argument.New(source, argument.Schema(source, []schema.Property{{Name: "offset", Schema: parse(t, integer)}}))
	for args, offset := range map[string]string{``: ``, `null`: ``, `{"offset":"7"}`: `7`, `"{\"offset\":7}"`: `7`} {
		values, _, err := b.Bind([]byte(args))
		if err != nil || string(values["tenant"]) != `"acme"` || string(values["offset"]) != offset {
			t.Errorf("%s: %s, %v", args, values, err)
		}
	}
	if _, _, err := b.Bind([]byte(`{"tenant":"other"}`)); err == nil {
		t.Error("a fixed argument was set")
	}
}

func TestAnInvalidSchemaIsReported(t *testing.T) {
	source := &tool.Tool{Name: "t", Params: []tool.Param{{Arg: "n", Schema: &schema.Schema{MultipleOf: "0"}}}}
	if _, _, err := argument.New(source, argument.Schema(source, nil)).Bind(nil); !strings.Contains(fmt.Sprint(err), "argument n: multipleOf") {
		t.Error(err)
	}
}

func BenchmarkBind(b *testing.B) {
	for name, args := range map[string]string{
		"record": `{"id":42}`,
		"list":   `{"state":"open","labels":["bug","ui"],"id":42}`,
		"body":   `{"id":42,"requestBody":{"n":5,"s":"A title of ordinary length"}}`,
	} {
		binder := binder(true, query(b, "id", integer), query(b, "state", state), query(b, "labels", texts), body(b, record))
		raw := []byte(args)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, _, err := binder.Bind(raw); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkBindLargeBody(b *testing.B) {
	item := `{"n":12345,"s":"A title of ordinary length, as a person would write it","state":"open","labels":["bug","ui"]}`
	raw := []byte(`{"requestBody":[` + strings.Repeat(item+",", 100_000/len(item)) + item + `]}`)
	binder := binder(false, body(b, `{"type":"array","items":{"type":"object","required":["n"],"properties":{
		"n":{"type":"integer","minimum":1},"s":{"type":"string","maxLength":200},"state":`+state+`,"labels":`+texts+`}}}`))
	b.SetBytes(int64(len(raw)))
	for b.Loop() {
		if _, _, err := binder.Bind(raw); err != nil {
			b.Fatal(err)
		}
	}
}
