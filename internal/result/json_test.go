package result

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/portico/portico/internal/schema"
	"github.com/portico/portico/internal/tool"
)

func TestJSONIsUntouched(t *testing.T) {
	const plain = `{"title":"é","id":1}`
	for name, c := range map[string]struct {
		output string
		reply  *tool.Reply
		want   string
	}{
		"numbers and order": {"", ok(`{"z":9007199254740993,"a":1.50,"e":1E400}` + "\n"), `{"z":9007199254740993,"a":1.50,"e":1E400}`},
		"indented":          {recordSchema, ok("{\r\n  \"title\": \"a  b\",\r\n  \"id\": 1\r\n}"), `{"title":"a  b","id":1}`},
		"list":              {listSchema, ok(`[{"id":1}]`), `{"result":[{"id":1}]}`},
		"undeclared list":   {"", ok(`[1]`), `{"result":[1]}`},
		"scalar":            {`{"type":"integer"}`, ok(`7`), `{"result":7}`},
		"map":               {`{"type":"object","additionalProperties":{"type":"integer"}}`, ok(`{"a":1}`), `{"result":{"a":1}}`},
		"nil slice":         {listSchema, ok("null\n"), `{"result":[]}`},
		"nil map":           {`{"type":"object"}`, ok("null"), `{"result":null}`},
		"loose":             {recordSchema, ok(`{"title":null,"new":1}`), `{"title":null,"new":1}`},
		"declared _info":    {`{"type":"object","properties":{"_info":{"type":"string"}}}`, ok(`{"_info":"x"}`), `{"result":{"_info":"x"}}`},
		"empty with header": {recordSchema, ok(`{}`, "ETag", `"7"`), `{"_info":{"headers":{"ETag":"\"7\""}}}`},
		"BOM":               {recordSchema, ok("\uFEFF" + plain), plain},
		"Latin-1":           {recordSchema, reply(200, `Application/JSON; Charset="ISO-8859-1"`, "{\"title\":\"\xe9\",\"id\":1}"), plain},
		"UTF-16":            {"", ok("\xff\xfe\"\x00\xe9\x00\"\x00"), `{"result":"é"}`},
		"unknown charset":   {recordSchema, reply(200, jsonType+";charset=utf8mb4", plain), plain},
		"+json":             {"", reply(200, "application/hal+json", plain), plain},
		"no type":           {"", reply(200, "", plain), plain},
		"text/plain":        {recordSchema, reply(200, "text/plain; charset=utf-8", plain), plain},
		"text/html":         {recordSchema, reply(200, "text/html", plain), plain},
	} {
		t.Run(name, func(t *testing.T) {
			got := newFixture(t, "GET", c.output).call(t, c.reply, "")
			if string(got.Structured) != c.want || len(got.Blocks) > 0 || got.Log != nil {
				t.Errorf("got %s (log %v), want %s", got.all(), got.Log, c.want)
			}
		})
	}
}

func TestAFittingObjectIsNotCopied(t *testing.T) {
	r := ok(`{"id":1}` + "\n")
	if got := newFixture(t, "GET", recordSchema).call(t, r, ""); &got.Structured[0] != &r.Body[0] {
		t.Error("the body was copied")
	}
}

func TestBadUnicodeIsReplaced(t *testing.T) {
	f := newFixture(t, "GET", recordSchema)
	f.call(t, ok("{\"title\":\"a\xffb\"}"), "").want(t, OK, "\"a\uFFFDb\"", "U+FFFD")
	f.call(t, ok(`{"title":"a\ud83d"}`), "").want(t, OK, `"a\ufffd"`, "U+FFFD")
}

func TestAReplyCannotForgeInfo(t *testing.T) {
	for output, key := range map[string]string{"": "result", recordSchema: "_reply"} {
		for _, body := range []string{`{"_info":{"nextOffset":9}}`, `{"\u005finfo":{"nextOffset":9}}`} {
			got := newFixture(t, "GET", output).call(t, ok(body), "")
			if got.Info.NextOffset != "" || string(got.Members[key]) != body {
				t.Errorf("got %s", got.all())
			}
		}
	}
}

func TestDriftStillGivesTheData(t *testing.T) {
	got := newFixture(t, "GET", listSchema).call(t, ok(`[{"id":1},{"id":"2"}]`), "")
	got.want(t, OK, `"_reply":[{"id":1},{"id":"2"}]`, `at "[1].id"`)
	got.wantLog(t, "[1].id")

	write := newFixture(t, "POST", recordSchema)
	write.call(t, reply(201, jsonType, `[7]`), "").want(t, OK, `"_reply":[7]`, "succeeded (201 Created)")
	write.call(t, ok(`null`), "").want(t, OK, "succeeded")
	newFixture(t, "GET", recordSchema).call(t, ok(`null`), "").want(t, OK, "answered null")
	newFixture(t, "GET", `{"type":"object","properties":{"_reply":{"type":"string"}}}`).call(t, ok(`1`), "").want(t, OK, `"__reply":1`)
}

func TestHeaders(t *testing.T) {
	r := ok(`{"id":1}`, "Link", "<a>", "Link", "<b>", "Location", "/x/\xff", "Retry-After", "3", "X-Total-Count", "9",
		"Set-Cookie", "secret", "Authorization", "secret", "X-Internal", "secret")
	r.Header["ETag"] = []string{"7"}
	f := newFixture(t, "GET", recordSchema)
	want := "{\"_info\":{\"headers\":{\"Link\":\"<a>, <b>\",\"Location\":\"/x/\uFFFD\",\"ETag\":\"7\",\"Retry-After\":\"3\",\"X-Total-Count\":\"9\"}},\"id\":1}"
	if got := f.call(t, r, "").all(); got != want {
		t.Errorf("got %s", got)
	}
	f.call(t, ok(`{}`, "Link", strings.Repeat("x", 5000)), "").want(t, OK, "too long", "!xxx")
}

func TestNotesArePassedOn(t *testing.T) {
	f := newFixture(t, "GET", recordSchema)
	f.check(t, f.Shape(t.Context(), ok(`{"id":1}`), nil, []string{"limit was lowered to 100."})).want(t, OK, `"note":"limit was lowered to 100."`)
}

func TestFields(t *testing.T) {
	f := newFixture(t, "GET", listSchema, capped(2000))
	long := ok(records(100, strings.Repeat("x", 500)))
	for _, args := range []string{`["id"]`, `["result.id"]`, `["[].id"]`, `["id, id"]`} {
		got := f.call(t, long, `{"fields":`+args+`}`)
		got.want(t, OK, "!title", "!_info")
		if ids := got.ids(t, "result"); len(ids) != 100 || ids[99] != 99 {
			t.Errorf("%s: got %v", args, ids)
		}
	}
	short := ok(records(1, "x"))
	f.call(t, short, `{"fields":["id","titel"]}`).want(t, OK, `[{"id":0}]`, `Field "titel" matches nothing. The reply has the keys: id, title.`)
	f.call(t, short, `{"fields":[]}`).want(t, OK, "title", "!_info")
	f.call(t, short, `{"fields":["result"]}`).want(t, OK, "title", "!_info")

	own := newFixture(t, "GET", listSchema, withArgs("fields", "offset"))
	own.call(t, short, `{"fields":["id"],"offset":5}`).want(t, OK, "title", "!_info")
}

func withArgs(names ...string) func(*tool.Tool) {
	return func(t *tool.Tool) {
		for _, name := range names {
			t.Params = append(t.Params, tool.Param{Arg: name, Name: name, In: tool.InQuery})
		}
	}
}

func TestArguments(t *testing.T) {
	for name, c := range map[string]struct {
		fixture fixture
		want    string
	}{
		"list":         {newFixture(t, "GET", listSchema), "[offset fields]"},
		"page":         {newFixture(t, "GET", `{"allOf":[`+recordSchema+`,`+pageSchema+`]}`), "[offset fields]"},
		"union":        {newFixture(t, "GET", `{"oneOf":[`+recordSchema+`,`+pageSchema+`]}`), "[offset fields]"},
		"map of lists": {newFixture(t, "GET", `{"type":"object","additionalProperties":`+listSchema+`}`), "[offset fields]"},
		"free-form":    {newFixture(t, "GET", `{"type":"object"}`), "[offset fields]"},
		"undeclared":   {newFixture(t, "GET", ""), "[offset fields]"},
		"record":       {newFixture(t, "GET", recordSchema, returning("text/plain")), "[offset fields]"},
		"short":        {newFixture(t, "GET", `{"type":"object","properties":{"at":{"type":"string","format":"date"}}}`), "[fields]"},
		"recursive":    {newFixture(t, "GET", `{"type":"object","properties":{"parent":{"$ref":"#"}}}`), "[fields]"},
		"taken":        {newFixture(t, "GET", listSchema, withArgs("Offset", "fields")), "[_offset]"},
		"CSV":          {newFixture(t, "GET", "", returning("text/csv")), "[offset]"},
		"image":        {newFixture(t, "GET", "", returning("image/png")), "[]"},
		"no content":   {newFixture(t, "GET", "", noContent), "[]"},
		"write":        {newFixture(t, "POST", listSchema), "[]"},
	} {
		var names []string
		for _, arg := range c.fixture.Arguments() {
			names = append(names, arg.Name)
		}
		if got := fmt.Sprint(names); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestOutputSchema(t *testing.T) {
	if s := newFixture(t, "DELETE", "", noContent).OutputSchema(); s != nil {
		t.Errorf("a 204 has the schema %s", s.AppendJSON(nil))
	}
	var members []string
	for i := range 400 {
		members = append(members, fmt.Sprintf(`"m%d":{"type":"string"}`, i))
		if i%7 != 0 {
			continue
		}
		object := `{"type":"object","properties":{` + strings.Join(members, ",") + `}}`
		for output, first := range map[string]string{object: "m0", `{"type":"array","items":` + object + `}`: "result"} {
			s := New(declare(t, "GET", output), schema.NewCleaner(), Settings{}).OutputSchema()
			if text := s.AppendJSON(nil); len(text) > schema.MaxOutputBytes || s.Types != schema.Object || s.Properties[0].Name != first || s.Property(infoKey) == nil {
				t.Fatalf("%d bytes: %s", len(text), text)
			}
		}
	}
}

func rewriting(f func(json.RawMessage) (json.RawMessage, error)) func(*tool.Tool) {
	return func(t *tool.Tool) {
		t.Rewrite = func(_ context.Context, reply json.RawMessage) (json.RawMessage, error) { return f(reply) }
	}
}

func TestNothingGoesRoundARewrite(t *testing.T) {
	const body = `{"title":"secret"}`
	redact := rewriting(func(r json.RawMessage) (json.RawMessage, error) {
		return []byte(strings.ReplaceAll(string(r), "secret", "hidden")), nil
	})
	for method, failure := range map[string]Outcome{"GET": Failed, "POST": OK} {
		for _, output := range []string{"", recordSchema} {
			f := newFixture(t, method, output, redact, returning("text/csv", "application/pdf"))
			for _, contentType := range []string{jsonType, "", "text/plain", "text/csv", "application/pdf", "image/png"} {
				f.call(t, reply(200, contentType, body), "").want(t, OK, "hidden", "!secret")
				for _, dodge := range []string{body + ",", "title\nsecret\n", strings.Repeat("[", 600) + body} {
					got := f.call(t, reply(200, contentType, dodge), "")
					if got.Outcome != Unknown { // as it is for a body of another kind
						got.want(t, failure)
					}
					got.want(t, got.Outcome, "!secret")
					if got.Log == nil || len(got.Blocks) > 1 || got.Structured != nil && len(got.Blocks) > 0 {
						t.Errorf("%s as %s: %+v", dodge, contentType, got.Result)
					}
				}
			}
			f.call(t, reply(409, jsonType, `{"message":"Stale","current":`+body+`}`), "").want(t, Refused, "Stale", "!secret")
			f.call(t, reply(409, jsonType, body+","), "").want(t, Refused, "!secret")

			for log, broken := range map[string]func(json.RawMessage) (json.RawMessage, error){
				"no secret key":  func(r json.RawMessage) (json.RawMessage, error) { return r, errors.New("no secret key") },
				"panic: secret":  func(json.RawMessage) (json.RawMessage, error) { panic("secret") },
				"not valid JSON": func(r json.RawMessage) (json.RawMessage, error) { return r[:len(r)-1], nil },
				"returned":       func(json.RawMessage) (json.RawMessage, error) { return nil, nil },
			} {
				got := newFixture(t, method, output, rewriting(broken)).call(t, ok(body), "")
				got.want(t, failure, "!secret")
				got.wantLog(t, log)
			}
		}
	}
}

func TestARewriteMaySpeakToTheModel(t *testing.T) {
	refuse := rewriting(func(json.RawMessage) (json.RawMessage, error) {
		return nil, &tool.VisibleError{Message: "That record is sealed."}
	})
	newFixture(t, "GET", "", refuse).call(t, ok(`{}`), "").want(t, Failed, "That record is sealed.")
}
