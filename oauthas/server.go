// Package oauthas is an OAuth 2.1 authorization server for one MCP endpoint,
// embedded in the host's own program. The host keeps its users and its login
// page; the server adds discovery, consent, tokens and revocation.
//
// portico.New sets this package up. To use it alone, give a [Server] to the
// endpoint as an authenticator, and put it in front of the API:
//
//	oauth, err := oauthas.New(oauthas.Config{
//		PublicURL: publicURL, Secrets: secrets, Store: store, Directory: users,
//		SignedIn: signedIn, LoginURL: "/login",
//	})
//	...
//	defer oauth.Close()
//	server, err := mcpapi.New(mcpapi.Config{..., Auth: []caller.Authenticator{oauth}})
//	...
//	handler := server.Wrap(oauth.Wrap(api))
//
// A session is the access that one user has granted to one client.
// [Server.Sessions] lists a user's sessions, and [Server.Revoke] ends one.
package oauthas

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"time"

	"golang.org/x/time/rate"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/cimd"
	"github.com/portico/portico/internal/keyring"
	"github.com/portico/portico/internal/lastuse"
	"github.com/portico/portico/internal/page"
	"github.com/portico/portico/internal/site"
)

// Server is an authorization server. Replicas need only the same Store and Secrets.
type Server struct {
	config  Config
	sites   *site.Resolver
	proxies site.Proxies
	pages   *page.Kit

	routes        map[string]route // by path
	requestRoutes map[string]route // the JSON API, by what follows the handle

	preregistered map[string]cimd.Client
	enterprise    *enterprise // nil if it is off
	accessKeys    *keyring.Keys
	refreshKeys   *keyring.Keys
	verified      *keyring.Verified[accessToken]
	uses          *lastuse.Writer

	proxyAdvice, sharedAdvice, crowdAdvice, offlineAdvice, purgeDue rate.Sometimes
}

// New returns a server, or every problem with c. It needs no network.
func New(c Config) (*Server, error) {
	c.setDefaults()
	sites, siteErr := site.NewResolver(c.PublicURL, c.Tenants, c.Gate)
	ring, ringErr := keyring.Parse(c.Secrets)
	if ringErr != nil {
		ringErr = fmt.Errorf("Config.Secrets: %w", ringErr)
	}
	proxies, proxyErr := site.ParseProxies(c.TrustedProxies)
	clients, clientErr := preregister(c.Clients, c.Enterprise != nil)
	enterprise, enterpriseErr := newEnterprise(&c)
	pages, pagesErr := newPages(&c)
	var resolverErr error
	if c.Resolver == nil {
		c.Resolver, resolverErr = cimd.New(cimd.Config{Logger: c.Logger})
	}
	err := errors.Join(siteErr, ringErr, c.check(), pagesErr, proxyErr, clientErr, enterpriseErr, resolverErr)
	if err != nil {
		return nil, fmt.Errorf("oauthas: %w", err)
	}
	s := &Server{
		config: c, sites: sites, proxies: proxies, pages: pages, preregistered: clients, enterprise: enterprise,
		accessKeys:    ring.For("oauth access token"),
		refreshKeys:   ring.For("oauth refresh token"),
		verified:      keyring.NewVerified[accessToken](),
		uses:          lastuse.New("session", c.Store.TouchSession, c.LastUseInterval, c.Logger),
		proxyAdvice:   rate.Sometimes{Interval: time.Hour},
		sharedAdvice:  rate.Sometimes{Interval: time.Hour},
		crowdAdvice:   rate.Sometimes{Interval: time.Hour},
		offlineAdvice: rate.Sometimes{Interval: time.Minute},
		purgeDue:      rate.Sometimes{Every: purgeBatch / 5, Interval: time.Minute},
	}
	s.addRoutes()
	if !c.Registration {
		c.Logger.Info("oauthas: client registration is off, so Cursor, Gemini CLI, " +
			"MCP Inspector and mcp-remote cannot sign in; set Config.Registration to admit them")
	}
	return s, nil
}

// Close waits for pending writes of sessions' last-use times, and starts no
// more. Call it before closing the database. It always returns nil.
func (s *Server) Close() error {
	s.uses.Close()
	return nil
}

// Issuer implements [caller.IssuerNamer], for mcpapi's metadata and challenges.
func (s *Server) Issuer(publicURL string) caller.Issuer {
	if at, err := site.Parse(cmp.Or(s.config.PublicURL, publicURL)); err == nil {
		publicURL = at.URL
	}
	return caller.Issuer{
		URL: publicURL, ReadScope: scopeRead, WriteScope: scopeWrite, Resource: publicURL + s.config.MCPPath,
	}
}

// Wrap returns a handler that answers the server's own paths and passes every
// other request to next.
func (s *Server) Wrap(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { s.serve(w, r, next) })
}

// ServeHTTP answers the server's own paths, and 404 for any other. Mount it at
// Config.Prefix and at /.well-known/oauth-authorization-server. If the public
// URL has a path, add that path to the end of the second one.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.serve(w, r, http.NotFoundHandler())
}
