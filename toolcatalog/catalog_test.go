package toolcatalog_test

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/portico/portico/internal/catalog"
	"github.com/portico/portico/internal/schema"
	"github.com/portico/portico/internal/tool"
	"github.com/portico/portico/toolcatalog"
)

type byID struct {
	ID string `path:"id"`
}

func resolve(t *testing.T, cat *toolcatalog.Catalog) *tool.Set {
	t.Helper()
	set, err := catalog.Of(cat).Resolve()
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func named(spec toolcatalog.Tool) toolcatalog.Tool {
	if spec.Name == "" {
		spec.Name = "t"
	}
	if spec.Description == "" {
		spec.Description = "Does it."
	}
	return spec
}

func describe(t *testing.T, pattern string, spec toolcatalog.Tool) *tool.Tool {
	t.Helper()
	cat := toolcatalog.New()
	cat.Toolset("s").Describe(pattern, named(spec))
	return resolve(t, cat).Tools[0]
}

func TestArguments(t *testing.T) {
	type paging struct {
		PerPage int `query:"per_page"`
	}
	type input struct {
		*paging
		QueryID  *int              `query:"id"`
		ID       string            `path:"id"`
		Tags     []string          `query:"tag" required:"true"`
		IDs      []int             `query:"ids,comma"`
		Filter   map[string]string `query:"filter,deepObject"`
		Owner    string            `query:"filter[owner]"`
		N        int               `query:"n" pageSize:"true"`
		Limit    int               `query:"limit" pageSize:"false"`
		Match    string            `header:"If-Match"`
		Force    bool              `query:"force"`
		Debug    bool              `query:"debug"`
		Internal bool              `query:"internal" hidden:"true"`
		Body     *issuePatch       `contentType:"application/merge-patch+json"`
	}
	var got []string
	for _, p := range describe(t, "PATCH /a/{id}", toolcatalog.Tool{Input: &input{}, Hide: []string{"debug"}, Fix: map[string]any{"force": false}}).Params {
		line := fmt.Sprintln(p.Arg, p.In, p.Name, p.Style, p.MediaType, string(p.Fixed))
		for i, on := range []bool{p.Required, p.Explode, p.PageSize, p.Schema.Types&schema.Null != 0} {
			if on {
				line += []string{" required", " explode", " pageSize", " null"}[i]
			}
		}
		got = append(got, strings.Join(strings.Fields(line), " "))
	}
	want := []string{
		"per_page query per_page explode pageSize",
		"id_query query id explode",
		"id path id required",
		"tag query tag required explode",
		"ids query ids",
		"filter query filter deepObject explode",
		"filter_owner query filter[owner] explode",
		"n query n explode pageSize",
		"limit query limit explode",
		"If-Match header If-Match",
		"force query force false explode",
		"requestBody body requestBody application/merge-patch+json",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestFileBodies(t *testing.T) {
	raw := describe(t, "PUT /a", toolcatalog.Tool{Input: struct{ Body toolcatalog.File }{}}).Params[0]
	if !raw.File || raw.MediaType != "application/octet-stream" {
		t.Errorf("raw body: %+v", raw.Encoding)
	}
	type form struct {
		Note  string             `json:"note"`
		Files []toolcatalog.File `json:"files"`
	}
	parts := describe(t, "PUT /a", toolcatalog.Tool{Input: struct {
		Body form `contentType:"multipart/form-data"`
	}{}}).Params[0].Parts
	if !parts["files"].File || parts["note"].File {
		t.Errorf("parts: %+v", parts)
	}
}

func TestHints(t *testing.T) {
	read := tool.Hints{ReadOnly: true, Idempotent: true}
	for _, c := range []struct {
		method string
		spec   toolcatalog.Tool
		want   tool.Hints
	}{
		{"GET", toolcatalog.Tool{}, read},
		{"HEAD", toolcatalog.Tool{}, read},
		{"OPTIONS", toolcatalog.Tool{}, tool.Hints{Destructive: true}},
		{"POST", toolcatalog.Tool{}, tool.Hints{Destructive: true}},
		{"PATCH", toolcatalog.Tool{}, tool.Hints{Destructive: true}},
		{"PUT", toolcatalog.Tool{}, tool.Hints{Destructive: true, Idempotent: true}},
		{"DELETE", toolcatalog.Tool{}, tool.Hints{Destructive: true, Idempotent: true}},
		{"POST", toolcatalog.Tool{ReadOnly: new(true)}, read},
		{"GET", toolcatalog.Tool{ReadOnly: new(false)}, tool.Hints{Destructive: true}},
		{"POST", toolcatalog.Tool{Destructive: new(false), Idempotent: new(true), OpenWorld: new(true)}, tool.Hints{Idempotent: true, OpenWorld: true}},
	} {
		if got := describe(t, c.method+" /a", c.spec).Hints; got != c.want {
			t.Errorf("%s: got %+v, want %+v", c.method, got, c.want)
		}
	}
}

func TestPatterns(t *testing.T) {
	for pattern, want := range map[string]string{
		"GET /a/{id}": "/a/{id}", "GET \t /a/{id:[0-9]+}": "/a/{id:[0-9]+}", "GET /a/{id...}": "/a/{id...}",
		"GET /a/:id": "/a/:id", "GET /a/*id": "/a/*id", "GET api.example.com/a/{id}": "/a/{id}",
	} {
		if got := describe(t, pattern, toolcatalog.Tool{Input: byID{}}); got.Method != http.MethodGet || got.Path != want {
			t.Errorf("%q: got %s %s", pattern, got.Method, got.Path)
		}
	}
}

func TestDerivedToolsetsLeaveTheirParentAlone(t *testing.T) {
	cat := toolcatalog.New()
	root := cat.Toolset("s")
	nested := root.WithSkill("guide").Under("/api/").Under("/p/{id}")
	if pattern, _ := nested.Handle("GET /x", http.NotFoundHandler(), named(toolcatalog.Tool{Name: "b", Input: byID{}})); pattern != "GET /x" {
		t.Errorf("the pattern became %q", pattern)
	}
	nested.Describe("GET", named(toolcatalog.Tool{Name: "c", Input: byID{}, Skill: "own", MaxResultChars: 9}))
	root.Under("/v1").Describe("GET z", named(toolcatalog.Tool{Name: "d"}))
	root.Describe("GET /y", named(toolcatalog.Tool{Name: "a"}))
	var got []string
	for _, made := range resolve(t, cat).Tools {
		got = append(got, fmt.Sprint(made.Path, ",", made.Skill, ",", made.MaxResultChars))
	}
	if want := []string{"/y,,0", "/api/p/{id}/x,guide,0", "/api/p/{id},own,9", "/v1/z,,0"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSchemaRegisteredAfterItsUse(t *testing.T) {
	type decimal struct{ Digits []byte }
	cat := toolcatalog.New()
	cat.Toolset("s").Describe("GET /a", named(toolcatalog.Tool{Output: struct{ Price *decimal }{}}))
	toolcatalog.RegisterSchema[decimal](cat, `{"type":"string"}`)
	if got := resolve(t, cat).Tools[0].Output.Schema.Property("Price").Types; got != schema.String|schema.Null {
		t.Errorf("the types are %b", got)
	}
}

func TestRouteList(t *testing.T) {
	cat := toolcatalog.New()
	cat.Toolset("s").Describe("DELETE /p/{id}", named(toolcatalog.Tool{Input: byID{}}))
	cat.Reserve("DELETE /p/all")
	if err := cat.Check(); err != nil {
		t.Errorf("a reserved route was taken for a complete list: %v", err)
	}

	cat.Route("GET", "/p/:id")
	cat.Route("", "/*")
	if err := cat.Check(); err == nil || !strings.Contains(err.Error(), "no route DELETE /p/{id}") {
		t.Errorf("with another method and a catch-all: %v", err)
	}

	cat.Route("DELETE", "/p/{key:[0-9]+}")
	try(t, cat, mirror, map[string]string{`{"id":"7"}`: "got ? ", `{"id":"x"}`: "must match"})
}

type badSchema int

func (badSchema) JSONSchema() []byte { return []byte(`{"type":"whole"}`) }

func TestEveryMistakeIsReportedAtOnce(t *testing.T) {
	type spec = toolcatalog.Tool
	cat := toolcatalog.New()
	ts := cat.Toolset("s")
	want := map[string]string{}
	add := func(name, pattern, problem string, s spec) {
		s.Name = name
		ts.Describe(pattern, named(s))
		want[fmt.Sprintf("tool %q: ", name)] = problem
	}
	add("9lives", "GET /a", "illegal", spec{})
	add(strings.Repeat("n", 65), "GET /a", "illegal", spec{})
	add("blank", "GET /a", "no description", spec{Description: " "})
	add("long", "GET /a", "2049 bytes", spec{Description: strings.Repeat("a", 2049)})
	add("no_method", "/a", `"GET /a"`, spec{})
	add("no_slash", "GET a/b", "invalid", spec{})
	add("no_field", "GET /a/{id}", `path:"id"`, spec{})
	add("no_wildcard", "GET /a", "has no wildcard", spec{Input: byID{}})
	add("get_body", "GET /a", "has no body", spec{Input: struct{ Body Issue }{}})
	add("credential", "GET /a", "carries a credential", spec{Input: struct {
		Key string `header:"x-api-key"`
	}{}})
	add("untagged", "POST /a", "no place in the request", spec{Input: struct{ Title string }{}})
	add("not_struct", "POST /a", "not a struct", spec{Input: ""})
	add("object_query", "GET /a", "deepObject", spec{Input: struct {
		F Issue `query:"f"`
	}{}})
	add("option", "GET /a", `"coma" is unknown`, spec{Input: struct {
		F []int `query:"f,coma"`
	}{}})
	add("same_header", "GET /a", "another field", spec{Input: struct {
		A string `header:"X-A"`
		B string `header:"x-a"`
	}{}})
	add("xml", "POST /a", "must be a string", spec{Input: struct {
		Body Issue `contentType:"application/xml"`
	}{}})
	add("own_schema", "GET /a", "JSONSchema returns an invalid schema", spec{Output: badSchema(0)})
	add("hide_unknown", "GET /a/{id}", "the arguments are [id]", spec{Input: byID{}, Hide: []string{"idd"}})
	add("hide_required", "GET /a/{id}", "cannot be hidden", spec{Input: byID{}, Hide: []string{"id"}})
	add("fix_invalid", "GET /a/{id}", "fixed value", spec{Input: byID{}, Fix: map[string]any{"id": 1}})
	add("hints", "GET /a", "both read-only and destructive", spec{Destructive: new(true)})
	add("permission", "GET /a", "permissions is empty", spec{Permissions: []string{""}})
	add("twice", "GET /a", "", spec{})
	add("twice", "GET /b", "both GET /a and GET /b", spec{})
	for i, c := range [][2]string{{"All", "every toolset"}, {"a,b", "illegal"}, {"S", "differ only in case"}} {
		ts = cat.Toolset(c[0])
		add(fmt.Sprint("toolset", i), "GET /a", c[1], spec{})
	}
	toolcatalog.AddFunc(cat.Toolset("s"), func(context.Context, byID) (string, error) { return "", nil }, named(spec{Name: "func_tags"}))
	want[`tool "func_tags": `] = "use a json tag"
	toolcatalog.AddPrompt(cat, func(context.Context, struct{ L []int }) (string, error) { return "", nil }, toolcatalog.Prompt{Name: "p", Description: "P."})
	want[`prompt "p": `] = "typed as text"
	toolcatalog.RegisterSchema[Issue](cat, `{`)
	want["the schema registered for toolcatalog_test.Issue"] = "invalid"
	cat.Reserve("GET /{")
	want["the reserved route"] = "invalid"

	err := cat.Check()
	if err == nil {
		t.Fatal("no error")
	}
	lines := strings.Split(err.Error(), "\n")
	for subject, problem := range want {
		if !slices.ContainsFunc(lines, func(l string) bool { return strings.HasPrefix(l, subject) && strings.Contains(l, problem) }) {
			t.Errorf("no line says %s… %s", subject, problem)
		}
	}
	if again := cat.Check(); len(lines) != len(want) || again.Error() != err.Error() {
		t.Errorf("got %d lines, want the same %d each time:\n%v", len(lines), len(want), err)
	}
}
