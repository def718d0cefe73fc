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

// wire answers with the request as it would be on the wire, a multipart body's boundaries aside.
func wire(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	mediaType, boundary, _ := strings.Cut(r.Header.Get("Content-Type"), "; boundary=")
	text := fmt.Sprint("got ", r.RequestURI, " ", r.Header.Get("Cookie"), " ", mediaType, " ", string(body))
	if boundary != "" {
		text = strings.NewReplacer("--"+boundary+"--", "", "--"+boundary, "", "Content-Disposition: form-data;", "").Replace(text)
	}
	w.Header().Set("Content-Type", "text/plain")
	_, _ = io.WriteString(w, strings.Join(strings.Fields(text), " "))
}

type calls = map[string]string

func TestRequestsFromDocuments(t *testing.T) {
	const (
		v2, v30, v31, v32 = "swagger: '2.0'\n", "openapi: 3.0.4\n", "openapi: 3.1.1\n", "openapi: 3.2.0\n"
		json, form        = "got /p application/json ", "got /p application/x-www-form-urlencoded "
	)
	at := func(path, method, operation string) string {
		return fmt.Sprintf("paths: {%q: {%s: {operationId: t, %s}}}\n", path, method, operation)
	}
	get := func(parameters string) string { return at("/p", "get", "parameters: ["+parameters+"]") }
	content := func(method, forms string) string { return at("/p", method, "requestBody: {content: {"+forms+"}}") }
	body := func(schema string) string { return content("post", "application/json: {schema: "+schema+"}") }
	id := func(more string) string {
		return v31 + at("/p/{id}", "get", "parameters: [{name: id, in: path, "+more+"}]")
	}
	slash, noSlash := calls{`{"id":"a/b"}`: "got /p/a%2Fb"}, calls{`{"id":"a/b"}`: `must not contain "/"`}

	for name, c := range map[string]struct {
		document string
		calls    calls
	}{
		"slash in a pattern":   {id(`schema: {pattern: "^[a-z/]+$"}`), slash},
		"slash in an enum":     {id(`schema: {enum: [a/b]}`), slash},
		"slash in examples":    {id(`examples: {one: {value: x%2Fy}}`), slash},
		"slash in a schema's":  {id(`schema: {examples: [x/y]}`), slash},
		"slash not ruled out":  {id(`schema: {pattern: "^[^/]*.*$"}`), noSlash},
		"slash opted out":      {id(`example: a/b, x-mcp: {slashes: false}`), noSlash},
		"opt-in beside a $ref": {v30 + at("/p/{id}", "get", `parameters: [{$ref: "#/x-id", x-mcp: {slashes: true}}]`) + "x-id: {name: id, in: path}", slash},
		"reserved expansion":   {v30 + at("/{+scope}/p", "get", "summary: s"), calls{`{"scope":"a/b"}`: "got /a/b/p"}},

		"ASP.NET's list of types": {v30 + content("patch", `application/json-patch+json: {schema: &s {properties: {a: {}}}},
 application/json: {schema: *s}`), calls{`{"requestBody":{"a":1}}`: json + `{"a":1}`, `{"requestBody":[]}`: "must be an object"}},
		"ASP.NET's patch": {v30 + content("patch", `application/json: {schema: &s {items: {properties: {op: {}}}}},
 application/json-patch+json: {schema: *s}`), calls{`{"requestBody":[]}`: "got /p application/json-patch+json []"}},
		"a file or its address": {v30 + content("post", `application/json: {schema: {properties: {url: {}}}},
 multipart/form-data: {schema: {properties: {f: {format: binary}}}}, application/xml: {schema: {properties: {x: {}}}},
 text/csv: {schema: {type: string}}`), calls{
			`{"requestBody":{"url":"u"}}`:           json + `{"url":"u"}`,
			`{"requestBody":"a,b"}`:                 "got /p text/csv a,b",
			`{"requestBody":{"f":{"base64":"eA"}}}`: `got /p multipart/form-data name="f"; filename="f" Content-Type: application/octet-stream x`,
		}},
		"a patch cannot reach a hidden member": {v30 + at("/p", "patch", `x-mcp: {hide: [requestBody.admin]}, requestBody: {content: {
 application/json-patch+json: {}, application/merge-patch+json: {schema: {properties: {admin: {}, a: {}}}}}}`),
			calls{`{"requestBody":[{"op":"add","path":"/admin","value":true}]}`: "must be an object"}},

		"near misses": {v30 + body(`{properties: {dryRun: {}, id: {}, line1: {}, label: {}, labels: {readOnly: true},
 steps: {items: {oneOf: [{properties: {maxAge: {}}}, {properties: {max_size: {}}}]}},
 env: {properties: {color: {}}, additionalProperties: {properties: {keyRef: {}}}}}}`), calls{
			`{"requestBody":{"dry-run":true}}`:                   `did you mean "dryRun"?`,
			`{"requestBody":{"dyrRun":true}}`:                    `did you mean "dryRun"?`,
			`{"requestBody":{"steps":[{},{"maxSize":1}]}}`:       `requestBody.steps[1].maxSize is not a known member; did you mean "max_size"?`,
			`{"requestBody":{"env":{"A":{"key_ref":1}}}}`:        `did you mean "keyRef"?`,
			`{"requestBody":{"env":{"colour":{}}}}`:              json + `{"env":{"colour":{}}}`,
			`{"requestBody":{"_id":1,"line2":1,"labels":1}}`:     json + `{"_id":1,"line2":1,"labels":1}`,
			`{"requestBody":{"dryRun":1,"dryRuns":1,"extra":1}}`: json + `{"dryRun":1,"dryRuns":1,"extra":1}`,
		}},
		"a near miss below what is advertised": {v30 + body(`{$ref: "#/x-n"}`) + `x-n: {properties: {dryRun: {}, n: {$ref: "#/x-n"}}}`,
			calls{`{"requestBody":{"n":{"n":{"n":{"dry_run":1}}}}}`: `did you mean "dryRun"?`}},
		"a near miss of a fixed member": {v30 + at("/p", "post", `x-mcp: {fix: {requestBody.dryRun: true}},
 requestBody: {content: {application/json: {schema: {properties: {dryRun: {}}}}}}`), calls{`{"requestBody":{"dry_run":false}}`: cannotSend}},

		"int or string": {v30 + body(`{additionalProperties: {x-kubernetes-int-or-string: true}}`),
			calls{`{"requestBody":{"a":80,"b":"80"}}`: json + `{"a":80,"b":"80"}`}},
		"swaggo's RawMessage": {v30 + body(`{$ref: "#/x-d/json.RawMessage"}`) + `x-d: {json.RawMessage: {type: array, items: {type: integer}}}`,
			calls{`{"requestBody":"a"}`: json + `"a"`}},
		"null in Swagger 2": {v2 + at("/p", "put", `parameters: [{name: b, in: body, schema: {required: [r], properties: {r: {type: string},
 no: {type: string, x-nullable: false}, e: {enum: [a]}, l: {items: {properties: {n: {type: integer}}}}}}}]`), calls{
			`{"requestBody":{"r":"","e":null,"l":[{"n":null}]}}`: json + `{"r":"","e":null,"l":[{"n":null}]}`,
			`{"requestBody":{"r":null}}`:                         "but is null",
			`{"requestBody":{"r":"","no":null}}`:                 "but is null",
		}},
		"null in OpenAPI 3": {v30 + body(`{properties: {a: {type: string}}}`), calls{`{"requestBody":{"a":null}}`: "but is null"}},
		"a gateway's maps": {v2 + get(`{name: "n[integer]", in: query, type: boolean}, {name: "f[string]", in: query, type: string},
 {name: "f[date]", in: query, type: string}, {name: m, in: query, type: string, description: This is a request variable of the map type.}`),
			calls{`{"n":{"1":true},"f_string":"a","m":{"k":"v"}}`: "got /p?n%5B1%5D=true&f%5Bstring%5D=a&m%5Bk%5D=v"}},

		"defaults": {v30 + get(`{name: a, in: query, required: true, schema: {default: 1}}, {name: b, in: query, schema: {default: 2}}`),
			calls{`{}`: "got /p?a=1", `{"a":3}`: "got /p?a=3"}},
		"a default that breaks its schema": {v30 + get(`{name: a, in: query, required: true, schema: {enum: [x], default: y}}`), calls{`{}`: "a is required"}},
		"a path's default":                 {id(`schema: {default: me}`), calls{`{}`: "got /p/me"}},
		"a write names its record": {v30 + at("/p/{id}", "delete", "parameters: [{name: id, in: path, schema: {default: 1}}]"),
			calls{`{}`: "id is required"}},
		"a form's default": {v2 + at("/p", "post", `parameters: [{name: g, in: formData, type: string, required: true, default: x},
 {name: u, in: formData, type: string}]`), calls{`{}`: form + "g=x", `{"requestBody":{"u":"1"}}`: form + "u=1&g=x", `{"requestBody":{"g":"y"}}`: form + "g=y"}},

		"objects in a form": {v30 + content("post", `application/x-www-form-urlencoded: {schema: {type: object},
 encoding: {x: {explode: true}, y: {style: form}}}`), calls{
			`{"requestBody":{"a":{"n":1},"n":2}}`:       form + "a=%7B%22n%22%3A1%7D&n=2",
			`{"requestBody":{"x":{"n":1},"y":{"m":2}}}`: form + "n=1&m=2",
			`{"requestBody":{"x":{"n":1},"y":{"n":2}}}`: "same name as another field",
		}},
		"an untyped part": {v31 + content("post", `multipart/form-data: {schema: {properties: {f: {}}}}`),
			calls{`{"requestBody":{"f":{"base64":"eA"}}}`: `got /p multipart/form-data name="f"; filename="f" Content-Type: application/octet-stream x`}},
		"an untyped part in 3.0": {v30 + content("post", `multipart/form-data: {schema: {properties: {f: {}}}}`),
			calls{`{"requestBody":{"f":"x"}}`: `got /p multipart/form-data name="f" x`}},
		"allowReserved": {v30 + get(`{name: q, in: query, allowReserved: true}`),
			calls{`{"q":"a/b:c,d%2B%&e=1;+#["}`: "got /p?q=a/b:c,d%2B%25%26e=1%3B%2B%23%5B"}},
		"cookies": {v32 + get(`{name: lang, in: cookie}, {name: raw, in: cookie, style: cookie}, {name: JSESSIONID, in: cookie},
 {name: ids, in: cookie, explode: false, schema: {type: array}}, {name: o, in: cookie, schema: {properties: {a: {}}}}`), calls{
			`{"lang":"a; b","raw":"%2F","ids":[1,2],"o":{"a":1}}`: "got /p lang=a%3B%20b; raw=%2F; ids=1,2; a=1",
			`{"raw":"a; session=1"}`:                              "is sent as a cookie",
			`{"o":{"session":"1"}}`:                               "not a cookie that this tool can send",
			`{"JSESSIONID":"1"}`:                                  "not an argument",
		}},
		"nested collectionFormat": {v2 + get(`{name: q, in: query, type: array, items: {type: array, collectionFormat: pipes, items: {type: string}}}`),
			calls{`{"q":[["a","b"],["c"]]}`: "got /p?q=a%7Cb,c", `{"q":[["a|b"]]}`: "separator"}},
		"white space": {v30 + get(`{name: a, in: query, schema: {pattern: '^[\w\s-]+$'}}, {name: b, in: query, schema: {pattern: '^\\s\S\s$'}}`),
			calls{`{"a":"x\u00a0-","b":"\\sx\u3000"}`: "got /p?a=x%C2%A0-&b=%5Csx%E3%80%80", `{"b":"\\s\u00a0 "}`: "b must be"}},

		"$id": {v31 + body(`{$ref: "https://example.com/s/pet"}`) + `components: {schemas: {
 Pet: {$id: "https://example.com/s/pet", $defs: {n: {type: integer}}, properties: {a: {$ref: "#/$defs/n"}, b: {$ref: tag},
   c: {$ref: "tag#x"}, d: {$ref: "#/components/schemas/Tag"}}},
 Tag: {$id: "https://example.com/s/tag", type: boolean, $defs: {x: {$anchor: x, type: string}}}}}`,
			calls{`{"requestBody":{"a":"1","b":"true","c":1,"d":"true"}}`: json + `{"a":1,"b":true,"c":"1","d":true}`}},
		"$self": {v32 + "$self: https://example.com/api/openapi\nx-n: {type: integer}\n" +
			body(`{properties: {a: {$ref: "https://example.com/api/openapi#/x-n"}, b: {$ref: "openapi#/x-n"}}}`),
			calls{`{"requestBody":{"a":"1","b":"2"}}`: json + `{"a":1,"b":2}`}},
		"defaultMapping": {v32 + body(`{oneOf: [{$ref: "#/components/schemas/Cat"}, {$ref: "#/components/schemas/Other"}],
 discriminator: {propertyName: kind, defaultMapping: Other}}`) + `components: {schemas: {
 Cat: {properties: {lives: {type: integer}}}, Other: {properties: {name: {type: string}}}}}`, calls{
			`{"requestBody":{"name":"a"}}`:               json + `{"name":"a"}`,
			`{"requestBody":{"kind":"Fish"}}`:            json + `{"kind":"Fish"}`,
			`{"requestBody":{"kind":"Cat","lives":"x"}}`: "lives must be an integer",
		}},
		"defaultMapping of a base type": {v32 + body(`{$ref: "#/components/schemas/Pet"}`) + `components: {schemas: {
 Pet: {properties: {kind: {type: string}}, discriminator: {propertyName: kind, defaultMapping: Other}},
 Cat: {allOf: [{$ref: "#/components/schemas/Pet"}, {required: [lives]}]}, Other: {allOf: [{$ref: "#/components/schemas/Pet"}]}}}`,
			calls{`{"requestBody":{}}`: json + `{}`, `{"requestBody":{"kind":"Cat"}}`: "lives is required"}},
		"itemSchema": {v32 + content("post", `application/jsonl: {itemSchema: {type: integer}}`),
			calls{`{"requestBody":[1,"2"]}`: "got /p application/jsonl 1 2"}},
		"json-seq": {v32 + content("post", `application/json-seq: {itemSchema: {}}`),
			calls{`{"requestBody":[1,2]}`: "got /p application/json-seq \x1e1 \x1e2"}},
	} {
		t.Run(name, func(t *testing.T) {
			cat := toolcatalog.New()
			if report, err := openapi.Add(cat, []byte(c.document), openapi.Config{IDs: []string{"t"}}); err != nil {
				t.Fatal(report, err)
			}
			try(t, cat, wire, c.calls)
		})
	}
}

func TestAMisspeltOptInIsAMistake(t *testing.T) {
	_, err := openapi.Add(toolcatalog.New(), []byte(`{"openapi":"3.1.0","paths":{"/p/{id}":{"get":{"x-mcp":{"name":"t"},
		"parameters":[{"name":"id","in":"path","x-mcp":{"slash":true}}]}}}}`), openapi.Config{})
	if !strings.Contains(fmt.Sprint(err), "{slashes: true}") {
		t.Error(err)
	}
}

func TestQueryIsARead(t *testing.T) {
	type input struct{ Body map[string]string }
	server := try(t, routed("QUERY /p", toolcatalog.Tool{Input: input{}}), wire, calls{`{"requestBody":{}}`: "got /p application/json {}"})
	if made := server.Snapshot().Tools[0]; !made.ReadOnly || made.Destructive {
		t.Errorf("%+v", made)
	}
}

func TestAnnotatedCookiesAndPatches(t *testing.T) {
	type input struct {
		Lang string          `cookie:"lang"`
		Body json.RawMessage `contentType:"application/json-patch+json, application/merge-patch+json"`
	}
	try(t, routed("PATCH /p", toolcatalog.Tool{Input: input{}}), wire, calls{
		`{"lang":"de","requestBody":{"a":null}}`: `got /p lang=de application/merge-patch+json {"a":null}`,
		`{"requestBody":[{"op":"test"}]}`:        `got /p application/json-patch+json [{"op":"test"}]`,
	})
	type login struct {
		ID string `cookie:"session_id"`
	}
	if err := routed("GET /p", toolcatalog.Tool{Input: login{}}).Check(); !strings.Contains(fmt.Sprint(err), "credential") {
		t.Error(err)
	}
}

func TestCallSendsASlashAfterTheOptIn(t *testing.T) {
	type opted struct {
		ID string `path:"id,slashes"`
	}
	cat := toolcatalog.New()
	cat.Route("GET", "/p/{id}")
	toolcatalog.AddFunc(cat.Toolset("s"), func(ctx context.Context, in struct{ Opt bool }) (text string, err error) {
		if in.Opt {
			err = toolcatalog.Call(ctx, "GET /p/{id}", opted{"a/b"}, &text)
		} else {
			err = toolcatalog.Call(ctx, "GET /p/{id}", byID{"a/b"}, &text)
		}
		return text, err
	}, named(toolcatalog.Tool{}))
	var log strings.Builder
	server, err := mcpapi.New(mcpapi.Config{Name: "test", PublicURL: "http://localhost", Catalog: cat,
		API: http.HandlerFunc(wire), NoAuth: true, Logger: slog.New(slog.NewTextHandler(&log, nil))})
	if err != nil {
		t.Fatal(err)
	}
	client := mcptest.Connect(t, server, "/mcp", caller.Identity{CanWrite: true})
	var got string
	if client.Call("t", `{"Opt":true}`, &got); got != "got /p/a%2Fb" {
		t.Error(got)
	}
	if got := client.CallError("t", `{"Opt":false}`); !strings.Contains(log.String(), "id,slashes") {
		t.Errorf("%s\n%s", got, &log)
	}
}

func TestTheSuggestedLineServesASubtreeHandler(t *testing.T) {
	for _, pattern := range []string{"GET /f/{id...}", "GET /f/{id}"} {
		mux := http.NewServeMux()
		for _, own := range []string{"GET /f/", "GET /f/all", "GET /health"} {
			mux.HandleFunc(own, wire)
		}
		cat := routed(pattern, toolcatalog.Tool{Input: byID{}})
		config := mcpapi.Config{Name: "test", PublicURL: "http://localhost", Catalog: cat, API: mux, NoAuth: true}
		if _, err := mcpapi.New(config); !strings.Contains(fmt.Sprint(err), `cat.Router("/f", router)`) {
			t.Fatal(err)
		}
		cat.Router("/f", mux)
		if _, err := mcpapi.New(config); err != nil {
			t.Fatal(err)
		}
		try(t, cat, mux.ServeHTTP, calls{`{"id":"a"}`: "got /f/a", `{"id":"health"}`: "got /f/health", `{"id":"all"}`: "another route"})
	}
}
