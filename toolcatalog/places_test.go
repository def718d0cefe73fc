package toolcatalog_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/portico/portico/toolcatalog"
	"github.com/portico/portico/toolcatalog/openapi"
)

// tryDocument is try for the operation "t" of a document.
func tryDocument(t *testing.T, document string, wants calls) {
	t.Helper()
	cat := toolcatalog.New()
	if _, err := openapi.Add(cat, []byte(document), openapi.Config{IDs: []string{"t"}}); err != nil {
		t.Fatal(err)
	}
	try(t, cat, wire, wants)
}

// Rails and Grape read the query and a JSON body as one set of parameters. Other servers ignore what is misplaced.
func TestAQueryParameterIsNoMemberOfTheBody(t *testing.T) {
	const document = `swagger: '2.0'
securityDefinitions: {key: {type: apiKey, in: query, name: private_token}}
paths: {/p: {post: {operationId: t, x-mcp: {hide: [sudo, shared], fix: {visibility: private}}, parameters: [
 {name: dryRun, in: query, type: string}, {name: name, in: query, type: string}, {name: sudo, in: query, type: string},
 {name: visibility, in: query, type: string}, {name: shared, in: query, type: string}, {name: b, in: body, schema: BODY}]}}}`
	const sent = "got /p?visibility=private application/json "
	tryDocument(t, strings.Replace(document, "BODY", "{properties: {name: {}, shared: {}, spec: {}}}", 1), calls{
		`{"requestBody":{"dryRun":"All"}}`:                        `requestBody.dryRun is no member of the body; give it as the argument "dryRun"`,
		`{"requestBody":{"dry_run":"All"}}`:                       `give it as the argument "dryRun"`,
		`{"dryRun":"All","requestBody":{"dryRun":"All"}}`:         `got /p?dryRun=All&visibility=private application/json {"dryRun":"All"}`,
		`{"dryRun":"All","requestBody":{"dryRun":""}}`:            `give it as the argument "dryRun"`,
		`{"requestBody":{"sudo":"root"}}`:                         anotherParam,
		`{"requestBody":{"Visibility":"public"}}`:                 anotherParam,
		`{"requestBody":{"private_token":"x"}}`:                   anotherParam,
		`{"requestBody":{"name":1,"shared":2,"spec":{"sudo":3}}}`: sent + `{"name":1,"shared":2,"spec":{"sudo":3}}`,
	})
	tryDocument(t, strings.Replace(document, "BODY", "{type: object}", 1), calls{
		`{"requestBody":{"name":"a"}}`: sent + `{"name":"a"}`,
		`{"requestBody":{"sudo":"a"}}`: anotherParam,
	})
	tryDocument(t, strings.Replace(document, "BODY", "{additionalProperties: {type: string}}", 1), calls{
		`{"requestBody":{"name":"a"}}`: sent + `{"name":"a"}`,
		`{"requestBody":{"sudo":"a"}}`: anotherParam,
	})
}

func TestAHiddenMemberOfTheBodyIsNoFieldOfTheQuery(t *testing.T) {
	tryDocument(t, `openapi: 3.1.0
paths: {/p: {post: {operationId: t, x-mcp: {hide: [requestBody.admin]}, parameters: [{name: o, in: query, schema: {type: object}}],
 requestBody: {content: {application/json: {schema: {properties: {admin: {}, a: {}}}}}}}}}`, calls{
		`{"o":{"admin":true}}`: anotherParam,
		`{"o":{"a":true}}`:     "got /p?a=true",
	})
}

func TestEachKindOfPatch(t *testing.T) {
	const document = `swagger: '2.0'
paths: {/p: {patch: {operationId: t, parameters: [{name: b, in: body, schema: {type: object}}], consumes: [
 application/json-patch+json, application/merge-patch+json, application/strategic-merge-patch+json]}}}`
	const merge, strategic = "got /p application/merge-patch+json ", "got /p application/strategic-merge-patch+json "
	tryDocument(t, document, calls{
		`{"requestBody":{"a":[{"name":"x"}]}}`:                   merge + `{"a":[{"name":"x"}]}`,
		`{"requestBody":{"$patch":"merge","a":[{"name":"x"}]}}`:  strategic + `{"a":[{"name":"x"}]}`,
		`{"requestBody":{"a":[{"name":"x","$patch":"delete"}]}}`: strategic + `{"a":[{"name":"x","$patch":"delete"}]}`,
		`{"requestBody":{"a":{"$retainKeys":["b"]}}}`:            strategic + `{"a":{"$retainKeys":["b"]}}`,
		`{"requestBody":{"a":{"$ref":"b"}}}`:                     merge + `{"a":{"$ref":"b"}}`,
		`{"requestBody":{"op":"remove","path":"/a"}}`:            "put it in a list",
		`{"requestBody":{"op":"remove","path":"a"}}`:             merge + `{"op":"remove","path":"a"}`,
	})
}

func TestAGetThatWritesNamesItsRecord(t *testing.T) {
	tryDocument(t, `openapi: 3.1.0
paths: {"/p/{id}/purge": {get: {operationId: t, x-mcp: {readOnly: false}, parameters: [{name: id, in: path, schema: {default: 1}}]}}}`,
		calls{`{}`: "id is required"})
}

func TestACookieHoldsNoOther(t *testing.T) {
	tryDocument(t, `openapi: 3.2.0
paths: {/p: {get: {operationId: t, x-mcp: {hide: [tenant]}, parameters: [{name: raw, in: cookie, style: cookie},
 {name: tenant, in: cookie}, {name: o, in: cookie, schema: {properties: {tenant: {}}}}, {name: ids, in: cookie, schema: {type: array}}]}}}`, calls{
		`{"raw":"a session=1"}`:                         "could be read as a second cookie",
		`{"raw":"a,session=1"}`:                         "could be read as a second cookie",
		`{"raw":"YQ=="}`:                                "got /p raw=YQ==",
		`{"o":{"tenant":"b"}}`:                          "not a cookie that this tool can send",
		`{"ids":[` + strings.Repeat("1,", 1000) + `1]}`: "1,000 fields",
	})
}

func TestDefaultsAtAnyDepthOfAQueryAreSent(t *testing.T) {
	type step struct {
		Dry  bool  `json:"dry" default:"true"`
		Next *step `json:"next,omitempty"`
	}
	type input struct {
		Options struct {
			First step   `json:"first,omitzero"`
			Rest  []step `json:"rest,omitempty"`
			Range *struct {
				From int `json:"from"`
				To   int `json:"to" default:"9"`
			} `json:"range"`
		} `query:"o,json"`
	}
	sent := func(object string) string { return "got ?o=" + url.QueryEscape(object) + " " }
	try(t, routed("POST /p", toolcatalog.Tool{Input: input{}, Output: ""}), mirror, calls{
		`{}`:                            sent(`{"first":{"dry":true}}`),
		`{"o":{"first":{"dry":false}}}`: sent(`{"first":{"dry":false}}`),
		`{"o":{"first":{"next":{}}}}`:   sent(`{"first":{"next":{"dry":true},"dry":true}}`),
		`{"o":{"rest":[{}]}}`:           sent(`{"rest":[{"dry":true}],"first":{"dry":true}}`),
		`{"o":{"range":{"from":1}}}`:    sent(`{"range":{"from":1,"to":9},"first":{"dry":true}}`),
		`{"o":{"range":null}}`:          sent(`{"range":null,"first":{"dry":true}}`),
	})
}

func TestAServeMuxGetsASemicolonEscaped(t *testing.T) {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /p/{id}", wire)
	cat := routed("GET /p/{id}", toolcatalog.Tool{Input: byID{}})
	cat.Router("", mux)
	try(t, cat, mux.ServeHTTP, calls{`{"id":"a;b"}`: "got /p/a%3Bb"})
}

func TestAPropertyThatAnOverlayRemovesCannotBeSent(t *testing.T) {
	const document = `openapi: 3.0.4
paths: {/p: {post: {operationId: t, requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/User"}}}}}}}
components: {schemas: {Flags: {properties: {staff: {}}}, Base: {properties: {isAdmin: {}, dry_run: {}, age: {}}},
 User: {allOf: [{$ref: "#/components/schemas/Base"}], properties: {flags: {items: {$ref: "#/components/schemas/Flags"}}}}}}`
	const corrections = `{overlay: 1.1.0, actions: [{target: "$..properties['isAdmin','dry_run','age','staff']", remove: true},
 {target: $.components.schemas.Base.properties, update: {dryRun: {}, age: {type: integer}}}]}`
	cat := toolcatalog.New()
	config := openapi.Config{All: true, Overlays: []openapi.Overlay{{Data: []byte(corrections)}}}
	if _, err := openapi.Add(cat, []byte(document), config); err != nil {
		t.Fatal(err)
	}
	try(t, cat, wire, calls{
		`{"requestBody":{"isAdmin":true}}`:           cannotSend,
		`{"requestBody":{"is_admin":true}}`:          cannotSend,
		`{"requestBody":{"flags":[{"staff":true}]}}`: cannotSend,
		`{"requestBody":{"dryRun":1,"age":2,"x":3}}`: `got /p application/json {"dryRun":1,"age":2,"x":3}`,
	})
}
