package toolcatalog_test

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"reflect"
	"strings"
	"testing"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/mcpapi"
	"github.com/portico/portico/mcpapi/mcptest"
	"github.com/portico/portico/toolcatalog"
	"github.com/portico/portico/toolcatalog/openapi"
)

func middleware(next http.Handler) http.Handler { return http.HandlerFunc(next.ServeHTTP) }

// muxOf returns a mux whose routes answer with their own pattern.
func muxOf(patterns ...string) *http.ServeMux {
	mux := http.NewServeMux()
	for _, pattern := range patterns {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "text/plain")
			_, _ = fmt.Fprint(w, "got ", pattern)
		})
	}
	return mux
}

func mounted(pattern string, handler http.Handler) *http.ServeMux {
	mux := http.NewServeMux()
	mux.Handle(pattern, handler)
	return mux
}

// told returns what a call of the tool "t" is told, or why the server does not start.
func told(t *testing.T, c mcpapi.Config, args string, succeeds bool) (text string) {
	t.Helper()
	c.Name, c.PublicURL, c.NoAuth, c.Logger = "test", "http://localhost", true, slog.New(slog.DiscardHandler)
	server, err := mcpapi.New(c)
	if err != nil {
		return err.Error()
	}
	client := mcptest.Connect(t, server, "/mcp", caller.Identity{CanWrite: true})
	if !succeeds {
		return client.CallError("t", args)
	}
	client.Call("t", args, &text)
	return text
}

func expect(t *testing.T, c mcpapi.Config, args, want string) {
	t.Helper()
	if got := told(t, c, args, strings.HasPrefix(want, "got ")); !strings.Contains(got, want) {
		t.Errorf("%s: got %q, want %q", args, got, want)
	}
}

func TestAPathValueReachesNoOtherRouteInAnyLayout(t *testing.T) {
	for _, method := range []string{"DELETE", "GET"} {
		whole := muxOf(method+" /api/issues/{id}", method+" /api/issues/all")
		short := muxOf(method+" /issues/{id}", method+" /issues/all")
		root, stripping := mounted("/api/", middleware(whole)), mounted("/api/", http.StripPrefix("/api", short))
		for name, layout := range map[string]struct {
			api      http.Handler
			mux, sub *http.ServeMux
			prefix   string
		}{
			"middleware":            {middleware(whole), nil, whole, ""},
			"behind a catch-all":    {mounted("/", middleware(whole)), nil, whole, ""},
			"mounted":               {root, nil, whole, "/api"},
			"mounted, with Mux":     {middleware(root), root, whole, "/api"},
			"stripped, with Mux":    {middleware(stripping), stripping, short, "/api"},
			"stripped, wrong Mux":   {stripping, short, short, "/api"},
			"mounted by a wildcard": {mounted("/api/{rest...}", middleware(whole)), nil, whole, "/api"},
		} {
			t.Run(method+" "+name, func(t *testing.T) {
				cat := routed(method+" /api/issues/{id}", toolcatalog.Tool{Input: byID{}})
				cat.Reserve("GET /unrelated")
				c := mcpapi.Config{Catalog: cat, API: layout.api, Mux: layout.mux}
				expect(t, c, `{"id":"all"}`, fmt.Sprintf("add cat.Router(%q, router)", layout.prefix))

				cat.Router(layout.prefix, layout.sub)
				expect(t, c, `{"id":"all"}`, "would match another route")
				expect(t, c, `{"id":"allow"}`, "got "+method)

				cat.Toolset("s").Describe("GET /api/isues", toolcatalog.Tool{Name: "typo", Description: "Has no route."})
				expect(t, c, `{"id":"7"}`, "no route GET /api/isues")
			})
		}
	}
}

func TestOnlyValuesThatCannotBeWordsDoWithoutTheRoutes(t *testing.T) {
	const refused, uuid = "are not known", `"0b7e4a52-1f0c-4d0e-9a55-3c1f6a9d2e10"`
	for _, c := range []struct {
		wildcard       string
		field          any
		tag, id, wants string
	}{
		{"{id}", 0, ``, `7`, "got "},
		{"{id}", []int{}, ``, `[7,8]`, "got "},
		{"{id}", "", `enum:"open,closed"`, `"open"`, "got "},
		{"{id}", "", `format:"uuid"`, uuid, "got "},
		{"{id}", "", `format:"uuid"`, `"all"`, "Invalid arguments"},
		{"{id}", "", `pattern:"^[0-9]+$"`, `"7"`, "got "},
		{"{id}", "", `pattern:"^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$"`, uuid, "got "},
		{"{id}", "", `pattern:"^[0-9]|[0-9]$"`, `"v2"`, "could reach another route"},
		{"{id:[0-9]+}", "", ``, `"7"`, "got "},
		{"{id}", "", ``, `"7"`, refused},
		{"{id}", []string{}, ``, `["7"]`, refused},
		{"{id}", "", `pattern:"^[a-z0-9-]+$"`, `"7"`, refused},
		{"{id}", "", `pattern:"^[0-9a-f]+$"`, `"7"`, refused},
		{"{id}", "", `pattern:"[0-9]+"`, `"7"`, refused},
		{"{id:[a-z]+}", "", ``, `"a"`, refused},
	} {
		field := reflect.StructField{Name: "ID", Type: reflect.TypeOf(c.field), Tag: reflect.StructTag(`path:"id" ` + c.tag)}
		input := reflect.Zero(reflect.StructOf([]reflect.StructField{field})).Interface()
		cat := routed("DELETE /p/"+c.wildcard, toolcatalog.Tool{Input: input})
		t.Run(c.wildcard+c.tag, func(t *testing.T) {
			expect(t, mcpapi.Config{Catalog: cat, API: http.HandlerFunc(mirror)}, `{"id":`+c.id+`}`, c.wants)
		})
	}
}

func TestTheRestOfAPathReachesNoShorterRoute(t *testing.T) {
	cat := routed("GET /f/{id...}", toolcatalog.Tool{Input: byID{}})
	c := mcpapi.Config{Catalog: cat, API: muxOf("GET /f/{rest...}", "GET /f/{folder}")}
	expect(t, c, `{"id":"a/b"}`, "got GET /f/{rest...}")
	expect(t, c, `{"id":"a"}`, "another route, GET /f/{folder}")
}

func TestADocumentIsCompleteAndAMuxIsConsultedToo(t *testing.T) {
	cat, mux := toolcatalog.New(), muxOf("DELETE /p/{id}", "DELETE /p/all")
	if _, err := openapi.Add(cat, []byte(`{"openapi":"3.1.0","paths":{"/p/{id}":{"delete":{"operationId":"t","x-mcp":true,
		"parameters":[{"name":"id","in":"path","required":true,"schema":{"type":"string"}}]}}}}`), openapi.Config{}); err != nil {
		t.Fatal(err)
	}
	expect(t, mcpapi.Config{Catalog: cat, API: middleware(mux)}, `{"id":"a"}`, "got DELETE /p/{id}")
	expect(t, mcpapi.Config{Catalog: cat, API: middleware(mux), Mux: mux}, `{"id":"all"}`, "would match another route")
}

func TestTheRootOfASubRouterHasTheSlashThatTheRouterHas(t *testing.T) {
	for _, c := range []struct {
		pattern string
		api     http.Handler
		want    string
	}{
		{"GET /", muxOf("GET /x/records", "/{path...}"), "got GET /x/records"},
		{"GET /", muxOf("GET /x/records/{$}"), "got GET /x/records/{$}"},
		{"GET /", mounted("/x/records/", http.StripPrefix("/x/records", muxOf("GET /{$}"))), "got GET /{$}"},
		{"GET /", middleware(muxOf("GET /x/records")), "not known whether /x/records/ ends in a slash"},
		{"GET", middleware(muxOf("GET /x/records")), "got GET /x/records"},
		{"GET /{$}", middleware(muxOf("GET /x/records/")), "got GET /x/records/"},
	} {
		cat := toolcatalog.New()
		cat.Toolset("s").Under("/x/records").Describe(c.pattern, named(toolcatalog.Tool{}))
		expect(t, mcpapi.Config{Catalog: cat, API: c.api}, `{}`, c.want)
	}
}

func TestCallFollowsTheRulesOfARouteTool(t *testing.T) {
	type input struct {
		ID   string `json:"id"`
		Typo bool   `json:"typo,omitempty"`
	}
	cat := toolcatalog.New()
	toolcatalog.AddFunc(cat.Toolset("s"), func(ctx context.Context, in input) (reply string, err error) {
		if in.Typo {
			err = toolcatalog.Call(ctx, "DELETE /isues/{id}", byID{in.ID}, &reply)
		} else {
			err = toolcatalog.Call(ctx, "DELETE /issues/{id}", byID{in.ID}, &reply)
		}
		if err != nil {
			return "", toolcatalog.Errorf("%s", err.Error())
		}
		return reply, nil
	}, named(toolcatalog.Tool{}))
	mux := muxOf("DELETE /issues/{id}", "DELETE /issues/all", "/")
	c := mcpapi.Config{Catalog: cat, API: middleware(mux)}
	expect(t, c, `{"id":"all"}`, "are not known")
	c.Mux = mux
	expect(t, c, `{"id":"all"}`, "would match another route")
	expect(t, c, `{"id":"7","typo":true}`, "no route DELETE /isues/{id}")
	expect(t, c, `{"id":"7"}`, "got DELETE /issues/{id}")
}

// Nested sub-routers of chi may each call their wildcard id.
func TestARouteThatRepeatsAWildcardsNameIsKnown(t *testing.T) {
	cat := routed("GET /a/{a}/b/{id}", toolcatalog.Tool{Input: struct {
		A  int    `path:"a"`
		ID string `path:"id"`
	}{}})
	cat.Route("GET", "/a/{id}/b/{id}")
	cat.Route("GET", "/a/{id}/b/all-{id}")
	c := mcpapi.Config{Catalog: cat, API: http.HandlerFunc(mirror)}
	expect(t, c, `{"a":1,"id":"x"}`, "got ")
	expect(t, c, `{"a":1,"id":"all-x"}`, "would match another route")
}
