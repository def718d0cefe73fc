package routers

import (
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/gin-gonic/gin"
	"github.com/go-chi/chi/v5"
	gorilla "github.com/gorilla/mux"
	"github.com/labstack/echo/v4"

	"github.com/portico/portico/toolcatalog"
)

type (
	idInput struct {
		ID string `path:"id"`
	}
	fileInput struct {
		Path string `path:"path"`
	}
	starInput struct {
		Path string `path:"*"`
	}
	updateInput struct {
		ID    string   `path:"id"`
		Count int64    `query:"count"`
		Text  string   `query:"text"`
		Tags  []string `query:"tag"`
		Note  string   `header:"X-Note"`
		Body  map[string]any
	}
)

var (
	deleteTool = toolcatalog.Tool{Name: "delete", Description: "Deletes a project.", Input: idInput{}}
	updateTool = toolcatalog.Tool{Name: "update", Description: "Changes a project.", Input: updateInput{}}
	fileTool   = toolcatalog.Tool{Name: "file", Description: "Reads a file.", Input: fileInput{}}
	starTool   = toolcatalog.Tool{Name: "file", Description: "Reads a file.", Input: starInput{}}
)

// seen is a request as a handler saw it.
type seen struct {
	Route, Value     string
	Query            url.Values
	Note, Type, Body string
}

// record notes that the named route ran with this path value, and answers.
type record func(w http.ResponseWriter, r *http.Request, route, value string)

func observe(r *http.Request, route, value string) seen {
	body, _ := io.ReadAll(r.Body)
	return seen{route, value, r.URL.Query(), r.Header.Get("X-Note"), r.Header.Get("Content-Type"), string(body)}
}

// A router builds the same API: three tools, and three routes that are not
// tools and that no tool call may reach. mount, if set, puts /mcp inside the router.
type router func(t *testing.T, cat *toolcatalog.Catalog, rec record) (api http.Handler, mount func(mcp http.Handler))

var routers = map[string]router{
	"ServeMux": serveMux,
	"chi": func(_ *testing.T, cat *toolcatalog.Catalog, rec record) (http.Handler, func(http.Handler)) {
		return nestedChi(cat, rec), nil
	},
	"chi with mcp inside": func(_ *testing.T, cat *toolcatalog.Catalog, rec record) (http.Handler, func(http.Handler)) {
		r := nestedChi(cat, rec)
		return r, func(mcp http.Handler) { r.Mount("/mcp", mcp) }
	},
	"gin":     ginRouter,
	"echo":    echoRouter,
	"gorilla": gorillaRouter,
}

func serveMux(_ *testing.T, cat *toolcatalog.Catalog, rec record) (http.Handler, func(http.Handler)) {
	h := func(route, name string) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) { rec(w, r, route, r.PathValue(name)) }
	}
	mux, tools := http.NewServeMux(), cat.Toolset("projects")
	mux.HandleFunc(tools.HandleFunc("DELETE /api/p/{id}", h("delete", "id"), deleteTool))
	mux.HandleFunc(tools.HandleFunc("PATCH /api/p/{id}", h("update", "id"), updateTool))
	mux.HandleFunc(tools.HandleFunc("GET /api/f/{path...}", h("file", "path"), fileTool))
	mux.HandleFunc("DELETE /api/p/all", h("all", ""))
	mux.HandleFunc("DELETE /api/p/{id}/members", h("members", "id"))
	mux.HandleFunc("GET /api/secret", h("secret", ""))
	return mux, nil
}

func nestedChi(cat *toolcatalog.Catalog, rec record) chi.Router {
	h := func(route, name string) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) { rec(w, r, route, chi.URLParam(r, name)) }
	}
	root, tools := chi.NewRouter(), cat.Toolset("projects").Under("/api")
	root.Route("/api", func(r chi.Router) {
		r.Route("/p", func(r chi.Router) {
			tools := tools.Under("/p")
			r.HandleFunc(tools.HandleFunc("DELETE /{id}", h("delete", "id"), deleteTool))
			r.HandleFunc(tools.HandleFunc("PATCH /{id}", h("update", "id"), updateTool))
			r.Delete("/all", h("all", ""))
			r.Delete("/{id}/members", h("members", "id"))
		})
		r.HandleFunc(tools.HandleFunc("GET /f/*", h("file", "*"), starTool))
		r.Get("/secret", h("secret", ""))
	})
	cat.Router("", root)
	return root
}

func ginRouter(_ *testing.T, cat *toolcatalog.Catalog, rec record) (http.Handler, func(http.Handler)) {
	h := func(route, name string) gin.HandlerFunc {
		// gin starts a catch-all's value with a slash.
		return func(c *gin.Context) { rec(c.Writer, c.Request, route, strings.TrimPrefix(c.Param(name), "/")) }
	}
	gin.SetMode(gin.TestMode)
	engine := gin.New()
	api := engine.Group("/api")
	api.DELETE("/p/:id", h("delete", "id"))
	api.PATCH("/p/:id", h("update", "id"))
	api.GET("/f/*path", h("file", "path"))
	api.DELETE("/p/all", h("all", ""))
	api.DELETE("/p/:id/members", h("members", "id"))
	api.GET("/secret", h("secret", ""))
	cat.Router("", engine)
	describe(cat, "/api/f/*path", fileTool)
	return engine, nil
}

func echoRouter(_ *testing.T, cat *toolcatalog.Catalog, rec record) (http.Handler, func(http.Handler)) {
	h := func(route, name string) echo.HandlerFunc {
		return func(c echo.Context) error {
			rec(c.Response(), c.Request(), route, c.Param(name))
			return nil
		}
	}
	e := echo.New()
	api := e.Group("/api")
	api.DELETE("/p/:id", h("delete", "id"))
	api.PATCH("/p/:id", h("update", "id"))
	api.GET("/f/*", h("file", "*"))
	api.DELETE("/p/all", h("all", ""))
	api.DELETE("/p/:id/members", h("members", "id"))
	api.GET("/secret", h("secret", ""))
	cat.Router("", e)
	describe(cat, "/api/f/*", starTool)
	return e, nil
}

func gorillaRouter(_ *testing.T, cat *toolcatalog.Catalog, rec record) (http.Handler, func(http.Handler)) {
	h := func(route, name string) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) { rec(w, r, route, gorilla.Vars(r)[name]) }
	}
	root := gorilla.NewRouter()
	api := root.PathPrefix("/api").Subrouter()
	api.Handle("/p/all", h("all", "")).Methods("DELETE")
	api.Handle("/p/{id}", h("delete", "id")).Methods("DELETE")
	api.Handle("/p/{id}", h("update", "id")).Methods("PATCH")
	api.Handle("/f/{path:.*}", h("file", "path")).Methods("GET")
	api.Handle("/p/{id}/members", h("members", "id")).Methods("DELETE")
	api.Handle("/secret", h("secret", ""))
	cat.Router("", root)
	describe(cat, "/api/f/{path...}", fileTool)
	return root, nil
}

func describe(cat *toolcatalog.Catalog, filePath string, file toolcatalog.Tool) {
	tools := cat.Toolset("projects")
	tools.Describe("DELETE /api/p/:id", deleteTool)
	tools.Describe("PATCH /api/p/:id", updateTool)
	tools.Describe("GET "+filePath, file)
}
