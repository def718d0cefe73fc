// Package routelist_test checks a catalogue against the route lists of real routers.
package routelist_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/gin-gonic/gin"
	"github.com/go-chi/chi/v5"
	"github.com/labstack/echo/v4"

	"github.com/portico/portico/internal/catalog"
	"github.com/portico/portico/toolcatalog"
)

var (
	listTool = toolcatalog.Tool{Name: "list_issues", Description: "Lists issues."}
	getTool  = toolcatalog.Tool{Name: "get_issue", Description: "Returns an issue.", Input: struct {
		ID int `path:"id"`
	}{}}
)

func listIssues(http.ResponseWriter, *http.Request) {}
func getIssue(http.ResponseWriter, *http.Request)   {}

// verify checks that each tool's path reaches a route, and that a tool without
// one is then refused.
func verify(t *testing.T, cat *toolcatalog.Catalog, router http.Handler) {
	t.Helper()
	set, err := catalog.Of(cat).Resolve()
	if err != nil {
		t.Fatal(err)
	}
	for _, made := range set.Tools {
		path := strings.NewReplacer("{id:[0-9]+}", "7", "{id}", "7", ":id", "7").Replace(made.Path)
		w := httptest.NewRecorder()
		router.ServeHTTP(w, httptest.NewRequest(made.Method, path, nil))
		if w.Code != http.StatusOK {
			t.Errorf("%s: status %d", path, w.Code)
		}
	}
	cat.Toolset("issues").Describe("GET /api/isues", toolcatalog.Tool{Name: "misspelt", Description: "Has no route."})
	if err := cat.Check(); err == nil || !strings.Contains(err.Error(), "no route GET /api/isues") {
		t.Errorf("got %v", err)
	}
}

func TestChi(t *testing.T) {
	cat, router := toolcatalog.New(), chi.NewRouter()
	router.Route("/api/issues", func(r chi.Router) {
		issues := cat.Toolset("issues").Under("/api/issues")
		r.HandleFunc(issues.HandleFunc("GET /", listIssues, listTool))
		r.HandleFunc(issues.HandleFunc("GET /{id:[0-9]+}", getIssue, getTool))
	})
	router.Get("/*", listIssues)
	if err := chi.Walk(router, cat.WalkRoute); err != nil {
		t.Fatal(err)
	}
	verify(t, cat, router)
}

func TestGin(t *testing.T) {
	gin.SetMode(gin.ReleaseMode)
	cat, engine := toolcatalog.New(), gin.New()
	engine.Group("/api").GET("/issues/:id", gin.WrapF(getIssue))
	cat.Toolset("issues").Describe("GET /api/issues/:id", getTool)
	cat.Router("", engine)
	verify(t, cat, engine)
}

func TestEcho(t *testing.T) {
	cat, e := toolcatalog.New(), echo.New()
	// A group with middleware adds catch-all routes of its own.
	e.Group("/api", func(next echo.HandlerFunc) echo.HandlerFunc { return next }).GET("/issues/:id", echo.WrapHandler(http.HandlerFunc(getIssue)))
	cat.Toolset("issues").Describe("GET /api/issues/{id}", getTool)
	for _, r := range e.Routes() {
		cat.Route(r.Method, r.Path)
	}
	verify(t, cat, e)
}
