package openapi_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/portico/portico/toolcatalog"
	"github.com/portico/portico/toolcatalog/openapi"
)

const v32 = "openapi: 3.2.0\n"

func TestOneOperationTakesNoOtherDown(t *testing.T) {
	for entry, want := range map[string]string{
		`{additionalOperations: {"": {}}}`:                                   "not an HTTP method",
		`{additionalOperations: {a b: {}}}`:                                  "not an HTTP method",
		`{delete: {parameters: [{name: owner, in: qurey, required: true}]}}`: `"owner"`,
		`{x-mcp: {name: twice}, get: {}, put: {}}`:                           `the name "twice"`,
		`{get: {parameters: [` + parameters(2001) + `]}}`:                    "over 2000 parameters",
		`{delete: {parameters: [{name: q, in: querystring, required: true, content: {application/json: {schema: {properties: {a: {}}}}}}]}}`: "query string",
	} {
		_, report := load(t, v32+"paths: {/ok: {get: {}}, /a: "+entry+"}", all)
		if fmt.Sprint(report.Tools) != "[get_ok]" || !strings.Contains(fmt.Sprint(report.Skipped), want) {
			t.Errorf("%.60s: %+v", entry, report)
		}
	}
}

func parameters(n int) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, "{name: p%d, in: query},", i)
	}
	return b.String()
}

func TestRepeatedKeysAreReported(t *testing.T) {
	for _, document := range []string{
		v30 + "paths: {/a: {get: {}}, /a: {put: {}, put: {}}, /b: {<<: {get: {}}, get: {}}}",
		`{"openapi":"3.0","paths":{"/a":{"get":{}},"/a":{"put":{},"put":{}}}}`,
	} {
		_, report := load(t, document, all)
		if w := report.Warnings; len(w) != 2 || w[0].Pointer != "/paths/~1a" || w[1].Pointer != "/paths/~1a/put" {
			t.Errorf("%s: %v", document, w)
		}
	}
}

func TestMarksAreNotLost(t *testing.T) {
	set, _ := load(t, v30+`x-op: {}
paths:
  /beside: {delete: {$ref: "#/x-op", x-mcp: false}}
  /empty: {x-mcp: false, delete: {x-mcp: }}
  /capitals: {delete: {X-MCP: false}}
  /admin: {x-mcp: {permissions: [admin]}, delete: {x-mcp: {name: purge}}}
`, all)
	var got []string
	for _, made := range set.Tools {
		got = append(got, fmt.Sprint(made.Name, made.Permissions))
	}
	if fmt.Sprint(got) != "[purge[admin]]" {
		t.Error(got)
	}
}

func TestProblemsCannotSteerATerminal(t *testing.T) {
	const document = v30 + `paths: {"/a\e[2J\n": {get: {operationId: a, parameters: [{$ref: "\e.yaml"}]}}}`
	fsys := fstest.MapFS{"a.yaml": {Data: []byte(document)}}
	report, err := openapi.AddFS(toolcatalog.New(), fsys, "a.yaml", all)
	if err != nil || len(report.Skipped) != 1 {
		t.Fatal(report, err)
	}
	_, err = openapi.AddFS(toolcatalog.New(), fsys, "a.yaml", openapi.Config{IDs: []string{"a"}})
	if text := report.Skipped[0].String() + err.Error(); strings.ContainsAny(text, "\x1b\n") {
		t.Errorf("%q", text)
	}
}

func TestSubtypesInOtherFiles(t *testing.T) {
	for _, mapping := range []string{"", `, mapping: {Pet: pet.yaml, Cat: "main.yaml#/components/schemas/Cat"}`} {
		cat := toolcatalog.New()
		_, err := openapi.AddFS(cat, fstest.MapFS{
			"main.yaml": {Data: []byte(v30 + "paths: {/a: {post: {requestBody: {content: {application/json: {schema: {$ref: pet.yaml}}}}}}}\n" +
				"components: {schemas: {Pet: {$ref: pet.yaml}, Cat: {$ref: cat.yaml}}}")},
			"pet.yaml": {Data: []byte("{type: object, discriminator: {propertyName: k" + mapping + "}}")},
			"cat.yaml": {Data: []byte("allOf: [{$ref: pet.yaml}, {properties: {lives: {}}}]")},
		}, "main.yaml", all)
		if err != nil {
			t.Fatal(err)
		}
		const want = `{"type":"object","anyOf":[{"type":"object","properties":{"k":{"type":"string","enum":["Pet"]}},"required":["k"]},` +
			`{"type":"object","properties":{"k":{"type":"string","enum":["Cat"]},"lives":{}},"required":["k"]}]}`
		if got := string(input(resolve(t, cat).Tools[0]).Property("requestBody").AppendJSON(nil)); got != want {
			t.Errorf("%q: %s", mapping, got)
		}
	}
}
