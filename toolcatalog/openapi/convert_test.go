package openapi_test

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/portico/portico/internal/argument"
	"github.com/portico/portico/internal/catalog"
	"github.com/portico/portico/internal/request"
	"github.com/portico/portico/internal/schema"
	"github.com/portico/portico/internal/tool"
	"github.com/portico/portico/toolcatalog"
	"github.com/portico/portico/toolcatalog/openapi"
)

var all = openapi.Config{All: true, Logger: slog.New(slog.DiscardHandler)}

const (
	v2  = "swagger: 2.0\n"
	v30 = "openapi: 3.0\n"
	v31 = "openapi: 3.1.0\n"
)

func resolve(t testing.TB, cat *toolcatalog.Catalog) *tool.Set {
	t.Helper()
	set, err := catalog.Of(cat).Resolve()
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func load(t testing.TB, document string, cfg openapi.Config) (*tool.Set, *openapi.Report) {
	t.Helper()
	cat := toolcatalog.New()
	report, err := openapi.Add(cat, []byte(document), cfg)
	if err != nil {
		t.Fatal(err)
	}
	return resolve(t, cat), report
}

func input(made *tool.Tool) *schema.Schema {
	return schema.NewCleaner().Input(argument.Schema(made, nil), 0)
}

// send returns the request that a call of the set's first tool makes, or its refusal.
func send(set *tool.Set, arguments string) string {
	made := set.Tools[0]
	values, _, err := argument.New(made, input(made)).Bind(json.RawMessage(arguments))
	if err != nil {
		return "refused: " + err.Error()
	}
	routes, _ := set.Routes.Table("") // only a router can fail
	builder, err := request.New(made, routes)
	if err != nil {
		return err.Error()
	}
	r, err := builder.Build(values, "")
	if err != nil {
		return "refused: " + err.Error()
	}
	query, _ := url.PathUnescape(r.URL.RawQuery)
	mediaType, _, _ := strings.Cut(r.Header.Get("Content-Type"), "; boundary")
	return strings.Join(strings.Fields(fmt.Sprint(r.Method, " ", r.URL.Path, " ", query, " ", r.Header.Get("X-Tag"), " ", mediaType, " ", string(r.Body))), " ")
}

func TestRequests(t *testing.T) {
	for _, c := range []struct{ name, document, arguments, want string }{
		{"server with variables", v30 + `servers: [{url: "{scheme}://{host}:80/{v}/", variables: {v: {default: v2}}}]` + "\npaths: {/a: {get: {}}}", `{}`, "GET /v2/a"},
		{"server with no scheme", v30 + "servers: [{url: api.example.com/v1}]\npaths: {a: {get: {}}}", `{}`, "GET /v1/a"},
		{"operation's server", v30 + "servers: [{url: /v1}]\npaths: {/a: {get: {servers: [{url: ./v3}]}}}", `{}`, "GET /v3/a"},
		{"basePath", v2 + "basePath: /api/\npaths: {/a: {get: {}}}", `{}`, "GET /api/a"},
		{"undeclared and surplus path parameters", v30 + `paths: {"/a/{id}": {get: {parameters: [{name: other, in: path, required: true}]}}}`, `{"id":"7"}`, "GET /a/7"},
		{"repeated wildcard", v30 + `paths: {"/a/{id}/b/{id}": {get: {}}}`, `{"id":"1","id_2":"2"}`, "GET /a/1/b/2"},
		{"colon parameter", v30 + `paths: {"/a/:id/:all/*": {get: {parameters: [{name: id, in: path}]}}}`, `{"id":"1"}`, "GET /a/1/:all/*"},
		{"greedy wildcard", v30 + `paths: {"/f/{key+}": {get: {}}}`, `{"key":"a/b"}`, "GET /f/a/b"},
		{"gateway template", v2 + `paths: {"/v1/{name=shelves/*/books/*}:move": {post: {}}}`, `{"shelvesId":"1","booksId":"2"}`, "POST /v1/shelves/1/books/2:move"},
		{"gateway pattern", v2 + `paths: {"/v1/{parent}/books": {get: {parameters: [{name: parent, in: path, type: string, pattern: "shelves/[^/]+"}]}}}`, `{"shelvesId":"1"}`, "GET /v1/shelves/1/books"},
		{"query in the key", v30 + `paths: {"/a?op=list&q={q}#second": {get: {}}}`, `{"q":"x"}`, "GET /a op=list&q=x"},
		{"aliases", v30 + `paths: {"/a/{id}": {get: {parameters: [{name: id, in: query}, {name: "filter[id]", in: query}, {name: $top, in: query}]}}}`,
			`{"id":"1","id_query":"2","filter_id":"3","top":"4"}`, "GET /a/1 id=2&filter[id]=3&$top=4"},
		{"operation overrides path", v30 + `paths: {/a: {parameters: [{name: x-tag, in: header, schema: {type: integer}}], get: {parameters: [{name: X-Tag, in: header, schema: {type: string}}]}}}`, `{"X-Tag":"t"}`, "GET /a t"},
		{"collection formats", v2 + `paths: {/a: {get: {parameters: [{name: c, in: query, type: array, items: {}}, {name: m, in: query, type: array, collectionFormat: multi}, {name: p, in: query, type: array, collectionFormat: pipes}]}}}`,
			`{"c":[1,2],"m":[1,2],"p":[1,2]}`, "GET /a c=1,2&m=1&m=2&p=1|2"},
		{"styles", v30 + `paths: {/a: {get: {parameters: [{name: d, in: query, style: deepObject, schema: {type: object}}, {name: j, in: query, content: {application/json: {schema: {type: object}}}}]}}}`,
			`{"d":{"k":1},"j":{"k":1}}`, `GET /a d[k]=1&j={"k":1}`},
		{"3.2", "openapi: 3.2.0\n" + `paths: {/a: {additionalOperations: {COPY: {parameters: [{name: q, in: querystring, content: {application/x-www-form-urlencoded: {schema: {properties: {to: {type: string}}}}}}]}}}}`, `{"to":"b"}`, "COPY /a to=b"},
		{"query string with an encoding", v32 + `paths: {/a: {get: {parameters: [{name: q, in: querystring, content: {application/x-www-form-urlencoded: {schema: {properties: {t: {type: array}}}, encoding: {t: {explode: false}}}}}]}}}`, `{"t":[1,2]}`, "GET /a t=1,2"},
		{"query string with any members", v32 + `paths: {/a: {get: {parameters: [{name: q, in: querystring, content: {application/x-www-form-urlencoded: {schema: {type: object}}}}]}}}`, `{"q":{"a":1}}`, "GET /a a=1"},
		{"a scheme's name in another place", v2 + "securityDefinitions: {k: {type: apiKey, in: header, name: key}}\n" + `paths: {/a: {delete: {parameters: [{name: key, in: query}]}}}`, `{"key":"1"}`, "DELETE /a key=1"},
		{"gateway's fixed name", v2 + `paths: {"/v1/{name}": {get: {parameters: [{name: name, in: path, type: string, pattern: users/me}]}}}`, `{}`, "GET /v1/users/me"},
		{"gateway's wildcard", v2 + `paths: {"/v1/{name}": {get: {parameters: [{name: name, in: path, type: string, pattern: .+}], responses: {default: {schema: {$ref: "#/definitions/rpcStatus"}}}}}}`, `{"name":"a/b"}`, "GET /v1/a/b"},
		{"enum as YAML reads it", v30 + `paths: {/a: {get: {parameters: [{name: v, in: query, schema: {type: string, enum: [1.10, true, 007, 2020-01-01]}}]}}}`, `{"v":"1.10"}`, "GET /a v=1.10"},
		{"enum against its own limits", v30 + `paths: {/a: {get: {parameters: [{name: v, in: query, schema: {type: string, maxLength: 1, enum: [MALE]}}]}}}`, `{"v":"MALE"}`, "GET /a v=MALE"},
		{"enum on the array", v2 + `paths: {/a: {get: {parameters: [{name: v, in: query, type: array, items: {type: string}, enum: [x, y]}]}}}`, `{"v":["y"]}`, "GET /a v=y"},
		{"JavaScript pattern", v30 + `paths: {/a: {get: {parameters: [{name: v, in: query, schema: {type: string, pattern: "/^x$/i"}}]}}}`, `{"v":"X"}`, "GET /a v=X"},
		{"body on GET", v30 + `paths: {/a: {get: {requestBody: {content: {"*/*": {}}}}}}`, `{"requestBody":{"q":1}}`, `GET /a application/json {"q":1}`},
		{"JSON is preferred", v30 + `paths: {/a: {patch: {requestBody: {content: {application/xml: {}, application/merge-patch+json: {}}}}}}`, `{"requestBody":{"q":null}}`, `PATCH /a application/merge-patch+json {"q":null}`},
		{"XML only", v30 + `paths: {/a: {put: {requestBody: {content: {application/xml: {schema: {type: object}}}}}}}`, `{"requestBody":"<a/>"}`, "PUT /a application/xml <a/>"},
		{"raw file", v30 + `paths: {/a: {put: {requestBody: {content: {image/*: {}}}}}}`, `{"requestBody":{"base64":"aGk=","type":"image/png"}}`, "PUT /a image/png hi"},
		{"formData", v2 + `paths: {/a: {post: {parameters: [{name: n, in: formData, type: integer}]}}}`, `{"requestBody":{"n":1}}`, "POST /a application/x-www-form-urlencoded n=1"},
		{"formData on GET", v2 + `paths: {/a: {get: {parameters: [{name: n, in: formData, type: integer}]}}}`, `{"n":1}`, "GET /a n=1"},
		{"merge keys", v30 + "x-p: &p {name: a, in: query}\n" + `paths: {/a: {get: {parameters: [*p, {name: b, <<: *p}]}}}`, `{"a":"1","b":"2"}`, "GET /a a=1&b=2"},
	} {
		t.Run(c.name, func(t *testing.T) {
			set, report := load(t, c.document, all)
			if len(set.Tools) != 1 {
				t.Fatal(report.Skipped)
			}
			if got := send(set, c.arguments); got != c.want {
				t.Errorf(" got %s\nwant %s", got, c.want)
			}
		})
	}
}

func TestBodySchemas(t *testing.T) {
	const pets = `Pet: {type: object, discriminator: {propertyName: kind, mapping: {cat: "#/components/schemas/Cat", dog: Dog}}, properties: {kind: {type: string}}},
    Cat: {allOf: [{$ref: "#/components/schemas/Pet"}, {properties: {lives: {type: integer}}}]}, Dog: {allOf: [{$ref: "#/components/schemas/Pet"}]}`
	const cat = `{"type":"object","properties":{"kind":{"type":"string","enum":["cat"]},"lives":{"type":"integer"}},"required":["kind"]}`
	const dog = `{"type":"object","properties":{"kind":{"type":"string","enum":["dog"]}},"required":["kind"]}`
	for _, c := range []struct{ name, version, body, schemas, want string }{
		{"subtypes", v30, `{$ref: "#/components/schemas/Pet"}`, pets, `{"type":"object","anyOf":[` + cat + `,` + dog + `]}`},
		{"subtypes through a wrapper", v30, `{nullable: true, allOf: [{$ref: "#/components/schemas/Pet"}]}`, pets,
			`{"type":["object","null"],"anyOf":[` + strings.Replace(cat, `"object"`, `["object","null"]`, 1) + `,` + dog + `]}`},
		{"subtypes that the base lists", v30, `{$ref: "#/components/schemas/Pet"}`,
			strings.Replace(pets, "Pet: {", `Pet: {oneOf: [{$ref: "#/components/schemas/Cat"}, {$ref: "#/components/schemas/Dog"}], `, 1),
			`{"type":"object","properties":{"kind":{"type":"string"}},"anyOf":[` + cat + `,` + dog + `]}`},
		{"subtypes by name", v30, `{$ref: "#/components/schemas/A"}`, `A: {type: object, discriminator: t}, B: {allOf: [{$ref: "#/components/schemas/A"}]}`,
			`{"type":"object","anyOf":[{"type":"object","properties":{"t":{"type":"string","enum":["A"]}},"required":["t"]},{"type":"object","properties":{"t":{"type":"string","enum":["B"]}},"required":["t"]}]}`},
		{"3.0 ignores limits beside a $ref", v30, `{$ref: "#/components/schemas/S", maxLength: 1, description: D}`, `S: {type: string}`, `{"type":"string","description":"D"}`},
		{"3.1 keeps them", v31, `{$ref: "#/components/schemas/S", maxLength: 1}`, `S: {type: string}`, `{"type":"string","maxLength":1}`},
		{"flaws", v30, `{properties: {n: {type: Int, required: true, minimum: "1"}, gone: {$ref: "#/nope"}, odd: {type: thing}}}`, ``,
			`{"type":"object","properties":{"n":{"type":"integer","minimum":1},"gone":{},"odd":{}},"required":["n"]}`},
	} {
		set, _ := load(t, c.version+`paths: {/a: {post: {requestBody: {content: {application/json: {schema: `+c.body+"}}}}}}\ncomponents: {schemas: {"+c.schemas+"}}", all)
		if got := string(input(set.Tools[0]).Property("requestBody").AppendJSON(nil)); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.name, got, c.want)
		}
	}
}

func TestTextAndOutput(t *testing.T) {
	set, report := load(t, v30+`paths:
  /a:
    get:
      summary: Get a
      description: At length.
      tags: [User Accounts, other]
      responses:
        400: {content: {application/json: {schema: {type: string}}}}
        200: {content: {text/csv: {}}}
        201: {content: {application/hal+json: {schema: {type: integer}}}}
        202: {$ref: "#/gone"}
`, all)
	made := set.Tools[0]
	if made.Title != "Get a" || made.Description != "Get a\n\nAt length." || made.Toolset != "User-Accounts" || !made.Hints.ReadOnly {
		t.Errorf("%+v", made)
	}
	if made.Output.Schema.Types != schema.Integer || !slices.Equal(made.Output.MediaTypes, []string{"text/csv", "application/hal+json"}) {
		t.Errorf("%+v", made.Output)
	}
	if len(report.Warnings) != 1 || report.Warnings[0].Pointer != "/paths/~1a/get/responses/202" {
		t.Error(report.Warnings)
	}
}

func TestCredentialsAreNoArguments(t *testing.T) {
	set, _ := load(t, v2+`securityDefinitions: {q: {type: apiKey, in: query, name: sig}, h: {type: apiKey, in: header, name: X-Who}}
paths: {/a: {post: {parameters: [{name: sig, in: query, required: true}, {name: sig, in: formData}, {name: x-who, in: header},
  {name: Authorization, in: header}, {name: Host, in: header}, {name: X-HTTP-Method-Override, in: header}, {name: X-Forwarded-For, in: header},
  {name: session, in: cookie}, {name: kept, in: query}]}}}`, all)
	if params := set.Tools[0].Params; len(params) != 1 || params[0].Arg != "kept" {
		t.Errorf("%+v", params)
	}
}

func TestUnexposedRoutesCannotBeReached(t *testing.T) {
	set, _ := load(t, v30+`paths: {"/p/{id}": {delete: {x-mcp: true}}, /p/all: {delete: {}}}`, openapi.Config{BasePath: "/v1"})
	if got := send(set, `{"id":"all"}`); !strings.HasPrefix(got, "refused") {
		t.Error(got)
	}
	if got := send(set, `{"id":"7"}`); got != "DELETE /v1/p/7" {
		t.Error(got)
	}
}

func TestArgumentsStayInTheirPlace(t *testing.T) {
	for document, arguments := range map[string]string{
		// The pattern only says that the id is not empty.
		`paths: {"/users/{id}": {get: {parameters: [{name: id, in: path, schema: {type: string, pattern: "^.+$"}}]}}}`: `{"id":"1/secrets"}`,
		"components: {securitySchemes: {k: {type: apiKey, in: query, name: sig}}}\n" +
			`paths: {/a: {get: {parameters: [{name: f, in: query, schema: {type: object}}]}}}`: `{"f":{"sig":"x"}}`,
		"components: {securitySchemes: {k: {type: apiKey, in: header, name: api_key}}}\n" +
			`paths: {/a: {get: {parameters: [{name: api_key, in: query}]}}}`: `{"api_key":"x"}`,
	} {
		set, _ := load(t, v30+document, all)
		if got := send(set, arguments); !strings.HasPrefix(got, "refused") {
			t.Errorf("%s: %s", arguments, got)
		}
	}
}

func TestFileKnownByItsEncoding(t *testing.T) {
	set, _ := load(t, v31+`paths: {/a: {post: {requestBody: {content: {multipart/form-data: {
  schema: {properties: {one: {}, many: {type: array, items: {}}, text: {type: string}}},
  encoding: {one: {contentType: image/png}, many: {contentType: "image/*"}, text: {contentType: text/csv}}}}}}}}`, all)
	got := send(set, `{"requestBody":{"one":{"base64":"Zmlyc3Q="},"many":[{"base64":"c2Vjb25k"}],"text":"third"}}`)
	for _, want := range []string{"image/png first", " second", "text/csv third"} {
		if !strings.Contains(got, want) {
			t.Errorf("%s\nlacks %s", got, want)
		}
	}
}
