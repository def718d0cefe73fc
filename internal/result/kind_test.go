package result

import (
	"encoding/json"
	"errors"
	"runtime"
	"strings"
	"testing"

	"github.com/portico/portico/internal/tool"
)

func undescribed(t *tool.Tool) { t.Output.NoContent, t.Output.Undescribed = true, true }

func lost(r *tool.Reply) *tool.Reply {
	r.Lost = "There was no room."
	return r
}

// A route tool and a function's request are held to the same table.
func TestABodyOfAnotherKindIsNoSuccess(t *testing.T) {
	const notice = "Down for maintenance"
	asJSON, asText := returning(jsonType), returning("text/plain")
	for name, c := range map[string]struct {
		declare     func(*tool.Tool)
		reply       *tool.Reply
		read, write Outcome
	}{
		"text for JSON":           {asJSON, reply(200, "text/plain", notice), Failed, Unknown},
		"untyped text for JSON":   {asJSON, reply(200, "", notice), Failed, Unknown},
		"text labelled JSON":      {asJSON, reply(200, jsonType, notice), Failed, Unknown},
		"a file for JSON":         {asJSON, reply(200, "image/png", png), Failed, Unknown},
		"text for no content":     {noContent, reply(200, "text/plain", notice), Failed, Unknown},
		"JSON for no content":     {noContent, ok(`{"message":"` + notice + `"}`), Failed, Unknown},
		"JSON for text":           {asText, ok(`{"message":"` + notice + `"}`), Failed, Unknown},
		"a page for text":         {asText, reply(200, "", "<html>"+notice), Failed, Unknown},
		"text for a file":         {returning("application/pdf"), reply(200, "", notice), Failed, Unknown},
		"{} for no content":       {noContent, ok("{}\n"), OK, OK},
		"a body on a 204":         {noContent, reply(204, "", notice), OK, OK},
		"text for any bytes":      {returning("application/octet-stream"), reply(200, "text/plain", "a"), OK, OK},
		"JSON, undescribed":       {undescribed, ok(`{"id":1}`), OK, OK},
		"a status, undescribed":   {undescribed, reply(201, "text/plain", "Created"), OK, OK},
		"lost JSON":               {asJSON, lost(ok(`{"id":1,"ti`)), Failed, OK},
		"lost untyped JSON":       {asJSON, lost(reply(201, "", `[{"id":1`)), Failed, OK},
		"lost but for its label":  {asJSON, lost(ok("")), Failed, OK},
		"lost, with no label":     {asJSON, lost(reply(200, "", "")), Failed, Unknown},
		"a lost page":             {asJSON, lost(ok("<html>" + notice)), Failed, Unknown},
		"lost text, for no reply": {noContent, lost(reply(200, "text/plain", notice)), Failed, Unknown},
	} {
		t.Run(name, func(t *testing.T) {
			for method, want := range map[string]Outcome{"GET": c.read, "POST": c.write} {
				f := newFixture(t, method, "", c.declare)
				got := f.call(t, c.reply, "")
				got.want(t, want)
				_, err := Accept(f.tool, f.tool.Output, c.reply, false)
				if (err == nil) != (want == OK) {
					t.Fatalf("%s: a function's request gave %v, and a tool %v", method, err, want)
				}
				if want != OK && strings.Contains(string(c.reply.Body), notice) {
					got.want(t, want, notice)
					f.check(t, f.FuncFailed(err)).want(t, want, notice)
				}
			}
		})
	}

	text := reply(200, "text/plain", notice)
	newFixture(t, "POST", recordSchema, returning("text/plain")).call(t, text, "").want(t, Unknown, notice)
	newFixture(t, "POST", recordSchema).call(t, reply(200, "text/plain", "503"), "").want(t, Unknown, "503")
	newFixture(t, "POST", "", undescribed).call(t, text, "").want(t, Unknown, notice)
	newFixture(t, "GET", "", undescribed).call(t, text, "").want(t, OK, notice)
	newFixture(t, "POST", recordSchema).call(t, lost(reply(409, "", "Stale")), "").want(t, Refused, "Stale")

	guarded := newFixture(t, "POST", "", rewriting(func(r json.RawMessage) (json.RawMessage, error) { return r, nil }))
	guarded.call(t, text, "").want(t, Unknown, "!"+notice)
	_, err := Accept(guarded.tool, tool.Output{NoContent: true}, text, false)
	why, _ := errors.AsType[*tool.VisibleError](err)
	guarded.Redact(why, text.Body)
	guarded.check(t, guarded.FuncFailed(err)).want(t, Unknown, "!"+notice)
}

func TestAFunctionIsToldThatTheBodyItWantsIsMissing(t *testing.T) {
	write := declare(t, "POST", recordSchema)
	for _, r := range []*tool.Reply{lost(ok(`{"id":1`)), reply(204, "", "")} {
		_, err := Accept(write, write.Output, r, true)
		if _, visible := errors.AsType[*tool.VisibleError](err); !visible || !strings.Contains(err.Error(), "do not repeat") {
			t.Errorf("got %v", err)
		}
	}
}

func TestDeclaredTextIsNotSniffed(t *testing.T) {
	f := newFixture(t, "GET", "", returning("text/plain"))
	for _, words := range []string{"BMW 320i", "ID3 tags", "GIF89a is old", "%PDF-1.7 is", "<!-- toc -->\n# A", "<b>a</b>", "42"} {
		for _, label := range []string{"", "application/octet-stream", "image/bmp"} {
			if got := f.call(t, reply(200, label, words), ""); got.all() != "\n"+words {
				t.Errorf("%q as %q: got %s", words, label, got.all())
			}
		}
	}
	newFixture(t, "GET", "").call(t, reply(200, "", "BMW 320i"), "").want(t, OK, "BMW 320i")
}

func TestTextThatCannotBeDecodedHasANote(t *testing.T) {
	f := newFixture(t, "GET", "", returning("text/plain", jsonType))
	for _, c := range [][3]string{
		{"text/plain; charset=shift_jis", "a\x81", "U+FFFD"},
		{jsonType + "; charset=shift_jis", "\"a\xff\"", "U+FFFD"},
		{"text/plain; charset=iso-2022-kr", "abc", "U+FFFD"},
		{"text/plain; charset=utf-7", "+AOk-", "is unknown"},
		{"text/plain", "\xff\xfea\x00b", "U+FFFD"},
		{"text/plain", "a\x00b\x00", "NUL"},
		{"", "BMW caf\xe9", "U+FFFD"},
	} {
		f.call(t, reply(200, c[0], c[1]), "").want(t, OK, c[2])
	}
}

// All that is allocated counts, whether or not it is in use at one time.
func TestShapingTakesLittleMemory(t *testing.T) {
	const size = 1 << 20
	list := records(size/40, "a title of some size")
	many := func(s string) string { return strings.Repeat(s, size/len(s)) }
	same := rewriting(func(r json.RawMessage) (json.RawMessage, error) { return r, nil })
	for name, c := range map[string]struct {
		reply  *tool.Reply
		args   string
		change func(*tool.Tool)
		times  float64
	}{
		"a list":                {ok(list), "", noContent, 0.6},
		"numbers":               {ok("[" + many("1,") + "1]"), "", noContent, 0.2},
		"the smallest ids":      {ok("[" + many(`{"id":1},`) + "1]"), "", noContent, 2},
		"indented":              {ok("[ " + list[1:]), "", noContent, 1.6},
		"rewritten":             {ok(list), "", same, 0.6},
		"fields, retried":       {ok(list), `{"fields":["result.id","title"]}`, noContent, 1.6},
		"one huge record":       {ok(`{"id":"` + many("x") + `"}`), "", noContent, 0.2},
		"JSON, not UTF-8":       {ok(`["` + many("a\xff") + `"]`), "", noContent, 2.4},
		"lines":                 {reply(200, "text/plain", many("\n")), "", noContent, 0.3},
		"text, not UTF-8":       {reply(200, "text/plain", many("a\xff")), "", noContent, 0.5},
		"Latin-1":               {reply(200, "text/plain;charset=latin1", many("caf\xe9\n")), "", noContent, 1.5},
		"three bytes for one":   {reply(200, "text/plain;charset=windows-1252", many("\x80")), "", noContent, 3.5},
		"indented, with fields": {ok("[ " + list[1:]), `{"fields":["id","title"]}`, noContent, 2.6},
		"every copy, at three bytes for one": {
			reply(200, jsonType+";charset=windows-1252", `[ {"a":"`+many("\x80")+`"}]`), `{"fields":["a"]}`, noContent, 9.5,
		},
		"a refusal": {reply(400, jsonType, "["+many("1,")[:size-4]+"1]"), "", noContent, 0.2},
	} {
		s := newFixture(t, "GET", "", returning("*/*"), c.change)
		var args map[string]json.RawMessage
		_ = json.Unmarshal([]byte(c.args), &args) // "" is no arguments
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		s.Shape(t.Context(), c.reply, args, nil)
		runtime.ReadMemStats(&after)
		times := float64(after.TotalAlloc-before.TotalAlloc) / float64(len(c.reply.Body))
		t.Logf("%s: %.2f", name, times)
		if times > c.times {
			t.Errorf("%s took %.2f times the body's size, over %.1f", name, times, c.times)
		}
	}
}
