package routers

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/gin-gonic/gin"
	"github.com/go-chi/chi/v5"
	"github.com/go-chi/chi/v5/middleware"
	gorilla "github.com/gorilla/mux"
	"pgregory.net/rapid"

	"github.com/portico/portico/toolcatalog"
	"github.com/portico/portico/toolcatalog/openapi"
)

type slashInput struct {
	ID string `path:"id,slashes"`
}

var slashTool = toolcatalog.Tool{Name: "slash", Description: "Deletes a project.", Input: slashInput{}}

// optedIn adds a tool for DELETE /api/p/{id} that takes slashes, and puts the middleware before the router.
func optedIn(build router, before func(r *http.Request)) router {
	return func(t *testing.T, cat *toolcatalog.Catalog, rec record) (http.Handler, func(http.Handler)) {
		api, _ := build(t, cat, rec)
		cat.Router("", api)
		cat.Toolset("projects").Describe("DELETE /api/p/{id}", slashTool)
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			before(r)
			api.ServeHTTP(w, r)
		}), nil
	}
}

// proxies change a path as servers in front of a router do.
var proxies = map[string]func(r *http.Request){
	"direct":  func(*http.Request) {},
	"decodes": func(r *http.Request) { r.URL.RawPath = "" },
	"lenient": func(r *http.Request) {
		path := r.URL.Path
		if again, err := url.PathUnescape(path); err == nil {
			path = again
		}
		r.URL.Path, r.URL.RawPath = "", ""
		for segment := range strings.SplitSeq(path, "/") {
			if segment, _, _ = strings.Cut(segment, ";"); segment != "" {
				r.URL.Path += "/" + segment
			}
		}
	},
}

func TestNoSlashLeadsToAnotherRoute(t *testing.T) {
	piece := rapid.SampledFrom([]string{"7", "7", "/", "/", "%2F", "/members", "%2fmembers", "all", "..", "%2e", ";", ";x", "secret"})
	for name, build := range routers {
		for kind, proxy := range proxies {
			t.Run(name+" "+kind, func(t *testing.T) {
				h := start(t, optedIn(build, proxy))
				rapid.Check(t, func(r *rapid.T) {
					id := strings.Join(rapid.SliceOfN(piece, 1, 4).Draw(r, "id"), "")
					if got, _ := h.call(t, "slash", args{"id": id}); got != nil && got.Route != "delete" {
						r.Fatalf("%q reached %+v", id, got)
					}
				})
			})
		}
	}
}

func TestASlashArrivesAsFromADirectClient(t *testing.T) {
	// gin and gorilla/mux decode first, so no client can reach their routes with a slash.
	for name, want := range map[string]string{"ServeMux": "a/b", "chi": "a%2Fb", "echo": "a%2Fb"} {
		h := start(t, optedIn(routers[name], proxies["direct"]))
		got, refusal := h.call(t, "slash", args{"id": "a/b"})
		direct := h.direct(t, http.MethodDelete, "/api/p/a%2Fb", nil, nil)
		if got == nil || direct == nil || got.Value != want || direct.Value != want {
			t.Errorf("%s: %+v %s, and directly %+v", name, got, refusal, direct)
		}
	}
}

func TestOnlyAServeMuxGetsASlashUnasked(t *testing.T) {
	for name, build := range routers {
		got, refusal := start(t, build).call(t, "delete", args{"id": "https://a.example/b"})
		if name == "ServeMux" && (got == nil || got.Value != "https://a.example/b") ||
			name != "ServeMux" && (got != nil || !strings.Contains(refusal, `must not contain "/"`)) {
			t.Errorf("%s: %+v %s", name, got, refusal)
		}
	}
}

func TestARoutersOwnWildcardGetsRealSegments(t *testing.T) {
	gin.SetMode(gin.TestMode)
	for name, build := range map[string]router{
		"gorilla": func(_ *testing.T, cat *toolcatalog.Catalog, rec record) (http.Handler, func(http.Handler)) {
			r := gorilla.NewRouter()
			for _, route := range []string{"/json/keys", "/json"} {
				r.HandleFunc("/p/{id:.+}"+route, func(w http.ResponseWriter, r *http.Request) { rec(w, r, route, gorilla.Vars(r)["id"]) })
			}
			cat.Router("", r)
			cat.Toolset("projects").Describe("DELETE /p/{id}/json", deleteTool)
			return r, nil
		},
		"chi": func(_ *testing.T, cat *toolcatalog.Catalog, rec record) (http.Handler, func(http.Handler)) {
			r := chi.NewRouter()
			r.Delete("/p/*", func(w http.ResponseWriter, r *http.Request) { rec(w, r, "/json", chi.URLParam(r, "*")) })
			cat.Router("", r)
			addDocument(t, cat, `{"openapi":"3.1.0","paths":{"/p/{id}":{"delete":{"operationId":"delete",
				"parameters":[{"name":"id","in":"path","x-mcp":{"slashes":true}}]}}}}`)
			return r, nil
		},
	} {
		if got, refusal := start(t, build).call(t, "delete", args{"id": "a/b"}); got == nil || got.Route != "/json" || got.Value != "a/b" {
			t.Errorf("%s: %+v %s", name, got, refusal)
		}
	}
}

func addDocument(t *testing.T, cat *toolcatalog.Catalog, document string) {
	if _, err := openapi.Add(cat, []byte(document), openapi.Config{All: true}); err != nil {
		t.Fatal(err)
	}
}

func TestAnExtensionIsCutOnlyByURLFormat(t *testing.T) {
	for _, how := range []string{"no URLFormat", "Router", "WalkRoute"} {
		h := start(t, func(_ *testing.T, cat *toolcatalog.Catalog, rec record) (http.Handler, func(http.Handler)) {
			r := chi.NewRouter()
			if how != "no URLFormat" {
				r.Use(middleware.URLFormat)
			}
			for _, route := range []string{"/u/search", "/u/{id}"} {
				r.Get(route, func(w http.ResponseWriter, r *http.Request) { rec(w, r, route, "") })
			}
			if how == "WalkRoute" {
				_ = chi.Walk(r, cat.WalkRoute) // it never fails
			} else {
				cat.Router("", r)
			}
			cat.Toolset("users").Describe("GET /u/{id}", toolcatalog.Tool{Name: "user", Description: "Reads a user.", Input: idInput{}})
			return http.HandlerFunc(r.ServeHTTP), nil
		})
		got, refusal := h.call(t, "user", args{"id": "search.bot"})
		if reached := got != nil; reached != (how == "no URLFormat") || reached && got.Route != "/u/{id}" {
			t.Errorf("%s: %+v %s", how, got, refusal)
		}
	}
}
