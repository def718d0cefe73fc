package mcptest

import (
	"net/http"
	"testing"

	"github.com/portico/portico/internal/catalog"
	"github.com/portico/portico/internal/request"
	"github.com/portico/portico/internal/route"
	"github.com/portico/portico/mcpapi"
	"github.com/portico/portico/toolcatalog"
)

// CheckRoutes fails the test for each tool whose route the router does not have.
// A catch-all page does not count. The router is a ServeMux or a chi, gin, echo or
// gorilla/mux router, without its middleware; no handler runs. Routers that were
// given to [toolcatalog.Catalog.Router] are consulted too.
func CheckRoutes(t testing.TB, cat *toolcatalog.Catalog, router http.Handler) {
	t.Helper()
	checkRoutes(t, cat, route.Router{Handler: router})
}

// routersOf returns the routers that a server has besides its catalogue's.
func routersOf(c mcpapi.Config) (routers []route.Router) {
	if c.Mux != nil {
		routers = append(routers, route.Router{Handler: c.Mux})
	}
	if api, ok := c.API.(*http.ServeMux); ok && api != c.Mux {
		routers = append(routers, route.Router{Handler: api, Open: true})
	}
	return routers
}

func checkRoutes(t testing.TB, cat *toolcatalog.Catalog, routers ...route.Router) {
	t.Helper()
	set, err := catalog.Of(cat).Resolve()
	if err != nil {
		t.Fatal(err)
	}
	routes, err := route.Sources{Routers: append(set.Routes.Routers, routers...)}.Table("")
	if err != nil {
		t.Fatal(err)
	}
	if err := request.CheckRoutes(set.Tools, routes); err != nil {
		t.Error(err)
	}
}
