package portico_test

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/portico/portico"
	"github.com/portico/portico/caller"
	"github.com/portico/portico/mcpapi/mcptest"
	"github.com/portico/portico/toolcatalog"
)

// proxy passes on only the paths that the docs ask for. It strips the site's path, or keeps it.
func proxy(app http.Handler, path string, strips bool) http.Handler {
	front, under := http.NewServeMux(), app
	if strips {
		under = http.StripPrefix(path, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			r.RequestURI = r.URL.RequestURI()
			app.ServeHTTP(w, r)
		}))
	}
	front.Handle(path+"/", under)
	front.Handle("/.well-known/oauth-authorization-server"+path, app)
	front.Handle("/.well-known/oauth-protected-resource"+path+"/", app)
	return front
}

// opaque hides a router, as any middleware does.
func opaque(h http.Handler) http.Handler { return http.HandlerFunc(h.ServeHTTP) }

func underReader(prefix string) portico.Config {
	c := config(prefix)
	c.PublicURL = origin + "/reader/"
	return c
}

func TestEachWayOfServingUnderASubPath(t *testing.T) {
	for name, d := range map[string]struct {
		routes string
		api    func(mux http.Handler) http.Handler
		strips bool
		inner  string
	}{
		"the proxy strips":         {"", opaque, true, "/api/me"},
		"the routes have the path": {"/reader", opaque, false, "/reader/api/me"},
		"the API strips": {"", func(mux http.Handler) http.Handler {
			return http.StripPrefix("/reader", mux)
		}, false, "/reader/api/me"},
		"the API mounts": {"", func(mux http.Handler) http.Handler {
			root := http.NewServeMux()
			root.Handle("/reader/", http.StripPrefix("/reader", mux))
			return root
		}, false, "/reader/api/me"},
		"the API is the bare router": {"", func(mux http.Handler) http.Handler { return mux }, false, "/api/me"},
	} {
		t.Run(name, func(t *testing.T) {
			c := underReader(d.routes)
			c.API = d.api(c.Mux)
			server := start(t, c)
			front := proxy(server, "/reader", d.strips)
			browser := mcptest.Browser{Cookies: []*http.Cookie{{Name: "login", Value: "owner", Path: "/reader"}}}
			for _, endpoint := range []string{"/reader/mcp", "/reader/mcp/?toolsets=notes"} {
				equal(t, getMe(mcptest.SignIn(t, front, origin+endpoint, browser)), "oauth owner at "+d.inner)
			}
			client := mcptest.ConnectWithToken(t, front, origin+"/reader/mcp", newKey(t, server, owner))
			equal(t, getMe(client), "api_key owner at "+d.inner)
		})
	}
}

func TestEveryAddressHasTheSubPath(t *testing.T) {
	for _, strips := range []bool{false, true} {
		for _, login := range []string{"/login", "/reader/login"} {
			c := underReader("")
			c.LoginURL = login
			front := proxy(start(t, c), "/reader", strips)
			contains(t, send(front, "POST", "/reader/mcp").Header().Get("WWW-Authenticate"),
				`resource_metadata="https://example.com/.well-known/oauth-protected-resource/reader/mcp"`)
			contains(t, send(front, "GET", "/.well-known/oauth-protected-resource/reader/mcp").Body.String(),
				`"resource":"https://example.com/reader/mcp"`, `"authorization_servers":["https://example.com/reader"]`)
			contains(t, send(front, "GET", "/.well-known/oauth-authorization-server/reader").Body.String(),
				`"issuer":"https://example.com/reader"`, `"token_endpoint":"https://example.com/reader/oauth/token"`)
			equal(t, send(front, "POST", "/reader/mcp", "Origin", origin).Code, http.StatusUnauthorized)

			mcptest.SignIn(t, front, origin+"/reader/mcp", mcptest.Browser{LogIn: func(browser *http.Client) error {
				return visitLogin(t, browser)
			}})
		}
	}
}

// visitLogin follows an authorization to the login page, and comes back to the consent page logged in.
func visitLogin(t *testing.T, browser *http.Client) error {
	next, _ := url.Parse(origin + "/reader/oauth/authorize?response_type=code&client_id=mcptest&" +
		"redirect_uri=http://127.0.0.1/callback&code_challenge_method=S256&code_challenge=" + strings.Repeat("A", 43))
	for range 2 { // to the consent page, and from there to the login
		res, err := browser.Get(next.String())
		if err != nil {
			return err
		}
		res.Body.Close()
		if next, err = res.Location(); err != nil {
			return fmt.Errorf("%s: %w", res.Status, err)
		}
	}
	equal(t, next.Path, "/reader/login")
	back := next.Query().Get("return_to")
	contains(t, back, "/reader/oauth/consent?")
	browser.Jar.SetCookies(next, []*http.Cookie{{Name: "login", Value: "owner"}}) // its path is /reader by default
	res, err := browser.Get(origin + back)
	if err != nil {
		return err
	}
	equal(t, res.StatusCode, http.StatusOK)
	return res.Body.Close()
}

func TestAnAPIThatDoesNotExpectThePathIsExplained(t *testing.T) {
	var log bytes.Buffer
	c := underReader("")
	c.API, c.Logger = opaque(c.Mux), slog.New(slog.NewTextHandler(&log, nil))
	server := start(t, c)
	contains(t, mcptest.Connect(t, server, "", owner).CallError("get_me", nil), "404")
	contains(t, log.String(), "mcptest.Stripped")
	equal(t, getMe(mcptest.SignIn(t, mcptest.Stripped(server), "", loggedIn)), "oauth owner at /api/me")
}

func TestTheRestOfTheOriginIsTheHosts(t *testing.T) {
	c := underReader("")
	c.Mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusTeapot) })
	server := start(t, c)
	for _, path := range []string{"/other/mcp", "/readers/mcp", "/reader/x/mcp", "/other/oauth/token", "/reader",
		"/.well-known/oauth-authorization-server", "/.well-known/oauth-authorization-server/other",
		"/.well-known/oauth-protected-resource/mcp", "/.well-known/oauth-protected-resource/other/mcp"} {
		if got := send(server, "GET", path).Code; got != http.StatusTeapot {
			t.Errorf("%s got %d", path, got)
		}
	}
}

func TestThePathWrittenTwiceReachesNoOtherRoute(t *testing.T) {
	c := underReader("")
	c.Mux.HandleFunc("GET /{team}/api/me", func(http.ResponseWriter, *http.Request) { t.Error("it was reached") })
	c.API = opaque(c.Mux)
	client := mcptest.Connect(t, proxy(start(t, c), "/reader", true), origin+"/reader/reader/mcp", owner)
	equal(t, getMe(client), "session owner at /api/me")
}

func TestTheEndpointsOwnURLIsNotAPublicURL(t *testing.T) {
	c := config("")
	c.PublicURL = origin + "/reader/mcp"
	_, err := portico.New(c)
	contains(t, fmt.Sprint(err), "use https://example.com/reader")
}

func TestTenantsUnderPaths(t *testing.T) {
	c := config("")
	c.PublicURL = ""
	c.Tenants = func(r *http.Request) (publicURL, tenant string, err error) {
		tenant, _, _ = strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
		if tenant == "down" {
			return "", "", errors.New("no database")
		}
		if tenant != "acme" && tenant != "globex" {
			return "", "", nil
		}
		return origin + "/" + tenant, tenant, nil
	}
	root := http.NewServeMux()
	root.HandleFunc("/{tenant}/", func(w http.ResponseWriter, r *http.Request) {
		http.StripPrefix("/"+r.PathValue("tenant"), c.Mux).ServeHTTP(w, r)
	})
	c.API = root
	server := start(t, c)

	browser := mcptest.Browser{Cookies: []*http.Cookie{{Name: "login", Value: "owner@acme", Path: "/acme"}}}
	client := mcptest.SignIn(t, server, origin+"/acme/mcp", browser)
	equal(t, getMe(client), "oauth owneracme at /acme/api/me")
	key := newKey(t, server, caller.Identity{Kind: caller.Session, User: "owner", Tenant: "acme"})
	equal(t, getMe(mcptest.ConnectWithToken(t, server, origin+"/acme/mcp", key)), "api_key owneracme at /acme/api/me")
	for _, token := range []string{client.AccessToken(), key} {
		equal(t, send(server, "POST", "/globex/mcp", "Authorization", "Bearer "+token).Code, http.StatusUnauthorized)
	}
	equal(t, send(server, "POST", "/nobody/mcp").Code, http.StatusNotFound)
	equal(t, send(server, "POST", "/acme/globex/mcp").Code, http.StatusNotFound)
	equal(t, send(server, "POST", "/down/mcp").Code, http.StatusServiceUnavailable)
}

func TestTenantsUnderPathsThatAProxyStrips(t *testing.T) {
	c := config("")
	c.PublicURL = ""
	c.Tenants = func(r *http.Request) (publicURL, tenant string, err error) {
		path := strings.ToLower(cmp.Or(r.Header.Get("X-Forwarded-Prefix"), r.URL.Path))
		if path != "/acme" && !strings.HasPrefix(path, "/acme/") {
			return "", "", nil
		}
		return origin + "/acme", "acme", nil
	}
	c.API = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		equal(t, r.Header.Get("X-Forwarded-Prefix"), "/acme")
		c.Mux.ServeHTTP(w, r)
	})
	stripping := proxy(start(t, c), "/acme", true)
	front := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, "/acme/") {
			r.Header.Set("X-Forwarded-Prefix", "/ACME/") // the API gets the site's own spelling
		}
		stripping.ServeHTTP(w, r)
	})
	browser := mcptest.Browser{Cookies: []*http.Cookie{{Name: "login", Value: "owner@acme", Path: "/acme"}}}
	equal(t, getMe(mcptest.SignIn(t, front, origin+"/acme/mcp", browser)), "oauth owneracme at /api/me")
}

func TestAnEncodedSlashUnderASubPath(t *testing.T) {
	type input struct {
		Name string `path:"name"`
	}
	call := func(c portico.Config, strips bool, endpoint string) (reply string) {
		c.Mux.HandleFunc(c.Catalog.Toolset("notes").HandleFunc("GET /api/b/{name}", func(w http.ResponseWriter, r *http.Request) {
			fmt.Fprint(w, r.PathValue("name"), " at ", r.RequestURI)
		}, toolcatalog.Tool{Name: "get_branch", Description: "Gets a branch.", Input: input{}, Output: ""}))
		client := mcptest.Connect(t, proxy(start(t, c), "/reader", strips), origin+endpoint, owner)
		client.Call("get_branch", `{"name":"f/x"}`, &reply)
		return reply
	}
	c := underReader("")
	c.API = http.StripPrefix("/reader", c.Mux)
	equal(t, call(c, false, "/reader/mcp"), "f/x at /reader/api/b/f%2Fx")

	// With the path written twice, only the reading that keeps the slash in its segment has a rival.
	c = underReader("")
	c.Mux.HandleFunc("GET /{team}/api/b/{name}", func(http.ResponseWriter, *http.Request) { t.Error("it was reached") })
	c.API = opaque(c.Mux)
	equal(t, call(c, true, "/reader/reader/mcp"), "f/x at /api/b/f%2Fx")
}
