// Package account serves the page where a user sees and revokes the apps that
// they have connected by OAuth, and their API keys. The page also creates keys,
// and shows the settings for each client.
//
// portico.New mounts it. On its own, it takes an OAuth server, a key manager or both:
//
//	page, err := account.New(account.Config{
//		PublicURL: publicURL, OAuth: oauth, Keys: keys,
//		Directory: users, SignedIn: signedIn, LoginURL: "/login",
//	})
//	handler = page.Wrap(handler)
//
// Only a browser login can use it: never a key, a token or a tool call.
// Call [RevokeAll] when a user's password changes.
package account

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"html/template"
	"log/slog"
	"net/http"
	"strings"

	"github.com/portico/portico/apikey"
	"github.com/portico/portico/caller"
	"github.com/portico/portico/internal/page"
	"github.com/portico/portico/internal/site"
	"github.com/portico/portico/internal/startup"
	"github.com/portico/portico/oauthas"
	"github.com/portico/portico/words"
)

// Config configures a [Server]. It needs OAuth or Keys, PublicURL or Tenants, and
// Directory, SignedIn and LoginURL. Settings that oauthas.Config also has mean the same
// here.
type Config struct {
	// OAuth has the sessions that the page lists as connected apps. Default: it lists none.
	OAuth *oauthas.Server
	// Keys has the API keys. Default: the page offers none.
	Keys *apikey.Manager
	// PublicURL is the URL that browsers and clients use, like https://api.example.com. Required,
	// unless Tenants is set.
	PublicURL string
	// Directory gives the user's name and permissions. A user who is not active is refused.
	// Required.
	Directory caller.Directory
	// SignedIn says who is signed in to the host. It returns the zero Identity if nobody is, and
	// one of Kind caller.Session for a login. Required.
	SignedIn func(*http.Request) (caller.Identity, error)
	// LoginURL is the host's login page, like /login. It is told where to come back to. Required.
	LoginURL string

	// Path is where the page is. Its JSON API is under Path + "/api". Default:
	// /mcp/account, which is unlikely to clash with one of the host's pages.
	Path string
	// Name is what the page, and the settings for clients, call the product. Default: the site's
	// host name.
	Name string
	// HomeURL is where the page's link back to the product leads. Default: the site's root.
	HomeURL string
	// MCPPath is mcpapi's Path, for the clients' settings. Default: OAuth's, or else /mcp.
	MCPPath string
	// Permissions lists the permissions to which a key can be limited. A user is
	// offered only the ones that they hold. Default: those that Directory gives
	// for the user.
	Permissions []string

	// Tenants replaces PublicURL for a host with several sites. Default: one site, at PublicURL.
	Tenants func(*http.Request) (publicURL, tenant string, err error)
	// TenantFromLogin is for a host whose tenants share one URL. Default: off.
	TenantFromLogin bool
	// Gate is a feature flag: while it is false, the page and its API are 404. Default: open.
	Gate func(*http.Request) bool

	// SwitchAccountURL is where a user signs in as someone else. Default: LoginURL.
	SwitchAccountURL string
	// Words translates or rewords the page. Default: English.
	Words words.Catalog
	// Template replaces the page. It gets a [Page]. Default: the built-in page.
	Template *template.Template
	// ErrorTemplate replaces the error page. It gets an oauthas.ErrorPage. Default: the built-in page.
	ErrorTemplate *template.Template
	// Logger gets outages. Default: slog.Default().
	Logger *slog.Logger
}

// Server serves the page and its JSON API. It keeps nothing, so any replica can answer any request.
type Server struct {
	config Config
	sites  *site.Resolver
	pages  *page.Kit
	routes map[string]route // by path
}

type route func(http.ResponseWriter, *http.Request, site.Site)

// New returns a server, or every problem with c.
func New(c Config) (*Server, error) {
	c.Path = strings.TrimSuffix(cmp.Or(c.Path, "/mcp/account"), "/")
	c.MCPPath = strings.TrimSuffix(c.MCPPath, "/")
	c.HomeURL = cmp.Or(c.HomeURL, "/")
	c.Template = cmp.Or(c.Template, builtIn)
	c.Logger = cmp.Or(c.Logger, slog.Default())

	sites, siteErr := site.NewResolver(c.PublicURL, c.Tenants, c.Gate)
	pages, pagesErr := page.New(page.Config{
		Package: "account", Name: c.Name, Words: c.Words, ErrorTemplate: c.ErrorTemplate, Logger: c.Logger,
		SignedIn: c.SignedIn, LoginURL: c.LoginURL, SwitchAccountURL: c.SwitchAccountURL,
		HasTenants: c.Tenants != nil, TenantFromLogin: c.TenantFromLogin,
	})
	if err := errors.Join(siteErr, pagesErr, c.check()); err != nil {
		return nil, fmt.Errorf("account: %w", err)
	}
	s := &Server{config: c, sites: sites, pages: pages}
	s.routes = map[string]route{
		c.Path:          s.servePage,
		c.Path + "/":    s.servePage,
		c.Path + "/api": s.api(s.getOverview),
	}
	if c.OAuth != nil {
		s.routes[c.Path+"/api/sessions"] = s.api(s.deleteSession)
	}
	if c.Keys != nil {
		s.routes[c.Path+"/api/keys"] = s.api(s.manageKeys)
	}
	return s, nil
}

func (c *Config) check() error {
	var faults startup.Faults
	faults.AddIf(c.OAuth == nil && c.Keys == nil, "OAuth and Keys are both nil: set at least one")
	faults.AddIf(c.Directory == nil, "Directory is nil: supply one that says whether a user is active")
	faults.AddIf(!site.IsPlainPath(c.Path), "Path %q is not a plain path: write it like /account", c.Path)
	faults.AddIf(c.MCPPath != "" && !site.IsPlainPath(c.MCPPath),
		"MCPPath %q is not a plain path: write it like /mcp", c.MCPPath)
	faults.AddIf(!page.IsAddress(c.HomeURL), "HomeURL %q is not a path or URL: write it like /settings", c.HomeURL)
	if at, err := site.Parse(c.PublicURL); err == nil && c.OAuth != nil {
		resource := c.OAuth.Issuer(at.URL).Resource
		faults.AddIf(c.OAuth.Issuer(at.URL).URL != at.URL || (c.MCPPath != "" && resource != at.URL+c.MCPPath),
			"OAuth issues tokens for %s: give the same PublicURL and MCPPath here", resource)
	}
	faults.Add(page.CheckTemplate("Template", "account.Page", c.Template, samplePages()...))
	return faults.Err()
}

// Wrap returns a handler that answers the server's own paths and passes every other request to next.
func (s *Server) Wrap(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		at, path, err := s.sites.Match(r, func(path string) bool { return s.routes[path] != nil })
		switch {
		case errors.Is(err, site.ErrElsewhere):
			next.ServeHTTP(w, r)
		case err != nil:
			site.Refuse(w, r, err, s.config.Logger)
		default:
			s.routes[path](w, r, at)
		}
	})
}

// ServeHTTP answers the server's own paths, and 404 for any other. Mount it at Config.Path and under it.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.Wrap(http.NotFoundHandler()).ServeHTTP(w, r)
}

// RevokeAll ends all of a user's sessions and keys. Either oauth or keys may be nil.
// The tenant is empty unless the host has tenants. A tool call is refused.
//
// Call it when a password changes or an account is recovered. End the user's
// logins first, since a login could create new sessions and keys. Once it has
// returned nil, no replica accepts any of them. After an error, call it again.
func RevokeAll(ctx context.Context, oauth *oauthas.Server, keys *apikey.Manager, tenant, user string) error {
	if user == "" {
		return errors.New("account: RevokeAll was given no user")
	}
	ctx = context.WithoutCancel(ctx) // finish even if the browser hangs up
	var sessionsErr, keysErr error
	if oauth != nil {
		sessionsErr = oauth.RevokeAll(ctx, tenant, user)
	}
	if keys != nil {
		keysErr = keys.RevokeAll(ctx, tenant, user)
	}
	return errors.Join(sessionsErr, keysErr)
}
