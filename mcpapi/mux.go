package mcpapi

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/portico/portico/internal/site"
	"github.com/portico/portico/internal/tool"
)

// A ServeMux cannot list its routes, but it can say which one a request would
// reach. A call must reach the one that an unremarkable value does.

// muxPattern returns the pattern that answers t when its path values are ordinary.
func muxPattern(mux *http.ServeMux, host string, t *tool.Tool) string {
	segments := strings.Split(t.Path, "/")
	for i, segment := range segments {
		switch {
		case segment == "{$}":
			segments[i] = ""
		case strings.Contains(segment, "{") || strings.HasPrefix(segment, ":") || strings.HasPrefix(segment, "*"):
			segments[i] = "~portico~"
		}
	}
	path := strings.Join(segments, "/")
	if unescaped, err := url.PathUnescape(path); err == nil {
		path = unescaped
	}
	_, pattern := mux.Handler(&http.Request{Method: t.Method, Host: host, URL: &url.URL{Path: path}})
	return pattern
}

// checkMux returns t's pattern, or "" if that depends on the tenant's host.
func checkMux(c *Config, t *tool.Tool) (string, error) {
	if c.Mux == nil || c.Tenants != nil {
		return "", nil
	}
	here, _ := site.Parse(c.PublicURL) // New reports a bad one
	pattern := muxPattern(c.Mux, here.Host, t)
	if pattern == "" {
		return "", fmt.Errorf("the ServeMux has no route for %s %s: register it before mcpapi.New, or correct the tool's path", t.Method, t.Path)
	}
	return pattern, nil
}

// strays reports whether r, built for t, would reach another route of the mux.
// pattern is t's own, if it is known.
func strays(mux *http.ServeMux, r *http.Request, t *tool.Tool, pattern string) bool {
	if mux == nil {
		return false
	}
	_, reached := mux.Handler(r)
	return reached != pattern && reached != muxPattern(mux, r.Host, t)
}
