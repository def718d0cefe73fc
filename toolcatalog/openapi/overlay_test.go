package openapi_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/portico/portico/toolcatalog"
	"github.com/portico/portico/toolcatalog/openapi"
)

const overlayHead = "overlay: 1.0.0\ninfo: {title: T, version: '1'}\nactions:\n"

// overlaid returns a Config that takes every operation, with one overlay for each list of actions.
func overlaid(actions ...string) openapi.Config {
	cfg := all
	for _, a := range actions {
		cfg.Overlays = append(cfg.Overlays, openapi.Overlay{Data: []byte(overlayHead + a)})
	}
	return cfg
}

func TestOverlaysApplyInOrder(t *testing.T) {
	cfg := overlaid("- {target: $..post, update: {x-mcp: {name: first}}}",
		`- {target: "$.paths.*[?@['x-mcp'].name == 'first']['x-mcp'].name", update: second}`)
	cfg.All = false
	if _, report := load(t, shop, cfg); fmt.Sprint(report.Tools) != "[marked second]" {
		t.Error(report.Tools)
	}
}

func TestOverlayFaultsComeWithTheirPosition(t *testing.T) {
	cfg := overlaid("- target: $.info\n\n- target: $.paths['/plane']\n  remove: true\n- target: $.paths.*.put\n")
	cfg.Overlays = append(cfg.Overlays,
		openapi.Overlay{Name: "fix.json",
			Data: []byte("\uFEFF{\"overlay\": \"1.1.0\",\r\n\t\"actions\": [\r\n\t\t{\"target\": \"$.no\"}]}")},
		openapi.Overlay{Data: []byte(shop)}, openapi.Overlay{Data: []byte("overlay: 2.0.0")}, openapi.Overlay{})
	_, err := openapi.Add(toolcatalog.New(), []byte(shop), cfg)
	for _, want := range []string{
		`overlay 1: line 6, action 2: the target $.paths['/plane'] matches nothing`, `the nearest is ["/plain"]`,
		"overlay 1: line 8, action 3: ", "fix.json: line 3, action 1: ", "overlay 3: not an overlay",
		`overlay 4: version "2.0.0"`, "overlay 5: the document is empty",
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v\nlacks %s", err, want)
		}
	}
}

func TestOverlayReachesOperationsInOtherFiles(t *testing.T) {
	files := fstest.MapFS{
		"api.yaml":        {Data: []byte(v30 + "paths: {/pets: {$ref: paths/pets.yaml}}")},
		"paths/pets.yaml": {Data: []byte("{get: {$ref: list.yaml}, delete: {operationId: drop}}")},
		"paths/list.yaml": {Data: []byte("{operationId: list, parameters: [{$ref: '#/x-q'}], x-q: {name: q, in: query}}")},
	}
	report, err := openapi.AddFS(toolcatalog.New(), files, "api.yaml", overlaid(`
- {target: $.paths.*.delete, update: {x-mcp: false}}
- {target: "$.paths.*[?@.operationId == 'list']", update: {x-mcp: {name: pets, hide: [q]}}}`))
	if err != nil || fmt.Sprint(report.Tools) != "[pets]" {
		t.Errorf("%+v, %v", report, err)
	}
}

func TestRemovedOperationStaysAKnownRoute(t *testing.T) {
	set, _ := load(t, v30+`paths: {"/pets/{id}": {delete: {}}, /pets/all: {delete: {}}}`,
		overlaid(`- {target: "$.paths['/pets/all']", remove: true}`))
	if got := send(set, `{"id":"all"}`); !strings.HasPrefix(got, "refused") {
		t.Errorf("the removed operation was reached: %s", got)
	}
	set, _ = load(t, v30+`paths: {"/files/{name}": {get: {}}}`, overlaid(`
- {target: $.paths, update: {"/files/{name+}": {}}}
- {target: "$.paths['/files/{name+}']", copy: "$.paths['/files/{name}']"}
- {target: "$.paths['/files/{name}']", remove: true}`))
	if got := send(set, `{"name":"a"}`); !strings.Contains(got, "GET /files/a") || len(set.Routes.Documented) != 1 {
		t.Errorf("a moved operation is in its own way: %s", got)
	}
}
