package mcpapi

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"

	"github.com/portico/portico/internal/route"
	"github.com/portico/portico/internal/site"
	"github.com/portico/portico/internal/tool"
)

// mux returns the ServeMux to consult, or nil.
func (c *Config) mux() *http.ServeMux {
	api, _ := c.API.(*http.ServeMux)
	return cmp.Or(c.Mux, api)
}

// checkMux returns t's pattern, or "" if that depends on the tenant's host.
func checkMux(c *Config, t *tool.Tool) (string, error) {
	if c.mux() == nil || c.Tenants != nil {
		return "", nil
	}
	here, _ := site.Parse(c.PublicURL) // New reports a bad one
	pattern := route.Probe(c.mux(), t.Method, here.Host, t.Path)
	_, path, _ := strings.Cut(strings.TrimSuffix(pattern, "{$}"), "/")
	// Behind the "/" of a mux that the host did not name, there may be another router.
	caughtAll := path == "" && strings.Trim(t.Path, "/{$}") != "" && c.Mux != nil
	redirected := "/"+path == t.Path+"/"
	if pattern == "" || caughtAll || redirected {
		return "", fmt.Errorf("the ServeMux has no route for %s %s: register it before mcpapi.New, or correct the tool's path", t.Method, t.Path)
	}
	return pattern, nil
}

// strays reports whether r, built for t, would reach another route of the mux
// than ordinary path values do. pattern is t's own, if it is known.
func strays(mux *http.ServeMux, r *http.Request, t *tool.Tool, pattern string) bool {
	if mux == nil {
		return false
	}
	reached := route.Reached(mux, r)
	return reached != pattern && reached != route.Probe(mux, t.Method, r.Host, t.Path)
}

func strayError(t *tool.Tool) error {
	var names []string
	for _, p := range t.Params {
		if p.In == tool.InPath && p.Fixed == nil {
			names = append(names, p.Arg)
		}
	}
	return fmt.Errorf("the value of %s would reach another route of the API, so it cannot be used", strings.Join(names, " or "))
}
