package openapi_test

import (
	"bytes"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi2"
	"github.com/getkin/kin-openapi/openapi2conv"
	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"

	"github.com/portico/portico/toolcatalog"
	"github.com/portico/portico/toolcatalog/openapi"
)

// Every operation becomes a tool that no host refuses, and arguments made from
// its advertised schema alone give a request that kin-openapi accepts.
func TestCorpus(t *testing.T) {
	dir := corpus(t)
	for _, name := range append(must(filepath.Glob(dir+"/*.gz")), must(filepath.Glob(dir+"/examples/*"))...) {
		t.Run(filepath.Base(name), func(t *testing.T) { checkDocument(t, read(name)) })
	}
}

func checkDocument(t *testing.T, document []byte) {
	operations := map[string]openapi.Operation{}
	cat := toolcatalog.New()
	report, err := openapi.Add(cat, document, openapi.Config{All: true, BasePath: "/", Customize: func(op openapi.Operation, tool *openapi.Tool) {
		operations[tool.Name] = op
	}})
	if err != nil {
		t.Fatal(err)
	}
	api := &judge{spec: loadIndependently(t, document), relaxed: loadIndependently(t, relax(document))}
	count := 0
	for _, item := range api.spec.Paths.Map() {
		count += len(item.Operations())
	}
	if len(report.Tools) != count {
		t.Errorf("%d of %d operations became tools; skipped: %v", len(report.Tools), count, report.Skipped)
	}
	srv, session := connect(t, cat, api)
	snapshot := srv.Snapshot()
	for _, fault := range toolcatalog.Lint(snapshot).Faults() {
		t.Error(fault)
	}

	needRelaxing, unjudged := 0, 0
	for _, tool := range snapshot.Tools {
		if len(tool.InputSchema) > 20_000 || len(tool.OutputSchema) > 4096 {
			t.Errorf("%s: the schemas have %d and %d bytes", tool.Name, len(tool.InputSchema), len(tool.OutputSchema))
		}
		var input advertised
		if err := json.Unmarshal(tool.InputSchema, &input); err != nil {
			t.Fatal(err)
		}
		// Portico's own offset takes only what an earlier result gave.
		maps.DeleteFunc(input.Properties, func(_ string, arg *advertised) bool {
			return strings.Contains(arg.Description, "_info.nextOffset")
		})
		api.op = operations[tool.Name]
		relaxed := false
		for _, g := range []generator{{0, false}, {0, true}, {1, true}} {
			arguments := g.object(&input)
			api.reached = false
			text, _ := call(t, session, tool.Name, arguments)
			switch {
			case !api.reached:
				t.Errorf("%s: no request was made\narguments: %.400s\nresult: %.300s", tool.Name, must(json.Marshal(arguments)), text)
			case api.strictErr == nil:
			case api.relaxedErr == nil:
				relaxed = true
			case !beyondTheValidator.MatchString(tool.Name):
				t.Errorf("%s: %.600v\narguments: %.400s", tool.Name, api.relaxedErr, must(json.Marshal(arguments)))
			}
		}
		if relaxed {
			needRelaxing++
		} else if beyondTheValidator.MatchString(tool.Name) {
			unjudged++
		}
	}
	t.Logf("%d tools: %d valid only against the relaxed document, %d beyond the validator", len(snapshot.Tools), needRelaxing, unjudged)
}

// For these only the method and path are judged. No value meets the quirks' allOf,
// or directCircular's type, which requires itself. In the rest, kin-openapi cannot
// decode an object in a styled form field.
var beyondTheValidator = regexp.MustCompile(`^quirks_.*[iI]ncompatible|^form_?[dD]ata_.*[eE]xploded$|^directCircular$`)

// relax rewrites what a document says but cannot mean, or a tool cannot do: a
// oneOf whose choices overlap, a closed type that others extend, a form with no
// type, and cookies.
func relax(document []byte) []byte {
	var root any
	if json.Unmarshal(document, &root) != nil {
		return document
	}
	var walk func(v any, extended bool)
	walk = func(v any, extended bool) {
		list, _ := v.([]any)
		for _, item := range list {
			walk(item, extended)
		}
		o, _ := v.(map[string]any)
		if ref, ok := o["$ref"].(string); ok && extended {
			target := root
			for step := range strings.SplitSeq(strings.TrimPrefix(ref, "#/"), "/") {
				target = target.(map[string]any)[step]
			}
			delete(target.(map[string]any), "additionalProperties")
		}
		if extended || o["discriminator"] != nil {
			delete(o, "additionalProperties")
			delete(o, "discriminator")
		}
		if items, ok := o["items"].(map[string]any); ok && len(items) == 0 {
			items["nullable"] = true // kin-openapi decodes a form field of no type as null
		}
		if choices, ok := o["oneOf"].([]any); ok && o["anyOf"] == nil {
			o["anyOf"] = choices
			delete(o, "oneOf")
		}
		if parameters, ok := o["parameters"].([]any); ok {
			o["parameters"] = slices.DeleteFunc(parameters, func(p any) bool { m, _ := p.(map[string]any); return m["in"] == "cookie" })
		}
		form, _ := o["multipart/form-data"].(map[string]any)
		if schema, _ := form["schema"].(map[string]any); schema["properties"] != nil {
			schema["type"] = "object"
		}
		for key, member := range o {
			walk(member, key == "allOf")
		}
	}
	walk(root, false)
	return must(json.Marshal(root))
}

func loadIndependently(t *testing.T, document []byte) *openapi3.T {
	var old openapi2.T
	if json.Unmarshal(document, &old) == nil && old.Swagger != "" {
		return must(openapi2conv.ToV3(&old))
	}
	spec, err := openapi3.NewLoader().LoadFromData(document)
	if err != nil {
		t.Fatal(err)
	}
	return spec
}

// A judge is an API that checks each request against the operation that is being called.
type judge struct {
	spec, relaxed *openapi3.T
	op            openapi.Operation

	reached               bool // with the operation's method and path
	strictErr, relaxedErr error
}

var wildcard = regexp.MustCompile(`\\\{([^}]*)\\\}`)

func (j *judge) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	template, _, _ := strings.Cut(j.op.Path, "#")
	template = regexp.QuoteMeta(template)
	values := regexp.MustCompile("^" + wildcard.ReplaceAllString(template, "([^/]+)") + "$").FindStringSubmatch(r.URL.Path)
	if values == nil || r.Method != j.op.Method {
		http.Error(w, "the request went to "+r.Method+" "+r.URL.Path, http.StatusNotFound)
		return
	}
	params := map[string]string{}
	for i, name := range wildcard.FindAllStringSubmatch(template, -1) {
		params[name[1]] = values[i+1]
	}
	body := must(io.ReadAll(r.Body))
	check := func(spec *openapi3.T) error {
		r := r.Clone(r.Context())
		r.Body = io.NopCloser(bytes.NewReader(body))
		item := spec.Paths.Value(j.op.Path)
		return openapi3filter.ValidateRequest(r.Context(), &openapi3filter.RequestValidationInput{
			Request: r, PathParams: params,
			Route:   &routers.Route{Spec: spec, Path: j.op.Path, PathItem: item, Method: r.Method, Operation: item.GetOperation(r.Method)},
			Options: &openapi3filter.Options{AuthenticationFunc: openapi3filter.NoopAuthenticationFunc, SkipSettingDefaults: true},
		})
	}
	j.reached = true
	if j.strictErr = check(j.spec); j.strictErr != nil {
		j.relaxedErr = check(j.relaxed)
	}
	w.WriteHeader(http.StatusNoContent)
}
