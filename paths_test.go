package portico_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/portico/portico"
)

func teapot(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusTeapot) }

// A route that is added after the start shows whether Portico really hides it.
func TestARouteIsAFaultExactlyIfPorticoHidesIt(t *testing.T) {
	paths := []string{
		"/oauth/authorize", "/oauth/consent", "/oauth/token", "/oauth/revoke", "/oauth/register", "/oauth/github",
		"/mcp/oauth/register", "/mcp/account", "/mcp/approve", "/mcp/help",
	}
	for name, change := range map[string]func(*portico.Config){
		"defaults":        func(*portico.Config) {},
		"no registration": func(c *portico.Config) { c.OAuth.Registration = false },
		"its own consent": func(c *portico.Config) { c.OAuth.ConsentURL = "/oauth/consent" },
		"another prefix":  func(c *portico.Config) { c.OAuth.Prefix = "/mcp/oauth/" },
		"no account":      func(c *portico.Config) { c.NoAccount = true },
		"no login":        func(c *portico.Config) { c.OAuth, c.SignedIn, c.LoginURL = nil, nil, "" },
	} {
		for _, path := range paths {
			t.Run(name+path, func(t *testing.T) {
				c := config("")
				change(&c)
				server := start(t, c)
				c.Mux.HandleFunc("POST "+path, teapot)
				if send(server, http.MethodPost, path).Code == http.StatusTeapot {
					start(t, c)
					return
				}
				_, err := portico.New(c)
				contains(t, fmt.Sprint(err), "Portico would hide your own route "+path+": set ")
			})
		}
	}
}

func TestAHiddenRouteIsFoundHoweverItIsKnown(t *testing.T) {
	for name, add := range map[string]func(*portico.Config){
		"listed": func(c *portico.Config) {
			c.Catalog.Route("GET", "/api/me")
			c.Catalog.Route("GET", "/oauth/register")
		},
		"reserved": func(c *portico.Config) { c.Catalog.Reserve("POST /oauth/register") },
		"in a sub-router": func(c *portico.Config) {
			sub := http.NewServeMux()
			sub.HandleFunc("POST /register", teapot)
			c.Catalog.Router("/oauth", sub)
		},
		"under the site's path": func(c *portico.Config) {
			c.PublicURL += "/reader"
			c.Mux.HandleFunc("/reader/oauth/register", teapot)
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := config("")
			add(&c)
			_, err := portico.New(c)
			contains(t, fmt.Sprint(err), "hide your own route /oauth/register: set OAuth.Prefix")
		})
	}
}

func TestWildcardsAndMountsAreNotHiddenRoutes(t *testing.T) {
	for _, patterns := range [][]string{
		{"/"}, {"/oauth/"}, {"/oauth/{provider}"}, {"/{user}/{note}"}, {"/oauth/token/"}, {"/mcp", "/oauth/token"},
	} {
		c := config("")
		for _, pattern := range patterns {
			c.Mux.HandleFunc(pattern, teapot)
		}
		start(t, c)
	}
}
