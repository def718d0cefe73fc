package oauthas_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/oauthas"
)

func TestTenantsAreApart(t *testing.T) {
	sites := map[string][2]string{
		"acme.example.com": {"https://acme.example.com", "acme"},
		"zeta.example.com": {"https://zeta.example.com", "zeta"},
		"heir.example.com": {"https://acme.example.com", "heir"}, // another tenant behind the same URL
	}
	acme := newHost(t, func(c *oauthas.Config) {
		c.PublicURL, c.Tenants = "", func(r *http.Request) (string, string, error) {
			return sites[r.Host][0], sites[r.Host][1], nil
		}
		c.SignedIn = func(r *http.Request) (caller.Identity, error) {
			return caller.Identity{Kind: caller.Session, User: "user-1", Tenant: sites[r.Host][1]}, nil
		}
	})
	acme.origin = "https://acme.example.com"
	b := acme.browser("user-1")
	page, _ := b.open(authorization())
	got, code := acme.signIn(), acme.approve(authorization())
	for name, verdict := range map[string]string{"zeta": notMine, "heir": refused} {
		other := acme.replica()
		other.origin = "https://" + name + ".example.com"
		other.wantToken(got.Access, verdict)
		other.token(code).want(http.StatusBadRequest, "invalid_grant")
		other.refresh(got.Refresh).want(http.StatusBadRequest, "invalid_grant")
		other.revoke(got.Refresh).want(http.StatusOK)
		b.get(strings.Replace(page, "acme", name, 1)).want(http.StatusNotFound, "request_expired")
		check(t, "sessions", len(must(other.Sessions(t.Context(), name, "user-1"))), 0)
	}
	b.get("https://unknown.example.com/.well-known/oauth-authorization-server").want(http.StatusNotFound)
	check(t, "tenant", must(acme.authenticate(got.Access)).Tenant, "acme")
	acme.token(code).tokens()
}

func loginIn(tenant *string) func(*oauthas.Config) {
	return func(c *oauthas.Config) {
		c.SignedIn = func(*http.Request) (caller.Identity, error) {
			return caller.Identity{Kind: caller.Session, User: "user-1", Tenant: *tenant}, nil
		}
	}
}

// Two tenants may each have a user-1, and a login cookie can be sent to any host.
func TestALoginMustNameTheSitesTenant(t *testing.T) {
	tenant := "acme"
	h := newHost(t, loginIn(&tenant), func(c *oauthas.Config) {
		c.PublicURL, c.Tenants = "", func(*http.Request) (string, string, error) { return origin, "acme", nil }
	})
	b := h.browser("")
	page, form := b.open(authorization())
	tenant = "zeta"
	b.submit(page, form).want(http.StatusForbidden, "another account")
	tenant = ""
	b.submit(page, form).want(http.StatusServiceUnavailable)
	check(t, "the fix is logged", strings.Contains(h.log.String(), "set Tenant"), true)
	tenant = "acme"
	b.submit(page, form).location()
}

func TestTenantsThatShareOneURL(t *testing.T) {
	tenant := "acme"
	undeclared := newHost(t, loginIn(&tenant))
	b := undeclared.browser("")
	b.get(b.authorize(authorization()).location().String()).want(http.StatusServiceUnavailable)
	check(t, "the fix is logged", strings.Contains(undeclared.log.String(), "TenantFromLogin"), true)

	h := undeclared.replica(func(c *oauthas.Config) { c.TenantFromLogin = true })
	got := h.refresh(h.signIn().Refresh).tokens()
	check(t, "tenant", must(h.authenticate(got.Access)).Tenant, "acme")
	check(t, "sessions", len(must(h.Sessions(t.Context(), "acme", "user-1"))), 1)
	undeclared.wantToken(got.Access, refused)

	// An approval counts only for the tenant in which the page was shown.
	b = h.browser("")
	page, form := b.open(authorization())
	tenant = "zeta"
	b.submit(page, form).want(http.StatusForbidden)
}

// The server remembers that a token's signature is good, and nothing about where it works.
func TestATokenThatWasAcceptedIsStillRefusedElsewhere(t *testing.T) {
	publicURL, tenant := origin, "acme"
	h := newHost(t, loginIn(&tenant), func(c *oauthas.Config) {
		c.PublicURL, c.Tenants = "", func(*http.Request) (string, string, error) { return publicURL, tenant, nil }
	})
	token := h.signIn().Access
	h.wantToken(token, accepted)
	h.wantToken(token[:len(token)-4]+"AAAA", refused)
	tenant = "zeta"
	h.wantToken(token, refused)
	publicURL, tenant = "https://zeta.example.com", "acme"
	h.wantToken(token, notMine)
}
