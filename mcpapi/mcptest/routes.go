package mcptest

import (
	"net/http"
	"testing"

	"github.com/portico/portico/internal/catalog"
	"github.com/portico/portico/internal/request"
	"github.com/portico/portico/internal/route"
	"github.com/portico/portico/toolcatalog"
)

// CheckRoutes fails the test for each tool whose route the router does not have.
// A catch-all page does not count. The router is a ServeMux or a chi, gin, echo or
// gorilla/mux router, without its middleware; no handler runs. Routers that were
// given to [toolcatalog.Catalog.Router] are consulted too.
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
	if err := request.CheckRoutes(set.Tools, routes); err != nil {
		t.Error(err)
	}
}
