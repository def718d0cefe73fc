package result

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/portico/portico/internal/schema"
	"github.com/portico/portico/internal/text"
	"github.com/portico/portico/internal/tool"
)

const (
	jsonType     = "application/json"
	recordSchema = `{"type":"object","required":["id"],"additionalProperties":false,"properties":{"id":{"type":"integer"},"title":{"type":"string"}}}`
	listSchema   = `{"type":"array","items":` + recordSchema + `}`
	pageSchema   = `{"type":"object","properties":{"items":` + listSchema + `,"others":` + listSchema + `,"next":{"type":"string"}}}`
)

// fataler is what *testing.T and *rapid.T share.
type fataler interface {
	Helper()
	Fatalf(string, ...any)
}

// fixture is a shaper whose every result is checked as a client would check it.
type fixture struct {
	*Shaper
	validator *jsonschema.Schema
}

func declare(t fataler, method, output string, changes ...func(*tool.Tool)) *tool.Tool {
	t.Helper()
	declared := &tool.Tool{Name: "t", Method: method, Hints: tool.Hints{ReadOnly: method == http.MethodGet || method == http.MethodHead}}
	if output != "" {
		s, err := schema.Parse([]byte(output))
		if err != nil {
			t.Fatalf("%v", err)
		}
		declared.Output = tool.Output{Schema: s, MediaTypes: []string{jsonType}}
	}
	for _, change := range changes {
		change(declared)
	}
	return declared
}

func newFixture(t fataler, method, output string, changes ...func(*tool.Tool)) fixture {
	t.Helper()
	f := fixture{Shaper: New(declare(t, method, output, changes...), schema.NewCleaner(), Settings{})}
	if f.OutputSchema() != nil {
		doc, err := jsonschema.UnmarshalJSON(bytes.NewReader(f.OutputSchema().AppendJSON(nil)))
		c := jsonschema.NewCompiler()
		if err != nil || c.AddResource("urn:output", doc) != nil {
			t.Fatalf("bad output schema: %v", err)
		}
		f.validator = c.MustCompile("urn:output")
	}
	return f
}

func capped(chars int) func(*tool.Tool) { return func(t *tool.Tool) { t.MaxResultChars = chars } }
func returning(types ...string) func(*tool.Tool) {
	return func(t *tool.Tool) { t.Output.MediaTypes = append(t.Output.MediaTypes, types...) }
}
func noContent(t *tool.Tool) { t.Output.NoContent = true }

func reply(status int, contentType, body string, headers ...string) *tool.Reply {
	r := &tool.Reply{Status: status, Header: http.Header{}, Body: []byte(body)}
	if contentType != "" {
		r.Header.Set("Content-Type", contentType)
	}
	for i := 0; i < len(headers); i += 2 {
		r.Header.Add(headers[i], headers[i+1])
	}
	return r
}

func ok(body string, headers ...string) *tool.Reply {
	return reply(http.StatusOK, jsonType, body, headers...)
}

func records(count int, title string) string {
	var items []string
	for id := range count {
		items = append(items, fmt.Sprintf(`{"id":%d,"title":%q}`, id, title))
	}
	return "[" + strings.Join(items, ",") + "]"
}

type record struct{ ID int }

// shaped is a result and what a model reads in it.
type shaped struct {
	Result
	Info struct {
		Note       string
		NextOffset string
		Headers    map[string]string
	}
	Members map[string]json.RawMessage
}

func (f fixture) call(t fataler, r *tool.Reply, args string) shaped {
	t.Helper()
	var values map[string]json.RawMessage
	if args != "" {
		if err := json.Unmarshal([]byte(args), &values); err != nil {
			t.Fatalf("%v", err)
		}
	}
	return f.check(t, f.Shape(context.Background(), r, values, nil))
}

// from returns the arguments of a call that continues from s.
func (s shaped) from() string { return fmt.Sprintf(`{"offset":%q}`, s.Info.NextOffset) }

// last follows nextOffset to the last result.
func (f fixture) last(t fataler, r *tool.Reply) shaped {
	t.Helper()
	got := f.call(t, r, "")
	for got.Info.NextOffset != "" {
		got = f.call(t, r, got.from())
	}
	return got
}

func (f fixture) check(t fataler, r Result) shaped {
	t.Helper()
	if r.Key != "" {
		r.Structured, r.Key = r.AppendObject(nil, func(dst, piece []byte) []byte { return append(dst, piece...) }), ""
	}
	s := shaped{Result: r}
	if r.IsError == (r.Outcome == OK) || r.Outcome == Unknown && f.read || r.Outcome == Failed && !f.read {
		t.Fatalf("IsError = %v with outcome %v", r.IsError, r.Outcome)
	}
	if !utf8.ValidString(s.all()) || r.Structured == nil && len(r.Blocks) == 0 {
		t.Fatalf("bad content: %q", s.all())
	}
	size := utf8.RuneCount(r.Structured)
	for _, b := range r.Blocks {
		if r.Structured == nil {
			size += utf8.RuneCountInString(b.Text)
		}
	}
	if size > f.maxChars && f.maxChars >= 1000 {
		t.Fatalf("%d characters pass the cap of %d: %s", size, f.maxChars, s.all())
	}
	if r.Structured == nil {
		if f.validator != nil && !r.IsError {
			t.Fatalf("no structured content for a tool with an output schema: %s", s.all())
		}
		if last := r.Blocks[len(r.Blocks)-1].Text; len(r.Blocks) > 1 {
			s.readInfo(t, []byte(last))
		}
		return s
	}
	if r.IsError || !jsontext.Value(r.Structured).IsValid(jsontext.AllowDuplicateNames(true)) {
		t.Fatalf("bad structured content: %s", r.Structured)
	}
	s.readInfo(t, r.Structured)
	if len(r.Blocks) > 0 && r.Blocks[0].Kind == Text {
		t.Fatalf("a second text block: %+v", r.Blocks)
	}
	if s.Members[infoKey] != nil && !bytes.HasPrefix(r.Structured, []byte(`{"_info":`)) {
		t.Fatalf("_info is not first: %s", r.Structured)
	}
	if f.validator != nil {
		value, _ := jsonschema.UnmarshalJSON(bytes.NewReader(r.Structured))
		if err := f.validator.Validate(value); err != nil {
			t.Fatalf("%s: %v", r.Structured, err)
		}
	}
	return s
}

func (s *shaped) readInfo(t fataler, object []byte) {
	t.Helper()
	err := json.Unmarshal(object, &s.Members)
	if raw := s.Members[infoKey]; raw != nil {
		err = json.Unmarshal(raw, &s.Info)
	}
	if err != nil {
		t.Fatalf("%s: %v", object, err)
	}
}

// all is everything that reaches the caller as text.
func (s shaped) all() string {
	text := string(s.Structured)
	for _, b := range s.Blocks {
		text += "\n" + b.Text
	}
	return text
}

func (s shaped) ids(t fataler, key string) []int {
	t.Helper()
	var list []record
	if err := json.Unmarshal(s.Members[key], &list); err != nil {
		t.Fatalf("%s in %s: %v", key, text.Clip(s.all(), 500), err)
	}
	var ids []int
	for _, r := range list {
		ids = append(ids, r.ID)
	}
	return ids
}

// want checks the outcome, and that each text is there or, after a "!", is not.
func (s shaped) want(t fataler, outcome Outcome, texts ...string) {
	t.Helper()
	all := s.all() + "\n" + s.Info.Note
	if s.Outcome != outcome {
		t.Fatalf("outcome %v, want %v: %s", s.Outcome, outcome, text.Clip(all, 500))
	}
	for _, words := range texts {
		words, absent := strings.CutPrefix(words, "!")
		if strings.Contains(all, words) == absent {
			t.Fatalf("%q: want present = %v in …%s", words, !absent, all[max(0, len(all)-1200):])
		}
	}
}

func (s shaped) wantLog(t fataler, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if s.Log == nil || !strings.Contains(s.Log.Error(), text) {
			t.Fatalf("log %v lacks %q", s.Log, text)
		}
	}
}
