package portico

import (
	"html/template"
	"log/slog"
	"net/http"

	"github.com/portico/portico/account"
	"github.com/portico/portico/apikey"
	"github.com/portico/portico/approval"
	"github.com/portico/portico/caller"
	"github.com/portico/portico/mcpapi"
	"github.com/portico/portico/oauthas"
	"github.com/portico/portico/toolcatalog"
	"github.com/portico/portico/words"
)

// Config describes a [Server]. Each setting is given once: [New] copies the settings
// at this level to the parts that need them. Setting one of them inside a part, such
// as OAuth.Store, is a fault.
type Config struct {
	// Name is what clients and the built-in pages call the product. Required.
	Name string
	// PublicURL is the address that clients and browsers use, like
	// https://api.example.com or https://example.com/reader. Required, unless Tenants is set.
	PublicURL string
	// Catalog holds the tools and prompts. Required.
	Catalog *toolcatalog.Catalog
	// API is the host's whole handler chain, middleware included. It gets the tool
	// calls, and every request that is not for one of Portico's own paths.
	// Required.
	API http.Handler
	// Mux is the ServeMux inside API that has the tools' routes: see [mcpapi.Config].
	// Default: API, if that is a ServeMux.
	Mux *http.ServeMux

	// OAuth lets clients sign in through the host's login. It needs Store, Secrets,
	// Directory, SignedIn and LoginURL. Default: off.
	OAuth *oauthas.Config
	// Keys accepts API keys, on the endpoint and on the routes of API. It needs
	// Store, Secrets and Directory. Default: off.
	Keys *apikey.Config
	// Auth lists the host's own authenticators, which are tried after OAuth and Keys. Default:
	// none.
	Auth []caller.Authenticator
	// Endpoint holds the endpoint's other settings, such as Instructions, Skills,
	// Limits and Audit. Default: those of [mcpapi.Config].
	Endpoint mcpapi.Config
	// Approval holds the other settings of the page on which a user confirms a call.
	// Confirming needs Store and Secrets, and the page also needs SignedIn and LoginURL.
	// Default: those of [approval.Config], with the page at Path + "/approve".
	Approval approval.Config
	// Account holds the other settings of the page on which a user manages connected
	// apps and keys. A host has that page if it has OAuth or Keys, and SignedIn and
	// LoginURL. Default: those of [account.Config], with the page at Path + "/account".
	Account account.Config
	// NoAccount leaves the account page out, for a host that has its own. Default: off.
	NoAccount bool

	// Store keeps sessions, keys and approvals. Make one with sqlstore.New, and call its Migrate
	// method. Required for OAuth, Keys and confirmations.
	Store Store
	// Secrets is one random secret of at least 32 bytes. To rotate it, give a
	// list such as "1:verify:OLD,2:sign:NEW". Each part derives its own keys
	// from it. Required for OAuth, Keys and confirmations.
	Secrets string
	// Directory says whether a user is active, and what they may do now. Required for OAuth and
	// Keys.
	Directory caller.Directory
	// SignedIn says who is signed in to the host. It returns the zero Identity if
	// nobody is, and one of Kind caller.Session for a login. It is called ahead of
	// API's middleware, so it must read the login cookie itself. Required for OAuth
	// and the built-in pages.
	SignedIn func(*http.Request) (caller.Identity, error)
	// LoginURL is the host's login page, like /login. The page to come back to is
	// added as ?return_to=, or put in place of {return} if the URL has that.
	// Required for OAuth and the account page.
	LoginURL string
	// SwitchAccountURL is where the pages send a user to sign in as someone else. Set it
	// if the login page redirects users who are already signed in. Default: LoginURL.
	SwitchAccountURL string
	// Words translates or rewords the built-in pages. Default: English.
	Words words.Catalog
	// ErrorTemplate replaces the error page. It gets an [oauthas.ErrorPage]. Default: the built-in
	// page.
	ErrorTemplate *template.Template

	// Tenants takes the place of PublicURL on a host with a site for each tenant: see
	// [mcpapi.Config]. Default: one site, at PublicURL.
	Tenants func(*http.Request) (publicURL, tenant string, err error)
	// TenantFromLogin is for a host whose tenants share one URL. A session or a key then
	// belongs to the tenant of the login that made it, and handlers must take the tenant
	// from the caller's identity. Default: with neither setting, the host has no tenants.
	TenantFromLogin bool
	// APIChecksPermissions declares that every route of API enforces
	// caller.Identity.Permissions. Default: a key limited to some permissions can
	// call only the tools that name the permissions they need.
	APIChecksPermissions bool
	// Path is the endpoint's path, below PublicURL. Default: "/mcp".
	Path string
	// Gate is a feature flag: while it is false, Portico's own paths are 404. Default: open.
	Gate func(*http.Request) bool
	// Limiter keeps the counts of every rate limit. Default: in process memory.
	Limiter caller.Limiter
	// Logger gets faults and advice. Default: slog.Default().
	Logger *slog.Logger
}

// Store keeps what every part stores. Packages sqlstore and memstore each have one.
type Store interface {
	oauthas.Store
	apikey.Store
	approval.Store
}

func (c Config) forEndpoint(auth []caller.Authenticator, confirmer mcpapi.Confirmer, f *faults) mcpapi.Config {
	part := c.Endpoint
	share(f, "Endpoint.Name", &part.Name, c.Name)
	share(f, "Endpoint.PublicURL", &part.PublicURL, c.PublicURL)
	share(f, "Endpoint.Catalog", &part.Catalog, c.Catalog)
	share(f, "Endpoint.API", &part.API, c.API)
	share(f, "Endpoint.Mux", &part.Mux, c.Mux)
	share(f, "Endpoint.Auth", &part.Auth, auth)
	shareAs(f, "Endpoint.Confirmer", &part.Confirmer, "Approval", confirmer)
	share(f, "Endpoint.Tenants", &part.Tenants, c.Tenants)
	share(f, "Endpoint.APIChecksPermissions", &part.APIChecksPermissions, c.APIChecksPermissions)
	share(f, "Endpoint.Path", &part.Path, c.Path)
	share(f, "Endpoint.Gate", &part.Gate, c.Gate)
	share(f, "Endpoint.Limiter", &part.Limiter, c.Limiter)
	share(f, "Endpoint.Logger", &part.Logger, c.Logger)
	return part
}

func (c Config) forOAuth(f *faults) oauthas.Config {
	part := *c.OAuth
	share(f, "OAuth.Name", &part.Name, c.Name)
	share(f, "OAuth.PublicURL", &part.PublicURL, c.PublicURL)
	share(f, "OAuth.Store", &part.Store, oauthas.Store(c.Store))
	share(f, "OAuth.Secrets", &part.Secrets, c.Secrets)
	share(f, "OAuth.Directory", &part.Directory, c.Directory)
	share(f, "OAuth.SignedIn", &part.SignedIn, c.SignedIn)
	share(f, "OAuth.LoginURL", &part.LoginURL, c.LoginURL)
	share(f, "OAuth.SwitchAccountURL", &part.SwitchAccountURL, c.SwitchAccountURL)
	share(f, "OAuth.Words", &part.Words, c.Words)
	share(f, "OAuth.ErrorTemplate", &part.ErrorTemplate, c.ErrorTemplate)
	share(f, "OAuth.Tenants", &part.Tenants, c.Tenants)
	share(f, "OAuth.TenantFromLogin", &part.TenantFromLogin, c.TenantFromLogin)
	shareAs(f, "OAuth.MCPPath", &part.MCPPath, "Path", c.Path)
	share(f, "OAuth.Gate", &part.Gate, c.Gate)
	share(f, "OAuth.Limiter", &part.Limiter, c.Limiter)
	share(f, "OAuth.Logger", &part.Logger, c.Logger)
	return part
}

func (c Config) forKeys(f *faults) apikey.Config {
	part := *c.Keys
	share(f, "Keys.Store", &part.Store, apikey.Store(c.Store))
	share(f, "Keys.Secrets", &part.Secrets, c.Secrets)
	share(f, "Keys.Directory", &part.Directory, c.Directory)
	share(f, "Keys.Tenants", &part.Tenants, c.Tenants)
	shareAs(f, "Keys.TenantFromKey", &part.TenantFromKey, "TenantFromLogin", c.TenantFromLogin)
	share(f, "Keys.APIChecksPermissions", &part.APIChecksPermissions, c.APIChecksPermissions)
	share(f, "Keys.Logger", &part.Logger, c.Logger)
	return part
}
