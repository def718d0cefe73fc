package toolcatalog_test

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/internal/tool"
	"github.com/portico/portico/mcpapi/mcptest"
	"github.com/portico/portico/toolcatalog"
	"github.com/portico/portico/toolcatalog/openapi"
)

func TestDefaultsAreSent(t *testing.T) {
	type input struct {
		DryRun bool     `query:"dry_run" default:"true"`
		Limit  int      `query:"limit" default:"25" required:"true"`
		Labels []string `query:"label" default:""`
		Trace  string   `header:"X-Trace" default:"off"`
		Body   *struct {
			Size int `json:"size" default:"3"`
		}
	}
	api := func(w http.ResponseWriter, r *http.Request) {
		mirror(w, r)
		_, _ = fmt.Fprint(w, " ", r.Header.Get("X-Trace"))
	}
	try(t, routed("POST /p", toolcatalog.Tool{Input: input{}, Output: ""}), api, map[string]string{
		`{"requestBody":{}}`:                         `got ?dry_run=true&limit=25 {} off`,
		`{"dry_run":false,"limit":0,"X-Trace":"on"}`: `got ?dry_run=false&limit=0  on`,
		`{"dry_run":null}`:                           `dry_run must be a boolean`,
	})
	read := toolcatalog.Tool{Input: input{}, Output: "", ReadOnly: new(true), Hide: []string{"X-Trace"},
		Fix: map[string]any{"limit": 7}}
	try(t, routed("POST /p", read), api, map[string]string{`{"dry_run":null}`: `got ?dry_run=true&limit=7  `})
}

func TestDefaultsWithinAQueryObjectAreSent(t *testing.T) {
	type input struct {
		Options struct {
			DryRun bool `json:"dry" default:"true"`
			Depth  int  `json:"depth" default:"1"`
			Size   int  `json:"size,omitempty"`
		} `query:"o,json"`
	}
	spec := toolcatalog.Tool{Input: input{}, Output: "", Hide: []string{"o.depth"}}
	sent := func(object string) string { return "got ?o=" + url.QueryEscape(object) + " " }
	try(t, routed("POST /p", spec), mirror, map[string]string{
		`{}`:                  sent(`{"dry":true}`),
		`{"o":{"size":2}}`:    sent(`{"size":2,"dry":true}`),
		`{"o":{"dry":false}}`: sent(`{"dry":false}`),
	})
}

// feedRequest is an application's own type, which says nothing of what is required.
type feedRequest struct {
	URL      string `json:"feed_url"`
	Category int64  `json:"categoryID"`
	Status   string `json:"status"`
	Password string `json:"password"`
	Options  struct {
		Crawl bool `json:"crawl"`
		Force bool `json:"force"`
	} `json:"options"`
	Owner string `json:"owner" hidden:"true"`
}

type feedInput struct {
	ID     int64  `path:"feedID"`
	Status string `query:"status"`
}

func TestMembersSentFlatAreTaken(t *testing.T) {
	spec := toolcatalog.Tool{Input: feedInput{}, Body: feedRequest{}, Output: "", Require: []string{"feed_url"},
		Hide: []string{"password"}, Fix: map[string]any{"options.force": false}}
	const fixed = `"options":{"force":false}}`
	try(t, routed("PUT /f/{feedID}", spec), mirror, map[string]string{
		`{"feedID":1,"feed_url":"u","categoryID":"2"}`:               `got ? {"feed_url":"u","categoryID":2,` + fixed,
		`{"feedID":1,"requestBody":{"feed_url":"u"},"categoryID":2}`: `got ? {"feed_url":"u","categoryID":2,` + fixed,
		`{"feedID":1,"requestBody":{"feed_url":"u"},"status":"s"}`:   `got ?status=s {"feed_url":"u",` + fixed,
		`{"feedID":"1","requestBody":{"feed_url":"u"},"status":"s"}`: `got ?status=s {"feed_url":"u",` + fixed,
		`{"feedID":1,"feed_url":"u","status":"s"}`:                   `feed_url is not an argument of this tool; put it inside`,
		`{"feedID":1,"requestBody":{"feed_url":"u"},"feed_url":"v"}`: `feed_url is not an argument`,
		`{"feedID":1,"feed_url":"u","password":"p"}`:                 `password is not an argument`,
		`{"feedID":1,"feed_url":"u","Owner":"p"}`:                    `Owner is not an argument`,
		`{"feedID":1,"feed_url":"u","options":{"force":true}}`:       `options.force is not`,
		`{"feedID":1,"feed_url":"u","categoryId":2}`:                 `did you mean "categoryID", inside requestBody?`,
	})
	// A hidden parameter's name must not find its way in as the member.
	spec.Hide = []string{"status"}
	try(t, routed("PUT /f/{feedID}", spec), mirror, map[string]string{
		`{"feedID":1,"feed_url":"u","status":"s"}`: `status is not an argument`,
	})
	try(t, documented(t, `"requestBody":{"content":{"application/x-www-form-urlencoded":{"schema":{"properties":{"a":{"type":"string"}}}}}},
		"responses":{"200":{"description":"","content":{"text/plain":{}}}},"x-mcp":true`), mirror, map[string]string{
		`{"a":"b c"}`:       `got ? a=b%20c`,
		`{"a":"b","z":"c"}`: `z is not an argument`,
	})
}

func TestFlatPickedAndRenamed(t *testing.T) {
	spec := toolcatalog.Tool{
		Input: feedInput{}, Body: feedRequest{}, Output: "", Flat: true,
		Rename:  map[string]string{"feedID": "feed_id", "categoryID": "category_id"},
		Pick:    []string{"category_id", "options.crawl"},
		Require: []string{"feed_url"},
		Fix:     map[string]any{"requestBody.status": "new"},
		Tags:    map[string]string{"categoryID": `minimum:"1" doc:"From list_categories."`},
	}
	server := try(t, routed("PUT /f/{feedID}", spec), mirror, map[string]string{
		`{"feed_id":1,"feed_url":"u","category_id":"2"}`:        `got ? {"feed_url":"u","categoryID":2,"status":"new"}`,
		`{"feed_id":1,"requestBody":{"feed_url":"u"}}`:          `got ? {"feed_url":"u","status":"new"}`,
		`{"feed_id":1,"feed_url":"u","options":{"crawl":true}}`: `got ? {"feed_url":"u","options":{"crawl":true},"status":"new"}`,
		`{"feed_id":1}`:                                              `- feed_url is required`,
		`{"feedID":1,"feed_url":"u"}`:                                `did you mean "feed_id"`,
		`{"feed_id":1,"feed_url":"u","category_id":0}`:               `- category_id must be an integer (at least 1)`,
		`{"feed_id":1,"feed_url":"u","status":"old"}`:                `- status is not an argument`,
		`{"feed_id":1,"feed_url":"u","options":{"Force":true}}`:      `- options.Force is not`,
		`{"feed_id":1,"requestBody":{"feed_url":"u","password":""}}`: `- requestBody is not an argument`,
		`{"feed_id":1,"requestBody":{"feed_url":"u","feed_id":2}}`:   `- requestBody is not an argument`,
	})
	want := `{"type":"object","properties":{"feed_id":{"type":"integer"},"feed_url":{"type":"string"},` +
		`"category_id":{"type":"integer","description":"From list_categories. (min 1)","minimum":1},` +
		`"options":{"type":"object","properties":{"crawl":{"type":"boolean"}},"additionalProperties":false}},` +
		`"required":["feed_id","feed_url"],"additionalProperties":false}`
	if got := string(server.Snapshot().Tools[0].InputSchema); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}

	search := mcptest.Connect(t, server, "/mcp?discovery=search", caller.Identity{CanWrite: true})
	var got string
	search.Call("call_destructive_tool", `{"name":"t","arguments":{"feed_id":1,"feed_url":"u"}}`, &got)
	if got != `got ? {"feed_url":"u","status":"new"}` {
		t.Error(got)
	}

	spec.Rename = map[string]string{"feedID": "feed_id"}
	spec.Pick = []string{"categoryID", "options.crawl"}
	after := try(t, routed("PUT /f/{feedID}", spec), mirror, nil).Snapshot()
	if diff := fmt.Sprint(toolcatalog.Diff(server.Snapshot(), after).Breaking()); !strings.Contains(diff, "category_id") {
		t.Errorf("a renamed member is not breaking: %s", diff)
	}

	// A member that shares a parameter's name gets an alias.
	spec = toolcatalog.Tool{Input: feedInput{}, Body: &feedRequest{}, Output: "", Flat: true, Require: []string{}}
	try(t, routed("PUT /f/{feedID}", spec), mirror, map[string]string{
		`{"feedID":1,"status":"a","status_body":"b"}`: `got ?status=a {"status":"b"}`,
		`{"feedID":1}`: `got ? `,
	})
}

func TestFlatFromADocument(t *testing.T) {
	const operation = `"responses":{"200":{"description":"","content":{"text/plain":{}}}},
		"parameters":[{"name":"dryRun","in":"query","schema":{"type":"boolean"}}],
		"requestBody":{"content":{"application/x-www-form-urlencoded":{"schema":{"required":["id","a"],"properties":{
			"id":{"type":"string","readOnly":true},"a":{"type":"string"},"bB":{"type":["string","null"]},"c":{"type":"string"}}}}}},`
	try(t, documented(t, operation+`"x-mcp":{"flat":true,"rename":{"dryRun":"dry_run","bB":"b"},"hide":["c"]}`), mirror,
		map[string]string{
			`{"dry_run":true,"a":"1","b":"2"}`: `got ?dryRun=true a=1&bB=2`,
			`{}`:                               `got ? `,
			`{"b":"2"}`:                        `- a is required when b is given`,
			`{"a":"1","b":null}`:               `- b `,
			`{"a":"1","c":"3"}`:                `- c is not an argument`,
			`{"a":"1","id":"3"}`:               `- id is not an argument`,
		})
	// The document leaves the body open, and Pick closes it.
	try(t, documented(t, operation+`"x-mcp":{"pick":["a"],"require":["c"]}`), mirror, map[string]string{
		`{"a":"1","c":"2"}`:                          `got ? a=1&c=2`,
		`{"a":"1"}`:                                  `requestBody.c is required`,
		`{"a":"1","c":"2","dryRun":true}`:            `dryRun is not an argument`,
		`{"requestBody":{"a":"1","c":"2","z":true}}`: `requestBody.z is not a known member`,
	})
}

// A flat body may have members with the names of Portico's own arguments.
func TestFlatWithOffsets(t *testing.T) {
	type search struct {
		Query  string `json:"q"`
		Offset int    `json:"offset,omitempty"`
	}
	spec := toolcatalog.Tool{Body: search{}, Output: struct{ Items []string }{}, Flat: true, ReadOnly: new(true), MaxResultChars: 2000,
		Rename: map[string]string{"q": "query"}}
	server := try(t, routed("POST /s", spec), func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		var items []string
		for i := range 100 {
			items = append(items, fmt.Sprint(i, " ", len(body), strings.Repeat(".", 40)))
		}
		_ = json.NewEncoder(w).Encode(struct{ Items []string }{items})
	}, nil)
	client := mcptest.Connect(t, server, "/mcp", caller.Identity{})
	call := func(args string) (items []string, token string) {
		var text string
		var page struct {
			Items []string
			Info  struct{ NextOffset string } `json:"_info"`
		}
		client.Call("t", args, &text)
		if err := json.NewDecoder(strings.NewReader(text)).Decode(&page); err != nil {
			t.Fatal(err)
		}
		return page.Items, page.Info.NextOffset
	}
	first, token := call(`{"query":"a","offset":5}`)
	want := fmt.Sprint(len(first), len(`{"q":"a","offset":5}`))
	for _, args := range []string{`{"query":"a","offset":5,"_offset":%q}`, `{"query":"a","offset":%q}`} {
		if items, _ := call(fmt.Sprintf(args, token)); !strings.HasPrefix(items[0], want) {
			t.Errorf("%s: %s", args, items[0])
		}
	}
	if got := client.CallError("t", fmt.Sprintf(`{"query":"b","offset":5,"_offset":%q}`, token)); !strings.Contains(got, "other arguments") {
		t.Error(got)
	}
}

func TestMistakesInArgumentSettings(t *testing.T) {
	type spec = toolcatalog.Tool
	type names = map[string]string
	type stated struct {
		A string `json:"a" required:"true"`
		B string `json:"b"`
	}
	for want, s := range map[string]spec{
		`Pick names "titel", which is not an argument`:        {Pick: []string{"titel"}},
		`Require names "options.x": requestBody has no such`:  {Require: []string{"options.x"}},
		`Pick names "owner": requestBody has no such`:         {Pick: []string{"owner"}},
		`requestBody.a is required, so it cannot be left out`: {Body: stated{}, Pick: []string{"b"}},
		`list in Require the members that it does need`:       {Hide: []string{"password"}},
		`set Flat`: {Rename: names{"feed_url": "url"}},
		`another argument is also named "status"`:     {Rename: names{"feedID": "status"}, Hide: []string{"status"}},
		`the name "a b" is illegal`:                   {Rename: names{"feedID": "a b"}},
		`own members can be renamed`:                  {Flat: true, Rename: names{"options.crawl": "c"}},
		`two meanings; write s or requestBody.status`: {Rename: names{"status": "s"}, Hide: []string{"status"}},
		`tag hidden does not describe a value`:        {Tags: names{"password": `hidden:"true"`}},
		`field password in Tags: tag minimum`:         {Tags: names{"password": `minimum:"1"`}},
		`the tag is malformed`:                        {Tags: names{"password": `A password.`}},
		`given to Rewrite is nil`:                     {Output: toolcatalog.Rewrite[int, int](nil)},
	} {
		s.Input, s.Body = feedInput{}, cmp.Or[any](s.Body, feedRequest{})
		if err := routed("PUT /f/{feedID}", s).Check(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestTypedRewrite(t *testing.T) {
	type feed struct {
		ID       any
		Password string
	}
	type summary struct {
		ID any `json:"id"`
	}
	type input struct {
		Reply string `query:"reply"`
	}
	output := toolcatalog.Rewrite(func(_ context.Context, f *feed) (summary, error) {
		if f.ID == nil {
			return summary{}, toolcatalog.Errorf("no id")
		}
		return summary{f.ID}, nil
	})
	server := try(t, routed("GET /f", toolcatalog.Tool{Input: input{}, Output: output}), func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, r.FormValue("reply"))
	}, map[string]string{
		`{"reply":"{\"Password\":\"secret\"}"}`: "no id",
		`{"reply":"[\"secret\"]"}`:              "could not prepare",
	})
	client := mcptest.Connect(t, server, "/mcp", caller.Identity{})
	var got json.RawMessage
	if client.Call("t", map[string]string{"reply": `{"ID":9007199254740993,"Password":"secret"}`}, &got); string(got) != `{"id":9007199254740993}` {
		t.Errorf("%s", got)
	}
	client.Call("t", `{"reply":"null"}`, nil) // the function would fail on nil
	if schema := string(server.Snapshot().Tools[0].OutputSchema); !strings.Contains(schema, `"id"`) || strings.Contains(schema, "Password") {
		t.Error(schema)
	}
}

// internal/e2e/binding checks these tags against the validator itself.
func TestValidatorTags(t *testing.T) {
	type issue struct {
		Title  string `json:"title" binding:"required,max=5"`
		Status string `json:"status" binding:"omitempty,oneof=open closed"`
		Size   int    `json:"size" binding:"omitempty,min=5" minimum:"1"`
		Note   string `json:"note"`
	}
	try(t, routed("POST /p", toolcatalog.Tool{Body: issue{}, Flat: true, Output: ""}), mirror, map[string]string{
		`{"title":"a","status":""}`:    `got ? {"title":"a","status":""}`,
		`{"status":""}`:                "call again:\n- title is required",
		`{"title":"a","status":"new"}`: `status must be one of "open", "closed", but`,
		`{"title":"a","size":0}`:       `size must be an integer (at least 5)`,
	})
}

func TestParserErrorsArePlain(t *testing.T) {
	type input struct {
		Due time.Time `json:"dueAt"`
	}
	const plain = `"tomorrow" is not a date or time as it is wanted here: write it like 2025-03-31T14:30:00Z`
	cat := toolcatalog.New()
	toolcatalog.AddFunc(cat.Toolset("s"), func(context.Context, input) (string, error) {
		_, err := strconv.Atoi("x")
		return "", toolcatalog.Errorf("size: %w", err)
	}, named(toolcatalog.Tool{Rename: map[string]string{"dueAt": "due"}}))
	try(t, cat, mirror, map[string]string{
		`{"due":"tomorrow"}`:             "due: " + plain,
		`{"due":"2025-01-02T00:00:00Z"}`: `size: "x" is not a whole number`,
	})
	try(t, routed("POST /p", toolcatalog.Tool{Body: input{}}), func(w http.ResponseWriter, r *http.Request) {
		err := json.NewDecoder(r.Body).Decode(new(input))
		w.WriteHeader(http.StatusBadRequest)
		_ = json.NewEncoder(w).Encode(map[string]string{"error": err.Error()})
	}, map[string]string{`{"dueAt":"tomorrow"}`: "(400 Bad Request): " + plain})
}

func TestArgumentTag(t *testing.T) {
	type input struct {
		ID    int64 `path:"entryID" argument:"entry_id"`
		Force bool  `query:"f" argument:"force"`
	}
	spec := toolcatalog.Tool{Input: input{}, Output: ""}
	try(t, routed("PUT /e/{entryID}", spec), mirror, map[string]string{
		`{"entry_id":1,"force":true}`: `got ?f=true `,
		`{"entry_id":1,"f":true}`:     `f is not an argument`,
	})
	spec.Hide, spec.Rename = []string{"f"}, map[string]string{"entry_id": "id"}
	try(t, routed("PUT /e/{entryID}", spec), mirror, map[string]string{
		`{"id":1}`:              `got ? `,
		`{"id":1,"force":true}`: `force is not an argument`,
	})
}

func TestConfirmationReadsFlatArguments(t *testing.T) {
	var got []int64
	spec := toolcatalog.Tool{Input: feedInput{}, Body: feedRequest{}, Output: "", Flat: true, Require: []string{},
		Rename: map[string]string{"feedID": "feed_id", "categoryID": "category_id"}}
	made := describe(t, "PUT /f/{feedID}", spec)
	args := tool.NewArguments(made, map[string]json.RawMessage{"feed_id": []byte("1"), "requestBody": []byte(`{"categoryID":2}`)})
	for _, name := range []string{"feed_id", "feedID", "category_id", "categoryID", "requestBody.categoryID"} {
		var n int64
		if err := args.Get(name, &n); err != nil {
			t.Error(err)
		}
		got = append(got, n)
	}
	if fmt.Sprint(got) != "[1 1 2 2 2]" {
		t.Error(got)
	}
}

func TestFlatBodyOfSwagger2(t *testing.T) {
	cat := toolcatalog.New()
	_, err := openapi.Add(cat, []byte(`{"swagger":"2.0","paths":{"/p":{"post":{"operationId":"t","summary":"Does it.",
		"x-mcp":{"flat":true},"produces":["text/plain"],"responses":{"200":{"description":"","schema":{"type":"string"}}},
		"parameters":[{"name":"b","in":"body","required":true,"schema":{"required":["a"],"properties":{
			"a":{"type":"string"},"b":{"type":"string"},"o":{"properties":{"colour":{"type":"string"}}}}}}]}}}}`), openapi.Config{})
	if err != nil {
		t.Fatal(err)
	}
	try(t, cat, mirror, map[string]string{
		`{"a":"1","b":null}`:          `got ? {"a":"1","b":null}`,
		`{"a":null}`:                  `- a must be a string`,
		`{"a":"1","o":{"color":"x"}}`: `- o.color is not`,
	})
}
