package openapi_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/portico/portico/toolcatalog"
	"github.com/portico/portico/toolcatalog/openapi"
)

// doubtful has an operation or a parameter in each kind of place where one can be written.
var doubtful = fstest.MapFS{
	"api.yaml": {Data: []byte(v30 + `paths:
  /logout: {GET: {operationId: a, summary: Log out, tags: [kept]}}
  /it's/search: {post: {operationId: b, summary: Search pages, x-mcp: true}}
  /count: {x-mcp: {toolset: s}, post: {operationId: c, summary: Count pages}}
  /shared/{branch}:
    get: {operationId: d, summary: S, parameters: [{$ref: "#/components/parameters/a~1b"}]}
    put: {operationId: e, summary: S, parameters: [{$ref: "#/components/parameters/a~1b"}]}
  /item/{path}: {parameters: [{name: path, in: path}], get: {operationId: f, summary: S, parameters: [{name: path, in: query}]}}
  /undeclared/{dir}: {get: {operationId: g, summary: S}}
  /within/{ref}: {$ref: "#/components/pathItems/within"}
  /outside/{ref}/{url}: {$ref: "#/components/pathItems/outside"}
  /fine/{path}/{branch}/{ref}/{dir+}:
    get:
      operationId: j
      summary: Delete nothing
      x-mcp: {readOnly: true, enabled: auto}
      parameters:
        - {name: path, in: path, example: a/b}
        - {name: branch, in: path, schema: {type: integer}}
        - {name: ref, in: path, x-mcp: {slashes: false}}
components:
  parameters: {a/b: {name: branch, in: path}}
  pathItems:
    within: {get: {operationId: h, parameters: [{name: ref, in: path}]}}
    outside: {$ref: item.yaml}
`)},
	"item.yaml": {Data: []byte(`{get: {operationId: i, parameters: [{name: ref, in: path}, {$ref: url.yaml}]}}`)},
	"url.yaml":  {Data: []byte(`{name: url, in: path, schema: {type: string}}`)},
}

func TestAcceptedSuggestionsSettleEachDoubt(t *testing.T) {
	add := func(cfg openapi.Config) *openapi.Report {
		t.Helper()
		report, err := openapi.AddFS(toolcatalog.New(), doubtful, "api.yaml", cfg)
		if err != nil || len(report.Skipped) > 0 {
			t.Fatal(report, err)
		}
		return report
	}
	var found []string
	var actions strings.Builder
	for _, s := range add(all).Suggestions {
		found = append(found, strings.Join(s.Tools, "+")+":"+strings.TrimPrefix(s.Rule, "probably-"))
		fmt.Fprintf(&actions, "- target: %q\n  update: %s\n", s.Target, strings.Replace(s.Update, `""`, "Words", 1))
	}
	const want = "a:writes b:reads c:reads d+e:slashes f:slashes g:slashes h:slashes h:description i:slashes i:slashes " +
		"i:description"
	if got := strings.Join(found, " "); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	accepted := overlaid(actions.String())
	if left := add(accepted).Suggestions; len(left) > 0 {
		t.Errorf("still suggested: %+v", left)
	}
	// Accepting them neither exposes an operation nor withdraws one.
	for want, cfg := range map[string]openapi.Config{"[b c]": {}, "[a b c]": {Tags: []string{"kept"}}} {
		cfg.Overlays = accepted.Overlays
		if got := fmt.Sprint(add(cfg).Tools); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAutoKeepsThePathsChoice(t *testing.T) {
	_, report := load(t, v30+"paths: {/a: {x-mcp: false, get: {x-mcp: {enabled: auto}}}, /b: {get: {}}}", all)
	if fmt.Sprint(report.Tools) != "[get_b]" {
		t.Error(report.Tools)
	}
}
