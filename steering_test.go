package portico_test

import (
	"net/http"
	"path"
	"strings"
	"testing"

	"github.com/portico/portico"
	"github.com/portico/portico/caller"
	"github.com/portico/portico/mcpapi/mcptest"
	"github.com/portico/portico/toolcatalog"
)

type team struct {
	Team string `path:"team"`
}

// addTeamTool adds a tool whose first segment is an argument, and the route that is left without that segment.
func addTeamTool(t *testing.T, c portico.Config) {
	c.Mux.HandleFunc(c.Catalog.Toolset("teams").HandleFunc("GET /{team}/notes", whoAndWhere,
		toolcatalog.Tool{Name: "list_notes", Description: "Lists a team's notes.", Input: team{}, Output: ""}))
	c.Mux.HandleFunc("GET /notes", func(_ http.ResponseWriter, r *http.Request) {
		t.Errorf("%s reached a route that is no tool", r.RequestURI)
	})
}

func TestAnArgumentIsNotTakenForTheSitesPath(t *testing.T) {
	c := underReader("")
	addTeamTool(t, c)
	c.API = http.StripPrefix("/reader", c.Mux)
	server, arguments := start(t, c), map[string]any{"team": "reader"}
	var reply string
	mcptest.Connect(t, server, origin+"/reader/mcp", owner).Call("list_notes", arguments, &reply)
	equal(t, reply, "session owner at /reader/reader/notes")

	// With no proxy in front, a caller can leave the site's path out.
	bare := mcptest.Connect(t, server, origin+"/mcp", owner)
	contains(t, bare.CallError("list_notes", arguments), "could reach another route")
}

// underTenants describes a host with the tenants acme and globex, each under its own path.
func underTenants() portico.Config {
	c := config("")
	c.PublicURL = ""
	c.Tenants = func(r *http.Request) (publicURL, tenant string, err error) {
		tenant, _, _ = strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
		if tenant != "acme" && tenant != "globex" {
			return origin, "main", nil
		}
		return origin + "/" + tenant, tenant, nil
	}
	root := http.NewServeMux()
	root.HandleFunc("/{tenant}/", func(w http.ResponseWriter, r *http.Request) {
		http.StripPrefix("/"+r.PathValue("tenant"), c.Mux).ServeHTTP(w, r)
	})
	c.API = root
	return c
}

func ownerAt(tenant string) caller.Identity {
	return caller.Identity{Kind: caller.Session, User: "owner", Tenant: tenant}
}

func TestAnArgumentIsNotTakenForATenantsPath(t *testing.T) {
	c := underTenants()
	addTeamTool(t, c)
	c.Mux.HandleFunc("GET /{team}/{project}/notes", whoAndWhere) // it would take the path with /acme in front
	server := start(t, c)
	client := mcptest.ConnectWithToken(t, server, origin+"/acme/mcp", newKey(t, server, ownerAt("acme")))
	contains(t, client.CallError("list_notes", map[string]any{"team": "globex"}), "could reach another route")
}

func TestARouteThatSpellsTheTenantOutTakesOnlyTheCallers(t *testing.T) {
	c := underTenants()
	addTeamTool(t, c)
	c.API = c.Mux
	server := start(t, c)
	client := mcptest.ConnectWithToken(t, server, origin+"/acme/mcp", newKey(t, server, ownerAt("acme")))
	var reply string
	client.Call("list_notes", map[string]any{"team": "acme"}, &reply)
	equal(t, reply, "api_key owneracme at /acme/notes")
	contains(t, client.CallError("list_notes", map[string]any{"team": "globex"}), "could reach another route")
}

func TestAKeyDoesNotFollowDotsToAnotherTenant(t *testing.T) {
	c := underTenants()
	api := c.API
	c.API = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { // as chi's CleanPath does
		r.URL.Path, r.URL.RawPath = path.Clean(r.URL.Path), ""
		api.ServeHTTP(w, r)
	})
	server := start(t, c)
	keys := map[string]string{"acme": newKey(t, server, ownerAt("acme")), "main": newKey(t, server, ownerAt("main"))}
	for _, r := range []struct {
		tenant, target string
		status         int
	}{
		{"acme", "/acme/api/me", http.StatusOK},
		{"acme", "/acme//x/../api/me/", http.StatusOK},
		{"acme", "/acme/../globex/api/me", http.StatusUnauthorized},
		{"acme", "/acme/%2e%2e%2fglobex/api/me", http.StatusUnauthorized},
		{"acme", "/.well-known/oauth-protected-resource/acme/../../../globex/api/me", http.StatusUnauthorized},
		{"main", "//globex/api/me", http.StatusUnauthorized},
		{"main", "/./globex/api/me", http.StatusUnauthorized},
	} {
		if got := send(server, "GET", r.target, "X-API-Key", keys[r.tenant]); got.Code != r.status {
			t.Errorf("%s: %d %s", r.target, got.Code, got.Body)
		}
	}
}

func TestAKeyDoesNotFollowDotsPastAnEncodedSlash(t *testing.T) {
	c := underTenants()
	api := c.API
	c.API = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { // chi's CleanPath prefers the raw path
		r.URL.Path, r.URL.RawPath = path.Clean(r.URL.RawPath), ""
		api.ServeHTTP(w, r)
	})
	server := start(t, c)
	key := newKey(t, server, ownerAt("acme"))
	for target, status := range map[string]int{
		"/acme/a%2Fb/../api/me":           http.StatusOK,
		"/acme/a%2Fb/../../globex/api/me": http.StatusUnauthorized,
		"/acme/é%2fb/../../globex/api/me": http.StatusUnauthorized,
	} {
		if got := send(server, "GET", target, "X-API-Key", key); got.Code != status {
			t.Errorf("%s: %d %s", target, got.Code, got.Body)
		}
	}
}
