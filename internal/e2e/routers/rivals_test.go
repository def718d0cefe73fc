package routers

import (
	"net/http"
	"strings"
	"testing"

	"github.com/gin-gonic/gin"
	"github.com/go-chi/chi/v5"
	gorilla "github.com/gorilla/mux"
	"github.com/labstack/echo/v4"

	"github.com/portico/portico/toolcatalog"
)

// A layout serves DELETE /api/p/{id} by one, and gives the value "all-x" to rival.
type layout func(cat *toolcatalog.Catalog, rival, one http.HandlerFunc) http.Handler

// namedSub returns a ServeMux that has the tool's route, inside middleware.
func namedSub(cat *toolcatalog.Catalog, one http.HandlerFunc) http.Handler {
	sub := http.NewServeMux()
	sub.Handle("DELETE /api/p/{id}", one)
	cat.Router("/api", sub)
	return http.HandlerFunc(sub.ServeHTTP)
}

var layouts = map[string]layout{
	"a wider route beside a mount on chi": func(cat *toolcatalog.Catalog, rival, one http.HandlerFunc) http.Handler {
		r := chi.NewRouter()
		r.Delete("/api/{kind}/all-x", rival)
		r.Mount("/api", namedSub(cat, one))
		cat.Router("", r)
		return r
	},
	"a wider route beside a sub-router on chi": func(cat *toolcatalog.Catalog, rival, one http.HandlerFunc) http.Handler {
		r := chi.NewRouter()
		r.Delete("/api/{kind}/all-x", rival)
		r.Route("/api", func(r chi.Router) { r.Delete("/p/{id}", one) })
		cat.Router("", r)
		return r
	},
	"a route before a mount on gorilla": func(cat *toolcatalog.Catalog, rival, one http.HandlerFunc) http.Handler {
		r := gorilla.NewRouter()
		r.Handle("/{area}/{kind}/all-x", rival)
		r.PathPrefix("/api").Handler(namedSub(cat, one))
		cat.Router("", r)
		return r
	},
	"a root that is only the API": func(cat *toolcatalog.Catalog, rival, one http.HandlerFunc) http.Handler {
		r := chi.NewRouter()
		r.Delete("/api/p/all-x", rival)
		r.Mount("/api", namedSub(cat, one))
		return r
	},
	"a prefix that ends within a segment": func(cat *toolcatalog.Catalog, rival, one http.HandlerFunc) http.Handler {
		r := gorilla.NewRouter()
		r.PathPrefix("/api/p/all").Handler(rival)
		r.Handle("/api/p/{id}", one)
		cat.Router("", r)
		return r
	},
	"a wildcard within a segment on gin": func(cat *toolcatalog.Catalog, rival, one http.HandlerFunc) http.Handler {
		r := gin.New()
		r.DELETE("/api/p/all-:kind", gin.WrapF(rival))
		r.DELETE("/api/p/:id", gin.WrapF(one))
		cat.Router("", r)
		return r
	},
	"a wildcard within a segment on echo": func(cat *toolcatalog.Catalog, rival, one http.HandlerFunc) http.Handler {
		r := echo.New()
		r.DELETE("/api/p/all-:kind", echo.WrapHandler(rival))
		r.DELETE("/api/p/:id", echo.WrapHandler(one))
		cat.Router("", r)
		return r
	},
}

func TestAValueReachesNoRivalThatOnlySomeRoutersHave(t *testing.T) {
	gin.SetMode(gin.TestMode)
	for name, build := range layouts {
		t.Run(name, func(t *testing.T) {
			h := start(t, func(_ *testing.T, cat *toolcatalog.Catalog, rec record) (http.Handler, func(http.Handler)) {
				handler := func(route string) http.HandlerFunc {
					return func(w http.ResponseWriter, r *http.Request) { rec(w, r, route, "") }
				}
				cat.Toolset("projects").Describe("DELETE /api/p/{id}", deleteTool)
				return build(cat, handler("rival"), handler("delete")), nil
			})
			if got := h.direct(t, http.MethodDelete, "/api/p/all-x", nil, nil); got == nil || got.Route != "rival" {
				t.Fatalf("the rival route is not served: %+v", got)
			}
			got, refusal := h.call(t, "delete", args{"id": "all-x"})
			if got != nil || !strings.Contains(refusal, "another route") {
				t.Errorf("all-x: %+v %s", got, refusal)
			}
			if got, refusal := h.call(t, "delete", args{"id": "web"}); got == nil || got.Route != "delete" {
				t.Errorf("web: %+v %s", got, refusal)
			}
		})
	}
}
