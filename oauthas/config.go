package oauthas

import (
	"cmp"
	"context"
	"html/template"
	"log/slog"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/cimd"
	"github.com/portico/portico/internal/lastuse"
	"github.com/portico/portico/internal/page"
	"github.com/portico/portico/internal/ratelimit"
	"github.com/portico/portico/internal/site"
	"github.com/portico/portico/internal/startup"
	"github.com/portico/portico/words"
)

// Config configures a [Server]. PublicURL, Secrets, Store, Directory, SignedIn
// and LoginURL are required, except that Tenants can replace PublicURL, and
// ConsentURL can replace LoginURL.
type Config struct {
	// PublicURL is the address that clients use, like https://api.example.com or
	// https://example.com/reader. It is the issuer, and must equal mcpapi's.
	// Required, unless Tenants is set.
	PublicURL string
	// Secrets is one random secret of at least 32 bytes. To rotate it, give a
	// list such as "1:verify:OLD,2:sign:NEW", in which each version is marked
	// sign, verify or retired. Required.
	Secrets string
	// Store keeps requests, codes and sessions. Required.
	Store Store
	// Directory says whether a user is active. It is asked at consent, on every
	// refresh and on every use of an access token. Required.
	Directory caller.Directory
	// SignedIn says who is signed in to the host. It returns the zero Identity
	// if nobody is, and one of Kind caller.Session for a login. No other kind
	// can approve a client. With Tenants or TenantFromLogin, it must also set
	// Tenant to the tenant in which the user signed in. Its errors mean the
	// same as a caller.Authenticator's. Required.
	SignedIn func(*http.Request) (caller.Identity, error)
	// LoginURL is the host's login page, like /login. The page to come back to
	// is added as ?return_to=, or put in place of {return} if the URL has that.
	// See [ReturnURL]. Required, unless ConsentURL is set.
	LoginURL string

	// Name is what the consent page calls the product. Default: the site's host name.
	Name string
	// Registration lets clients register themselves (RFC 7591), which Cursor,
	// Gemini CLI and MCP Inspector need. Default: off.
	Registration bool
	// Clients holds pre-registered clients. A client that has keys or
	// SecretHashes must authenticate with them, unless its AuthMethods says
	// otherwise. If you change its credentials or remove it, its sessions are
	// affected at their next refresh. Default: none.
	Clients []cimd.Client
	// Resolver fetches clients' metadata documents. Default: cimd's defaults.
	Resolver *cimd.Resolver
	// Offline is for a server that cannot reach the internet. It neither offers
	// nor fetches metadata documents, so clients register or use an id from
	// Clients. Pinned documents still work. Default: documents are fetched.
	Offline bool
	// Enterprise lets employers' identity providers vouch for users. Default: off.
	Enterprise *Enterprise
	// Allow is asked at consent and whenever a token is issued.
	// It returns nil, an error from caller.Refuse, whose reason is shown, or any
	// other error if it cannot tell. Default: every active user may connect.
	Allow func(context.Context, Grant) error

	// Tenants replaces PublicURL for a host with several sites, as in mcpapi. Default: one site, at
	// PublicURL.
	Tenants func(*http.Request) (publicURL, tenant string, err error)
	// TenantFromLogin is for a host whose tenants share one URL, in place of
	// Tenants: a session belongs to the tenant that SignedIn gave at consent. It
	// declares that handlers take the tenant from the caller's identity.
	// Default: with neither setting, a login cannot have a tenant.
	TenantFromLogin bool
	// Gate is a feature flag: while it is false, every path is 404. Default: open.
	Gate func(*http.Request) bool
	// Prefix is the path under which the OAuth endpoints are served. Default: /oauth.
	Prefix string
	// MCPPath is mcpapi's Path, the only resource that tokens are for. Default: /mcp.
	MCPPath string

	// SwitchAccountURL is where the pages send a user to sign in as someone else,
	// in the same form as LoginURL. Set it if the login page redirects users who
	// are already signed in. Default: LoginURL.
	SwitchAccountURL string
	// Words translates or rewords the pages. Default: English.
	Words words.Catalog
	// ConsentTemplate replaces the consent page. It gets a [ConsentPage]. Default: the built-in
	// page.
	ConsentTemplate *template.Template
	// ErrorTemplate replaces the error page. It gets an [ErrorPage]. Default: the built-in page.
	ErrorTemplate *template.Template
	// ConsentURL is a consent page in the host's own front end, which gets
	// ?request= and uses the JSON API. It is a path, or a URL on the same
	// registrable domain. Default: the built-in page.
	ConsentURL string

	// AccessTTL is how long an access token lasts. Default: 1 hour.
	AccessTTL time.Duration
	// SessionIdle is how long a session lasts without a refresh. Default: 30 days.
	SessionIdle time.Duration
	// SessionMax is how long a session lasts in all. Default: 90 days.
	SessionMax time.Duration
	// RefreshGrace is how long a refresh token still works after it has been
	// replaced. During that time it is answered with the current token, so a
	// theft goes undetected. A negative value means no grace. Default: 10
	// minutes for a session whose code went to a loopback address, as a desktop
	// client's does, and 60 seconds for any other.
	RefreshGrace time.Duration
	// LastUseInterval is the least time between two writes of a session's last
	// use, across all replicas. Default: 5 minutes.
	LastUseInterval time.Duration

	// TrustedProxies lists the addresses and ranges whose X-Forwarded-For header
	// is believed, like 10.0.0.0/8. It decides only which rate limit a request
	// counts against. Default: none. The log names an address that looks like a
	// proxy.
	TrustedProxies []string
	// Limits holds the rate limits. Default: as given for each field of [Limits].
	Limits Limits
	// Limiter keeps the counts for Limits. Default: in process memory.
	Limiter caller.Limiter
	// Logger gets outages, revocations and advice. Default: slog.Default().
	Logger *slog.Logger
}

// Limits says how often each thing may happen in a minute.
type Limits struct {
	// Authorize counts authorization requests from one address. All addresses
	// together may make 20 times as many. Once either limit is reached, each
	// signed-in user still has an allowance of their own, of this size.
	// Default: 30.
	Authorize int
	// Failures counts refused token requests from one address. Past it they get
	// 429, while valid ones still succeed. Default: 60.
	Failures int
	// Refreshes counts the refreshes of one session, and the assertions that an
	// identity provider makes for one user. Default: 120.
	Refreshes int
}

func (c *Config) setDefaults() {
	const day = 24 * time.Hour
	c.Prefix = strings.TrimSuffix(cmp.Or(c.Prefix, "/oauth"), "/")
	c.MCPPath = strings.TrimSuffix(cmp.Or(c.MCPPath, "/mcp"), "/")
	c.ConsentTemplate = cmp.Or(c.ConsentTemplate, consentTemplate)
	c.AccessTTL = cmp.Or(c.AccessTTL, time.Hour)
	c.SessionIdle = cmp.Or(c.SessionIdle, 30*day)
	c.SessionMax = cmp.Or(c.SessionMax, 90*day)
	c.LastUseInterval = cmp.Or(c.LastUseInterval, lastuse.DefaultInterval)
	c.Limits = Limits{cmp.Or(c.Limits.Authorize, 30), cmp.Or(c.Limits.Failures, 60), cmp.Or(c.Limits.Refreshes, 120)}
	c.Logger = cmp.Or(c.Logger, slog.Default())
	if c.Limiter == nil {
		c.Limiter = ratelimit.New()
	}
}

// check reports the problems with the settings that are not parsed elsewhere.
func (c *Config) check() error {
	var faults startup.Faults
	need := func(ok bool, format string, args ...any) {
		if !ok {
			faults.Addf(format, args...)
		}
	}
	if at, err := site.Parse(c.PublicURL); err == nil {
		need(at.Scheme == "https" || site.IsLoopback(at.Host) ||
			strings.HasSuffix((&url.URL{Host: at.Host}).Hostname(), ".localhost"),
			"PublicURL %q would send tokens in the clear: use https, or localhost in development", c.PublicURL)
	}
	need(!c.Offline || c.Registration || len(c.Clients) > 0,
		"Offline leaves clients no way to become known: set Registration, or list them in Clients")
	need(c.Store != nil, "Store is nil: use sqlstore.New, or memstore.New in tests")
	need(c.Directory != nil, "Directory is nil: supply one that says whether a user is active")
	need(page.IsAddress(c.ConsentURL) || c.ConsentURL == "",
		"ConsentURL %q is not a path or URL: write it like /connect", c.ConsentURL)
	need(isPrefix(c.Prefix), "Prefix %q is not a plain path: write it like /oauth", c.Prefix)
	need(site.IsPlainPath(c.MCPPath), "MCPPath %q is not a plain path: write it like /mcp", c.MCPPath)
	need(c.AccessTTL >= time.Second, "AccessTTL is %v: make it at least a second, like time.Hour", c.AccessTTL)
	need(c.SessionIdle >= time.Second, "SessionIdle is %v: make it at least a second, like 30 * 24 * time.Hour",
		c.SessionIdle)
	need(c.SessionMax >= time.Second, "SessionMax is %v: make it at least a second, like 90 * 24 * time.Hour",
		c.SessionMax)
	need(c.RefreshGrace <= 0 || c.RefreshGrace >= time.Second,
		"RefreshGrace is %v: make it at least a second, like time.Minute", c.RefreshGrace)
	need(c.LastUseInterval > 0, "LastUseInterval is negative: leave it zero for 5 minutes")
	need(min(c.Limits.Authorize, c.Limits.Failures, c.Limits.Refreshes) > 0,
		"Limits has a negative count: use a positive one, or 0 for the default")
	return faults.Err()
}

// isPrefix is like site.IsPlainPath, but also accepts the root and a path like /.auth.
func isPrefix(p string) bool {
	return p == "" || (p[0] == '/' && path.Clean(p) == p && (&url.URL{Path: p}).EscapedPath() == p)
}
