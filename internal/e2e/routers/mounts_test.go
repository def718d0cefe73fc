package routers

import (
	"net/http"
	"strings"
	"testing"

	"github.com/gin-gonic/gin"
	"github.com/go-chi/chi/v5"
	gorilla "github.com/gorilla/mux"
	"github.com/labstack/echo/v4"

	"github.com/portico/portico/mcpapi"
	"github.com/portico/portico/mcpapi/mcptest"
	"github.com/portico/portico/toolcatalog"
)

// A subRouter serves DELETE on base/p/all and base/p/{id}.
type subRouter func(base string, all, one http.HandlerFunc) http.Handler

var subRouters = map[string]subRouter{
	"ServeMux": func(base string, all, one http.HandlerFunc) http.Handler {
		r := http.NewServeMux()
		r.Handle("DELETE "+base+"/p/all", all)
		r.Handle("DELETE "+base+"/p/{id}", one)
		return r
	},
	"chi": func(base string, all, one http.HandlerFunc) http.Handler {
		r := chi.NewRouter()
		r.Delete(base+"/p/all", all)
		r.Delete(base+"/p/{id}", one)
		return r
	},
	"gin": func(base string, all, one http.HandlerFunc) http.Handler {
		gin.SetMode(gin.TestMode)
		r := gin.New()
		r.DELETE(base+"/p/all", gin.WrapF(all))
		r.DELETE(base+"/p/:id", gin.WrapF(one))
		return r
	},
	"echo": func(base string, all, one http.HandlerFunc) http.Handler {
		r := echo.New()
		r.DELETE(base+"/p/all", echo.WrapHandler(all))
		r.DELETE(base+"/p/:id", echo.WrapHandler(one))
		return r
	},
	"gorilla": func(base string, all, one http.HandlerFunc) http.Handler {
		r := gorilla.NewRouter()
		r.Handle(base+"/{kind}/all", all).Methods("DELETE") // it wins only by coming first
		r.Handle(base+"/p/{id}", one).Methods("DELETE")
		return r
	},
}

// roots mount a handler at /api/.
var roots = map[string]func(sub http.Handler) http.Handler{
	"ServeMux": func(sub http.Handler) http.Handler {
		r := http.NewServeMux()
		r.Handle("/api/", sub)
		return r
	},
	"gorilla": func(sub http.Handler) http.Handler {
		r := gorilla.NewRouter()
		r.PathPrefix("/api/").Handler(sub)
		return r
	},
	"chi": func(sub http.Handler) http.Handler {
		r := chi.NewRouter()
		r.Handle("/api/*", sub)
		return r
	},
	"gin": func(sub http.Handler) http.Handler {
		r := gin.New()
		r.Any("/api/*rest", gin.WrapH(sub))
		return r
	},
}

func TestAMountedRouterIsNamedInOneLine(t *testing.T) {
	gin.SetMode(gin.TestMode)
	for rootName, mount := range roots {
		for name, sub := range subRouters {
			for base, stripped := range map[string]string{"": "/api", "/api": ""} {
				t.Run(name+base+" on "+rootName, func(t *testing.T) { testMount(t, mount, sub, base, stripped) })
			}
		}
	}
}

func TestCheckRoutesReadsGorilla(t *testing.T) {
	cat, r := toolcatalog.New(), gorilla.NewRouter()
	r.Handle("/f/{path:.*}", http.NotFoundHandler()).Methods("GET")
	r.PathPrefix("/").Handler(http.NotFoundHandler())
	cat.Toolset("files").Describe("GET /f/{path:.*}", fileTool)
	mcptest.CheckRoutes(t, cat, r)

	cat.Router("", r)
	if _, err := mcpapi.New(mcpapi.Config{Name: "a", PublicURL: "http://localhost", Catalog: cat, API: r, NoAuth: true}); err != nil {
		t.Error(err)
	}
	cat.Toolset("files").Describe("DELETE /p/{id}", deleteTool)
	if err := cat.Check(); err == nil || !strings.Contains(err.Error(), "no route DELETE /p/{id}") {
		t.Errorf("the catch-all page was taken for the tool's route: %v", err)
	}
}

func testMount(t *testing.T, mount func(http.Handler) http.Handler, newSub subRouter, base, stripped string) {
	h := start(t, func(t *testing.T, cat *toolcatalog.Catalog, rec record) (http.Handler, func(http.Handler)) {
		handler := func(route string) http.HandlerFunc {
			return func(w http.ResponseWriter, r *http.Request) { rec(w, r, route, "") }
		}
		sub := newSub(base, handler("all"), handler("delete"))
		root := mount(http.HandlerFunc(http.StripPrefix(stripped, sub).ServeHTTP))
		cat.Toolset("projects").Describe("DELETE /api/p/{id}", deleteTool)
		cat.Router("", root)
		_, err := mcpapi.New(mcpapi.Config{Name: "a", PublicURL: "http://localhost", Catalog: cat, API: root, NoAuth: true})
		if err == nil || !strings.Contains(err.Error(), `cat.Router("/api", router)`) {
			t.Errorf("the mount was taken for the tool's route: %v", err)
		}
		cat.Router("/api", sub)
		return root, nil
	})
	if got := h.direct(t, http.MethodDelete, "/api/p/all", nil, nil); got == nil || got.Route != "all" {
		t.Fatalf("the rival route is not served: %+v", got)
	}
	if got, refusal := h.call(t, "delete", args{"id": "all"}); got != nil || !strings.Contains(refusal, "another route") {
		t.Errorf("all: %+v %s", got, refusal)
	}
	if got, refusal := h.call(t, "delete", args{"id": "alloy"}); got == nil || got.Route != "delete" {
		t.Errorf("alloy: %+v %s", got, refusal)
	}
}
