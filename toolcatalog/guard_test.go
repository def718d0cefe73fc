package toolcatalog_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"testing"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/mcpapi"
	"github.com/portico/portico/mcpapi/mcptest"
	"github.com/portico/portico/toolcatalog"
	"github.com/portico/portico/toolcatalog/openapi"
)

// mirror answers with the query as a handler reads it, and the body.
func mirror(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	w.Header().Set("Content-Type", "text/plain")
	_, _ = fmt.Fprintf(w, "got ?%s %s", r.URL.Query().Encode(), body)
}

// try calls the tool "t" and checks what the model is told. A want that starts
// with "got " is a success; any other is part of an error.
func try(t *testing.T, cat *toolcatalog.Catalog, api http.HandlerFunc, wants map[string]string) *mcpapi.Server {
	t.Helper()
	server, err := mcpapi.New(mcpapi.Config{Name: "test", PublicURL: "http://localhost", Catalog: cat, API: api, NoAuth: true, Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		t.Fatal(err)
	}
	for args, want := range wants {
		t.Run(args[:min(len(args), 80)], func(t *testing.T) {
			client := mcptest.Connect(t, server, "/mcp", caller.Identity{CanWrite: true})
			var got string
			if strings.HasPrefix(want, "got ") {
				if client.Call("t", args, &got); got != want {
					t.Errorf("%.200s, want %.200s", got, want)
				}
			} else if got = client.CallError("t", args); !strings.Contains(got, want) || strings.Contains(got, "secret") {
				t.Errorf("got %.500s, want %s", got, want)
			}
		})
	}
	return server
}

func routed(pattern string, spec toolcatalog.Tool) *toolcatalog.Catalog {
	cat := toolcatalog.New()
	cat.Toolset("s").Describe(pattern, named(spec))
	return cat
}

func documented(t *testing.T, operation string) *toolcatalog.Catalog {
	t.Helper()
	cat := toolcatalog.New()
	if _, err := openapi.Add(cat, []byte(`{"openapi":"3.1.0","paths":{"/p":{"post":{"operationId":"t","summary":"Does it.",`+operation+`}}}}`), openapi.Config{}); err != nil {
		t.Fatal(err)
	}
	return cat
}

const (
	cannotSend   = "is not a member that this tool can send"
	anotherParam = "name of another parameter"
)

func TestAFloodOfFieldsCannotDropAFilter(t *testing.T) {
	list := func(n int) string { return "[" + strings.Repeat("1,", n-1) + "1]" }
	type query struct {
		IDs   []int  `query:"id"`
		State string `query:"state"`
	}
	try(t, routed("DELETE /p", toolcatalog.Tool{Input: query{}, Fix: map[string]any{"state": "closed"}}), mirror, map[string]string{
		`{"id":` + list(10_000) + `}`: "id takes the request past the limit",
		`{"id":` + list(1000) + `}`:   "id takes the request past the limit",
		`{"id":` + list(999) + `}`:    "got ?" + strings.Repeat("id=1&", 999) + "state=closed ",
	})
	type fields struct {
		IDs  []int  `json:"id,omitempty"`
		Text string `json:"text,omitempty"`
	}
	flood := `{"requestBody":{"id":` + list(1001) + `}}`
	try(t, routed("POST /p", toolcatalog.Tool{Input: struct {
		Body fields `contentType:"application/x-www-form-urlencoded"`
	}{}}), mirror, map[string]string{
		flood: "1,000 fields",
		`{"requestBody":{"text":"` + strings.Repeat("/", 3_500_000) + `"}}`: "10 MiB",
	})
	try(t, routed("POST /p", toolcatalog.Tool{Input: struct {
		Body fields `contentType:"multipart/form-data"`
	}{}}), mirror, map[string]string{flood: "1,000 fields"})
}

func TestAGetThatWritesDropsNoFilter(t *testing.T) {
	type input struct {
		IDs []int `query:"id"`
	}
	try(t, routed("GET /purge", toolcatalog.Tool{Input: input{}, ReadOnly: new(false)}), mirror, map[string]string{`{"id":[]}`: "could widen this write"})
}

func TestAHiddenParameterCannotBeSetByAnotherName(t *testing.T) {
	try(t, documented(t, `"x-mcp":{"hide":["as_admin","scope"],"fix":{"owner":{"team":"a"}}},"parameters":[
		{"name":"as_admin","in":"query","schema":{"type":"boolean"}},
		{"name":"scope","in":"query","schema":{"type":"object","properties":{"org":{"type":"string"}}}},
		{"name":"owner","in":"query","schema":{"type":"object"}},
		{"name":"filter","in":"query","schema":{"type":"object"}}]`), mirror, map[string]string{
		`{"filter":{"as_admin":true}}`:   anotherParam,
		`{"filter":{"AS.admin":true}}`:   anotherParam,
		`{"filter":{"as_admin[]":true}}`: anotherParam,
		`{"filter":{"org":"x"}}`:         anotherParam,
		`{"filter":{"team":"b"}}`:        anotherParam,
		`{"filter":{".method":"PUT"}}`:   "request's method",
		`{"filter":{"teams":"b"}}`:       "got ?team=a&teams=b ",
	})
	type input struct {
		Admin bool              `query:"admin" hidden:"true"`
		Body  map[string]string `contentType:"application/x-www-form-urlencoded"`
	}
	try(t, routed("POST /p", toolcatalog.Tool{Input: input{}}), mirror, map[string]string{`{"requestBody":{"admin":"true"}}`: anotherParam})
}

func TestAHiddenMemberStaysHiddenWhereTheSchemaIsOpen(t *testing.T) {
	type user struct {
		ID    int    `json:"id,omitempty" readOnly:"true"`
		Name  string `json:"name,omitempty"`
		Admin bool   `json:"admin" hidden:"true"`
	}
	try(t, routed("POST /p", toolcatalog.Tool{Input: struct{ Body user }{}}), mirror, map[string]string{
		`{"requestBody":{"admin":true}}`: "requestBody.admin is not a known member",
		`{"requestBody":{"ADMIN":true}}`: "not a known member",
		`{"requestBody":{"naem":"a"}}`:   `did you mean "name"?`,
		`{"requestBody":{"id":1}}`:       `got ? {"id":1}`,
	})

	type team struct {
		Admin bool               `json:"admin" hidden:"true"`
		Teams []team             `json:"teams,omitempty"`
		Named map[string][]*team `json:"named,omitempty"`
	}
	cat := toolcatalog.New()
	toolcatalog.AddFunc(cat.Toolset("s"), func(context.Context, struct{ Team team }) (string, error) { return "got it", nil }, named(toolcatalog.Tool{}))
	try(t, cat, mirror, map[string]string{
		`{"Team":{"teams":[{"teams":[{"teams":[{},{"admin":true}]}]}]}}`:      "Team.teams[0].teams[0].teams[1].admin " + cannotSend,
		`{"Team":{"teams":[{"teams":[{"TEAMS":[{"admin":true}]}]}]}}`:         cannotSend,
		`{"Team":{"teams":[{"teams":[{"named":{"a":[{"admin":1}]}}]}]}}`:      cannotSend,
		`{"Team":{"teams":[{"teams":[{"named":{"admin":[{"teams":[]}]}}]}]}}`: "got it",
	})
}

func TestHideAndFixAMember(t *testing.T) {
	const members = `{"type":"object","required":["force"],"properties":{"force":{"type":"boolean"},"debug":{"type":"boolean"},"n":{"type":"integer"},
		"options":{"type":["object","null"],"properties":{"notify":{"type":"boolean"}}},
		"lines":{"type":"array","items":{"oneOf":[{"properties":{"price":{"type":"number"}}},{"type":"string"}]}}}}`
	server := try(t, documented(t, `"x-mcp":{"hide":["requestBody.debug","requestBody.lines.price"],"fix":{"requestBody.force":false,"requestBody.options.notify":true}},
		"requestBody":{"content":{"application/json":{"schema":`+members+`}}}`), mirror, map[string]string{
		`{}`: `got ? {"force":false,"options":{"notify":true}}`,
		`{"requestBody":{"n":9007199254740993,"options":{"x":null}}}`: `got ? {"n":9007199254740993,"options":{"x":null,"notify":true},"force":false}`,
		`{"requestBody":{"force":true}}`:                              cannotSend,
		`{"requestBody":{"$deleteFromPrimitiveList/debug":[true]}}`:   cannotSend,
		`{"requestBody":{"Force":true}}`:                              cannotSend,
		`{"requestBody":{"\u0066orce":true}}`:                         cannotSend,
		`{"requestBody":"{\"debug\":true}"}`:                          cannotSend,
		`{"requestBody":{"options":null}}`:                            "must be an object",
		`{"requestBody":{"optionſ":null}}`:                            "optionſ",
		`{"requestBody":{"options":{},"options":null}}`:               "given twice",
		`{"requestBody":{"options":{"NOTIFY":false}}}`:                cannotSend,
		`{"requestBody":{"lines":["a",{"price":0}]}}`:                 "requestBody.lines[1].price " + cannotSend,
	})
	for _, name := range []string{"force", "debug", "notify", "price"} {
		if advertised := string(server.Snapshot().Tools[0].InputSchema); strings.Contains(advertised, name) {
			t.Errorf("%s is in %s", name, advertised)
		}
	}

	try(t, documented(t, `"x-mcp":{"hide":["requestBody.debug"],"fix":{"requestBody.force":false}},
		"parameters":[{"name":"filter","in":"query","schema":{"type":"object"}}],
		"requestBody":{"content":{"application/x-www-form-urlencoded":{"encoding":{"options":{"style":"form"}},"schema":`+members+`}}}`), mirror, map[string]string{
		`{"requestBody":{"n":1}}`:                    "got ? n=1&force=false",
		`{"requestBody":{"force[]":true}}`:           anotherParam,
		`{"requestBody":{"options":{"debug":true}}}`: anotherParam,
		`{"filter":{"force":true}}`:                  anotherParam,
	})
}

func TestAWrongMemberIsReportedAtStartUp(t *testing.T) {
	type body struct {
		Name    string                 `json:"name"`
		Options *struct{ Notify bool } `json:"options"`
		Lines   []struct{ Price int }  `json:"lines,omitempty"`
	}
	type values = map[string]any
	for want, spec := range map[string]toolcatalog.Tool{
		"has no such member":        {Hide: []string{"requestBody.Name"}},
		"is not an argument":        {Hide: []string{"requestBody."}},
		"cannot be hidden":          {Hide: []string{"requestBody.name"}},
		"value is invalid":          {Fix: values{"requestBody.name": 1}},
		"within a list":             {Fix: values{"requestBody.lines.Price": 1}},
		"holds a fixed member":      {Fix: values{"requestBody.options.Notify": true}, Hide: []string{"requestBody.options"}},
		"both hidden and fixed":     {Fix: values{"requestBody.name": "a"}, Hide: []string{"requestBody"}},
		"all of requestBody is fix": {Fix: values{"requestBody": values{"name": "a"}, "requestBody.name": "b"}},
	} {
		spec.Input = struct{ Body *body }{}
		if err := routed("POST /p", spec).Check(); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestCallSendsAHiddenField(t *testing.T) {
	type input struct {
		Owner string `query:"owner" hidden:"true"`
	}
	cat := toolcatalog.New()
	toolcatalog.AddFunc(cat.Toolset("s"), func(ctx context.Context, _ struct{}) (text string, _ error) {
		err := toolcatalog.Call(ctx, "DELETE /p", input{"me"}, &text)
		return text, err
	}, named(toolcatalog.Tool{}))
	try(t, cat, mirror, map[string]string{`{}`: "got ?owner=me "})
}

func TestAFunctionLeaksNothingThroughCallsError(t *testing.T) {
	cat := toolcatalog.New()
	cat.Route("POST", "/p/{id}")
	toolcatalog.AddFunc(cat.Toolset("s"), func(ctx context.Context, in struct{ ID string }) (struct{ A int }, error) {
		return struct{ A int }{}, toolcatalog.Errorf("could not close it: %w", toolcatalog.Call(ctx, "POST /p/{id}", byID(in), nil))
	}, named(toolcatalog.Tool{Rewrite: func(context.Context, json.RawMessage) (json.RawMessage, error) { return []byte(`{}`), nil }}))
	try(t, cat, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/p/panic" {
			panic("secret")
		}
		w.WriteHeader(http.StatusConflict)
		_, _ = io.WriteString(w, `{"message":"Stale","current":{"ssn":"secret"}}`)
	}, map[string]string{`{"ID":"panic"}`: "may have been applied", `{"ID":"7"}`: "could not close it: The API refused the call (409 Conflict): Stale."})
}

func TestAHiddenMemberCannotBeSpelledOutInAString(t *testing.T) {
	try(t, documented(t, `"x-mcp":{"hide":["f.force"]},"parameters":[{"name":"f","in":"query","explode":false,"schema":
		{"anyOf":[{"type":"string"},
		{"type":"object","properties":{"force":{"type":"boolean"},"a":{"type":"string"}}}]}}]`),
		mirror, map[string]string{
			`{"f":"a,1,FORCE,true"}`: "cannot be given as a string",
			`{"f":"forceful"}`:       "got ?f=forceful ",
			`{"f":{"a":"1"}}`:        "got ?f=a%2C1 ",
		})
}
