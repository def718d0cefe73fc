package portico

import (
	"cmp"
	"strings"

	"github.com/portico/portico/internal/catalog"
	"github.com/portico/portico/internal/route"
	"github.com/portico/portico/internal/site"
)

func (c Config) endpointPath() string { return strings.TrimSuffix(cmp.Or(c.Path, "/mcp"), "/") }
func (c Config) accountPath() string  { return cmp.Or(c.Account.Path, c.endpointPath()+"/account") }
func (c Config) approvalPath() string { return cmp.Or(c.Approval.Path, c.endpointPath()+"/approve") }

// checkPaths reports two settings that name the same path, since one would hide the other.
func (c Config) checkPaths(faults *faults) {
	login, _, _ := strings.Cut(c.LoginURL, "?")
	taken := map[string]string{}
	for _, p := range []struct{ setting, path string }{
		{"Path", c.endpointPath()}, {"LoginURL", login},
		{"Account.Path", c.accountPath()}, {"Approval.Path", c.approvalPath()},
	} {
		path := strings.TrimSuffix(p.path, "/")
		first, twice := taken[path]
		faults.AddIf(twice && path != "", "%s and %s are both %s: give each its own path", p.setting, first, path)
		taken[path] = p.setting
	}
}

// An ownPath is a path that Portico answers in front of the API, and how the host can move it.
type ownPath struct{ path, fix string }

func (c Config) oauthPaths() []ownPath {
	names := []string{"/authorize", "/token", "/revoke"}
	if c.OAuth.ConsentURL == "" {
		names = append(names, "/consent")
	}
	if c.OAuth.Registration {
		names = append(names, "/register")
	}
	prefix := strings.TrimSuffix(cmp.Or(c.OAuth.Prefix, "/oauth"), "/")
	var paths []ownPath
	for _, name := range names {
		paths = append(paths, ownPath{prefix + name, `set OAuth.Prefix to a path that is free, like "/mcp/oauth"`})
	}
	return paths
}

// checkHidden reports the host's known routes that would stop working, because Portico answers their paths first.
func (c Config) checkHidden(paths []ownPath, faults *faults) {
	var sources route.Sources
	if c.Catalog != nil {
		sources = catalog.Of(c.Catalog).Routes()
	}
	sources.Documented = nil // a document may be that of another server
	// The endpoint reports a bad URL, and a router that cannot be read.
	here, _ := site.Parse(c.PublicURL)
	routes, _ := sources.WithAPI(c.API, c.Mux).Table(here.Host)
	has := func(path string) bool { return routes.HasPath(path) || routes.HasPath(here.Path+path) }
	if has(c.endpointPath()) { // the host mounts Portico on its router, so these routes lead here
		return
	}
	for _, own := range paths {
		faults.AddIf(has(own.path), "Portico would hide your own route %s: %s", own.path, own.fix)
	}
}
