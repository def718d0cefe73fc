package mcptest

import (
	"net/http"
	"path/filepath"
	"testing"

	"github.com/portico/portico/internal/catalog"
	"github.com/portico/portico/internal/request"
	"github.com/portico/portico/internal/route"
	"github.com/portico/portico/internal/tool"
	"github.com/portico/portico/toolcatalog"
)

// CheckRoutes fails the test for each tool whose route the router does not have.
// A catch-all page does not count. The router is a ServeMux or a chi, gin, echo or
// gorilla/mux router, without its middleware; no handler runs. Routers that were
// given to [toolcatalog.Catalog.Router] are consulted too.
//
// It also checks each string literal that a function tool gives to
// [toolcatalog.Call] as its pattern, reading the package that adds the tool.
func CheckRoutes(t testing.TB, cat *toolcatalog.Catalog, router http.Handler) {
	t.Helper()
	set, err := catalog.Of(cat).Resolve()
	if err != nil {
		t.Fatal(err)
	}
	routes, err := route.Sources{Routers: append(set.Routes.Routers, route.Router{Handler: router})}.Table("")
	if err != nil {
		t.Fatal(err)
	}
	if err := request.CheckRoutes(append(set.Tools, requests(t, set.Tools)...), routes); err != nil {
		t.Error(err)
	}
}

// requests returns what the function tools send, each under its function's name.
func requests(t testing.TB, tools []*tool.Tool) []*tool.Tool {
	t.Helper()
	var sent []*tool.Tool
	sources := map[string]*source{}
	for _, f := range tools {
		if f.Func == nil {
			continue
		}
		dir := filepath.Dir(f.Added.File)
		if sources[dir] == nil {
			parsed, err := parseSource(dir)
			if err != nil {
				t.Logf("the requests of %s are not checked: %v", f.Name, err)
				continue
			}
			sources[dir] = parsed
		}
		for _, pattern := range sources[dir].patterns(f) {
			method, path := route.Split(pattern)
			sent = append(sent, &tool.Tool{Name: f.Name, Method: method, Path: path})
		}
	}
	return sent
}
