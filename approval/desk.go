// Package approval lets a person agree to one tool call before it runs.
//
// Set toolcatalog.Tool.Confirm on each tool that needs approval. portico.New
// then sets this package up. To use it alone, give a [Desk] to the endpoint and
// serve its page:
//
//	desk, err := approval.New(approval.Config{
//		PublicURL: publicURL, Secrets: secrets, Store: store, SignedIn: signedIn, LoginURL: "/login",
//	})
//	...
//	server, err := mcpapi.New(mcpapi.Config{..., Confirmer: desk})
//	...
//	handler := server.Wrap(desk.Wrap(api))
//
// The person is asked in their client if it can ask, and otherwise on a page that
// only their own browser login can answer. Either way an approval runs exactly
// that call, at most once, on any replica, within 10 minutes of the question.
package approval

import (
	"cmp"
	"errors"
	"fmt"
	"html/template"
	"log/slog"
	"net/http"
	"sync/atomic"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/internal/keyring"
	"github.com/portico/portico/internal/page"
	"github.com/portico/portico/internal/site"
	"github.com/portico/portico/internal/startup"
	"github.com/portico/portico/words"
)

// Config configures a [Desk]. Store and Secrets are required. The page also needs
// SignedIn, and PublicURL or Tenants.
type Config struct {
	// Store keeps the requests; see package sqlstore. Required.
	Store Store
	// Secrets signs the state that passes through a client. It has the format
	// of oauthas.Config.Secrets, and may have the same value. Required.
	Secrets string

	// SignedIn says who is signed in to the host, as it does for oauthas.
	// Default: there is no page, and a call from a client that cannot ask is refused.
	SignedIn func(*http.Request) (caller.Identity, error)
	// LoginURL is the host's login page, as for oauthas. Default: a visitor who
	// is signed out is told to sign in.
	LoginURL string
	// SwitchAccountURL is where a user signs in as someone else. Default: LoginURL.
	SwitchAccountURL string
	// PublicURL is the address that clients use. It must equal mcpapi's. The page requires it,
	// unless Tenants is set.
	PublicURL string
	// Tenants replaces PublicURL for a host with several sites, as in mcpapi. Default: one site, at
	// PublicURL.
	Tenants func(*http.Request) (publicURL, tenant string, err error)
	// TenantFromLogin is for a host whose tenants share one URL, as in oauthas. Default: off.
	TenantFromLogin bool
	// Gate is a feature flag: while it is false, the page is 404. Default: open.
	Gate func(*http.Request) bool
	// Path is the page's path. Default: /mcp/approve.
	Path string

	// Name is what the page calls the product. Default: the site's host name.
	Name string
	// Directory gives the name that the page shows for the user. Default: their id.
	Directory caller.Directory
	// Words translates or rewords the page. Default: English.
	Words words.Catalog
	// Template replaces the page. It gets a [Page]. Default: the built-in page.
	Template *template.Template
	// ErrorTemplate replaces the error page. It gets an oauthas.ErrorPage. Default: the built-in
	// page.
	ErrorTemplate *template.Template
	// Logger gets outages. Default: slog.Default().
	Logger *slog.Logger
}

// Desk keeps requests for approval, and serves the page on which a user answers
// them. It is safe for concurrent use.
type Desk struct {
	config Config
	keys   *keyring.Keys
	sites  *site.Resolver
	kit    *page.Kit     // nil if there is no page
	made   atomic.Uint64 // requests so far
}

// New returns a desk, or every fault of the configuration at once.
func New(c Config) (*Desk, error) {
	c.Path = cmp.Or(c.Path, "/mcp/approve")
	c.Template = cmp.Or(c.Template, builtInPage)
	c.Logger = cmp.Or(c.Logger, slog.Default())
	d := &Desk{config: c}

	var faults startup.Faults
	faults.AddIf(c.Store == nil, "Store is nil: use sqlstore.New, or memstore.New in tests")
	ring, err := keyring.Parse(c.Secrets)
	faults.About("Secrets", err)
	if c.SignedIn != nil || c.LoginURL != "" {
		faults.Add(d.addPage())
	}
	if err := faults.Err(); err != nil {
		return nil, fmt.Errorf("approval: %w", err)
	}
	d.keys = ring.For("approval state")
	return d, nil
}

func (d *Desk) addPage() error {
	c := &d.config
	var siteErr, kitErr error
	d.sites, siteErr = site.NewResolver(c.PublicURL, c.Tenants, c.Gate)
	d.kit, kitErr = page.New(page.Config{
		Package: "approval", Name: c.Name, Words: c.Words, ErrorTemplate: c.ErrorTemplate, Logger: c.Logger,
		SignedIn: c.SignedIn, LoginURL: c.LoginURL, NoLogin: true, SwitchAccountURL: c.SwitchAccountURL,
		HasTenants: c.Tenants != nil, TenantFromLogin: c.TenantFromLogin,
	})
	faults := startup.Faults{siteErr, kitErr, page.CheckTemplate("Template", "approval.Page", c.Template, samples...)}
	faults.AddIf(!site.IsPlainPath(c.Path), "Path %q is not a plain path: write it like /mcp/approve", c.Path)
	return faults.Err()
}

// HasPage reports whether users can answer in the browser.
func (d *Desk) HasPage() bool { return d.kit != nil }

// Wrap returns a handler that serves the page, and passes every other request to
// next. The page does not go through next, so SignedIn cannot rely on middleware
// there.
func (d *Desk) Wrap(next http.Handler) http.Handler {
	if !d.HasPage() {
		return next
	}
	isPage := func(path string) bool { return path == d.config.Path }
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		at, _, err := d.sites.Match(r, isPage)
		switch {
		case errors.Is(err, site.ErrElsewhere):
			next.ServeHTTP(w, r)
		case err != nil:
			site.Refuse(w, r, err, d.config.Logger)
		default:
			d.servePage(w, r, at)
		}
	})
}

// ServeHTTP serves the page, and answers any other path with 404.
func (d *Desk) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	d.Wrap(http.NotFoundHandler()).ServeHTTP(w, r)
}
