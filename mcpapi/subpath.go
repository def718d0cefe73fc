package mcpapi

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/portico/portico/internal/request"
	"github.com/portico/portico/internal/route"
	"github.com/portico/portico/internal/site"
	"github.com/portico/portico/internal/tool"
)

// addSitePath puts the site's path in front of t's request, if the API expects it there.
//
// If the MCP request arrived with that path, the API's other requests arrive
// with it too. The handler chain then strips the path, unless its routes include
// it.
func (j *job) addSitePath(t *tool.Tool, built *request.Request) error {
	s, here := j.server, j.site
	hasTenants := s.config.Tenants != nil
	if here.Path == "" || !hasTenants && (here.Holds(t.Path) || s.routesDirectly) {
		return nil
	}
	kept := j.request != nil && j.request.URL.EscapedPath() != j.path
	// Behind a proxy that strips the path, a caller could write it twice to reach another route.
	claimed := func(path string) bool { return s.tools.routes.Claims(built.Method, here.Host, here.Path, path) }
	if kept && !s.routesDirectly && !slices.ContainsFunc(route.Routed(built.URL), claimed) {
		built.URL.Path = here.Path + built.URL.Path
		if built.URL.RawPath != "" {
			built.URL.RawPath = here.Path + built.URL.RawPath
		}
		return nil
	}

	// The path is sent unchanged, so the API could mistake an argument for this site's path, or for
	// another tenant's.
	steered := here.Holds(built.URL.Path)
	if hasTenants {
		namesOwnTenant := s.routesDirectly && here.Holds(built.URL.EscapedPath())
		steered = kept && argumentInSitePath(t.Path, here.Path) && !namesOwnTenant
	}
	if !steered {
		return nil
	}
	return &tool.VisibleError{
		Status: http.StatusBadRequest,
		Message: "The call was not made: an argument stands where this site's path (" + here.Path +
			") does, and with this value it could reach another route or site.",
	}
}

// argumentInSitePath reports whether a route begins like sitePath, but has an argument in place of
// one of its segments.
func argumentInSitePath(pattern, sitePath string) bool {
	before, _, hasArgument := strings.Cut(pattern, "{")
	return hasArgument && len(before) < len(sitePath) && strings.HasPrefix(sitePath, before)
}

// adviseOnPath logs advice if the very first inner request under a sub-path finds no route.
func (s *Server) adviseOnPath(ctx context.Context, here site.Site, sent string, status int) {
	s.pathAdvice.Do(func() {
		if status != http.StatusNotFound {
			return
		}
		s.config.Logger.WarnContext(ctx, "the API answered 404 to the first tool call; if it has that route, see that "+
			"Config.API gets "+here.Path+" as the endpoint does: include the handler that strips it, or in a test use "+
			"mcptest.Stripped", "pathWasKept", here.Holds(sent))
	})
}

// routesDirectly reports whether API is a router that has a tool's route, or mounts
// another router for it, with no path in front.
func routesDirectly(c Config, tools []*tool.Tool) bool {
	here, _ := site.Parse(c.PublicURL) // New reports a bad one, and with Tenants there is none
	if here.Path == "" && c.Tenants == nil {
		return false // nothing will ask
	}
	api, err := route.Sources{Routers: []route.Router{{Handler: c.API}}}.Table(here.Host)
	return err == nil && slices.ContainsFunc(tools, func(t *tool.Tool) bool {
		pattern, err := route.Parse(t.Path)
		if t.Func != nil || err != nil || here.Path != "" && here.Holds(t.Path) {
			return false
		}
		return api.Spells(t.Method, pattern)
	})
}
