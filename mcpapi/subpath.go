package mcpapi

import (
	"context"
	"net/http"
	"slices"

	"github.com/portico/portico/internal/request"
	"github.com/portico/portico/internal/route"
	"github.com/portico/portico/internal/site"
	"github.com/portico/portico/internal/tool"
)

// wantsSitePath reports whether an inner request needs the site's path in front of its own.
//
// If the MCP request arrived with that path, so do the API's other requests. Its
// handler chain then strips the path, unless its routes spell it out.
func (j *job) wantsSitePath(built *request.Request) bool {
	s, here := j.server, j.site
	if j.request == nil || j.request.URL.EscapedPath() == j.path {
		return false
	}
	spelledOut := s.config.Tenants == nil && here.Holds(built.URL.Path)
	if spelledOut || s.routesDirectly {
		return false
	}
	// Behind a proxy that strips the path, a caller could write it twice to reach another route.
	return !slices.ContainsFunc(route.Routed(built.URL), func(path string) bool {
		return s.tools.routes.Claims(built.Method, here.Host, here.Path, path)
	})
}

// adviseOnPath speaks if the very first inner request under a sub-path finds no route.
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
