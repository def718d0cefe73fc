package openapi_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/text/encoding/unicode"

	"github.com/portico/portico/internal/schema"
	"github.com/portico/portico/toolcatalog"
	"github.com/portico/portico/toolcatalog/openapi"
)

func TestFilesAsSaved(t *testing.T) {
	const yaml = "openapi: 3.0.3\npaths:\n  /a:\n    get:\n      description: |\n        Café\n        two\n      responses:\n        '200':\n          content: {application/json: {schema: {type: integer}}}\n"
	const json = `{"openapi":3.0,` + "\n" + `"paths":{"/a":{"get":{"description":"Café\ntwo","responses":{"200":{"content":{"application/json":{"schema":{"type":"integer"}}}}}}}}}`
	for _, clean := range []string{yaml, json} {
		wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
		for _, document := range []string{clean, "\uFEFF" + clean, strings.ReplaceAll(clean, "\n", "\r\n"), wide, strings.NewReplacer("'", "", "3.0.3", "3.0").Replace(clean)} {
			set, _ := load(t, document, all)
			if made := set.Tools[0]; made.Description != "Café\ntwo" || made.Output.Schema.Types != schema.Integer {
				t.Errorf("%q gave %+v", document, made)
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	bomb := v30 + "a0: &a0 [x]\n"
	for i := range 30 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d,", i), 9))
	}
	for _, c := range [][2]string{
		{bomb, "alias"},
		{v30 + "a: &a " + strings.Repeat("x", 1<<20) + "\nb: [" + strings.Repeat("*a,", 70) + "]", "alias"},
		{v30 + "a: &a [*a]", "contains itself"},
		{v30 + strings.Repeat(" ", 64<<20), "64 MiB"},
		{`{"a":` + strings.Repeat("[", 20_000), "depth"},
		{"", "empty"},
		{v30 + "paths: {}\n---\n" + v30, "more than one YAML document"},
		{"<html></html>", "not an OpenAPI document"},
		{"openapi: 4.0.0", "not supported"},
		{"{\"openapi\":\"3.0\",\n\"paths\":{]}", "JSON: line 2"},
		{v30 + "paths: [\n", "YAML"},
		{"{\"openapi\":\"3.0\",\n\"x\":\"caf\xe9\"}", "UTF-8"},
	} {
		if _, err := openapi.Add(toolcatalog.New(), []byte(c[0]), all); err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%.40q: %v; want %q", c[0], err, c[1])
		}
	}
}

func TestOtherFiles(t *testing.T) {
	cat := toolcatalog.New()
	_, err := openapi.AddFS(cat, fstest.MapFS{
		"api/main.yaml":    {Data: []byte(v30 + "paths: {/a: {$ref: paths/a.yaml}}\nx-id: {type: integer}")},
		"api/paths/a.yaml": {Data: []byte(`post: {requestBody: {content: {application/json: {schema: {$ref: "../../my%20types.json#/T"}}}}}`)},
		"my types.json":    {Data: []byte(`{"T":{"properties":{"id":{"$ref":"api/main.yaml#/x-id"},"next":{"$ref":"#/T"}}}}`)},
	}, "api/main.yaml", all)
	if err != nil {
		t.Fatal(err)
	}
	got := string(input(resolve(t, cat).Tools[0]).Property("requestBody").AppendJSON(nil))
	if got != `{"type":"object","properties":{"id":{"type":"integer"},"next":{"type":"object"}}}` {
		t.Error(got)
	}
}

func TestReferencesStayInside(t *testing.T) {
	const parameter = "{name: p, in: query}"
	remote := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a reference was fetched") }))
	defer remote.Close()
	dir := t.TempDir()
	outside, api := filepath.Join(dir, "outside.yaml"), filepath.Join(dir, "api")
	document := v30 + "paths:\n"
	refs := []string{"inside.yaml", "../outside.yaml", "%2e%2e/outside.yaml", `..\outside.yaml`, outside, "file://" + outside, "link.yaml", remote.URL + "/p.yaml"}
	for i, ref := range refs {
		document += fmt.Sprintf("  /%d: {get: {parameters: [{$ref: %q}]}}\n", i, ref)
	}
	for _, err := range []error{
		os.Mkdir(api, 0o700), os.WriteFile(outside, []byte(parameter), 0o600), os.WriteFile(filepath.Join(api, "inside.yaml"), []byte(parameter), 0o600),
		os.Symlink(outside, filepath.Join(api, "link.yaml")), os.WriteFile(filepath.Join(api, "main.yaml"), []byte(document), 0o600),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	report, err := openapi.AddFile(toolcatalog.New(), filepath.Join(api, "main.yaml"), all)
	if err != nil || fmt.Sprint(report.Tools) != "[get_0]" || len(report.Skipped) != len(refs)-1 {
		t.Errorf("%+v, %v", report, err)
	}
}

// Whatever loads must pass the catalogue's checks, so that no flaw in one operation takes the others down.
func FuzzAdd(f *testing.F) {
	f.Add([]byte(shop))
	f.Add(petstore)
	f.Add([]byte(`{"swagger":"2.0","basePath":"/v","paths":{"/a/{b=c/*}/:d?e={e}#f":{"post":{"tags":["all"],"parameters":[{"name":"d","in":"path"},{"name":"f","in":"formData","type":"file"},{"in":"body","schema":{"$ref":"#/definitions/A"}}]}}},"definitions":{"A":{"discriminator":"t"},"B":{"allOf":[{"$ref":"#/definitions/A"}]}}}`))
	f.Fuzz(func(t *testing.T, document []byte) {
		cat := toolcatalog.New()
		if _, err := openapi.Add(cat, document, all); err != nil {
			return
		}
		for _, made := range resolve(t, cat).Tools {
			input(made)
			schema.NewCleaner().Output(made.Output.Schema, 0)
		}
	})
}
