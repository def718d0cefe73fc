// Package apikey issues revocable API keys, and checks them on the MCP endpoint
// and on the host's own routes.
//
// portico.New sets this package up. To use it alone, give a [Manager] to the
// endpoint and put its middleware around the API:
//
//	keys, err := apikey.New(apikey.Config{Store: store, Secrets: secrets, Directory: users})
//	...
//	defer keys.Close()
//	server, err := mcpapi.New(mcpapi.Config{..., Auth: []caller.Authenticator{keys}})
//	...
//	handler := server.Wrap(keys.Middleware(api))
//
// A key then has the same identity on the endpoint and on REST routes, so
// [caller.Require] covers browser users and keys alike. Every request checks the
// key's record and its owner: once [Manager.Revoke] or [Manager.Delete] has
// returned nil, no replica accepts the key.
//
// Keys are managed by people. Create, List, ListAll, Revoke and Delete act for
// the identity in their context, which must be of kind [caller.Session]. To
// manage keys from one of the host's scripts, use an identity of that kind with
// no User. Its Permissions are trusted without a look-up.
package apikey

import (
	"cmp"
	"errors"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/internal/keyring"
	"github.com/portico/portico/internal/lastuse"
	"github.com/portico/portico/internal/site"
	"github.com/portico/portico/internal/startup"
)

// Config configures a [Manager]. Store, Secrets and Directory are required.
type Config struct {
	// Store keeps the records; see package sqlstore. Required.
	Store Store
	// Secrets is one secret of at least 32 bytes, or a list such as
	// "2:sign:NEW,1:verify:OLD" in which each version signs, only verifies, or is
	// retired. It may be the same as oauthas's: each derives keys of its own.
	// Required.
	Secrets string
	// Directory says whether a key's owner is active and what they may do now. Required.
	Directory caller.Directory

	// APIChecksPermissions declares that every route behind [Manager.Middleware]
	// enforces caller.Identity.Permissions, as [caller.Require] does, or is closed
	// with [Deny]. Default: a key limited to some permissions works only on the
	// MCP endpoint, since a handler that reads only Identity.User would let it do
	// all that its owner may do.
	APIChecksPermissions bool
	// Tenants gives a request's tenant, as it does for mcpapi. A key is refused
	// at any tenant but its own. Default: the host has no tenants.
	Tenants func(*http.Request) (publicURL, tenant string, err error)
	// TenantFromKey is for a host whose tenants share one URL, in place of
	// Tenants. It declares that handlers take the tenant from the caller's
	// identity. Default: with neither setting, a key cannot have a tenant.
	TenantFromKey bool
	// ManagePermission lets a user create service keys, and list, revoke and
	// delete every key of the tenant. Default: "apikeys:manage".
	ManagePermission string
	// Cache keeps key records for all replicas; see package redisstore. If one
	// process uses it, every process that revokes keys must use it too. Default:
	// no cache, so each check reads Store.
	Cache Cache
	// LastUseInterval is the least time between two writes of a key's last use,
	// across all replicas. Default: 5 minutes.
	LastUseInterval time.Duration
	// Logger gets failures that callers are not told about. Default: slog.Default().
	Logger *slog.Logger
}

// Manager issues and checks keys. It is safe for concurrent use.
type Manager struct {
	store         Store
	cache         Cache
	secrets       *keyring.Keys
	verified      *keyring.Verified[genuine]
	directory     caller.Directory
	sites         *site.Resolver // nil without Tenants
	tenantFromKey bool
	manage        string
	apiChecks     bool
	explained     sync.Once // why a limited key was refused
	uses          *lastuse.Writer
	log           *slog.Logger
}

// New returns a manager, or every problem with c.
func New(c Config) (*Manager, error) {
	var faults startup.Faults
	fault := func(text string) { faults.Add(errors.New("apikey: " + text)) }
	if c.Store == nil {
		fault("Store is nil: set it to a sqlstore.Store")
	}
	ring, err := keyring.Parse(c.Secrets)
	if err != nil {
		faults.Addf("apikey: Secrets: %w", err)
	}
	if c.Directory == nil {
		fault("Directory is nil: set it to a caller.DirectoryFunc that looks a user up")
	}
	if c.Tenants != nil && c.TenantFromKey {
		fault("both Tenants and TenantFromKey are set: keep one")
	}
	if c.LastUseInterval < 0 {
		fault("LastUseInterval is negative: leave it zero for 5 minutes")
	}
	if len(faults) > 0 {
		return nil, faults.Err()
	}

	m := &Manager{
		store:         c.Store,
		cache:         c.Cache,
		secrets:       ring.For("apikey"),
		verified:      keyring.NewVerified[genuine](),
		directory:     c.Directory,
		tenantFromKey: c.TenantFromKey,
		apiChecks:     c.APIChecksPermissions,
		manage:        cmp.Or(c.ManagePermission, "apikeys:manage"),
		log:           cmp.Or(c.Logger, slog.Default()),
	}
	m.uses = lastuse.New("key", c.Store.TouchKey, cmp.Or(c.LastUseInterval, lastuse.DefaultInterval), m.log)
	if c.Tenants != nil {
		m.sites, _ = site.NewResolver("", c.Tenants, nil) // fails only over a public URL
	}
	return m, nil
}

// Close waits for pending writes of keys' last-use times, and starts no more.
// Call it before closing the database. It always returns nil.
func (m *Manager) Close() error {
	m.uses.Close()
	return nil
}
