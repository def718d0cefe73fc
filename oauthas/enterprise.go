package oauthas

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/portico/portico/cimd"
	"github.com/portico/portico/internal/page"
	"github.com/portico/portico/internal/site"
	"github.com/portico/portico/internal/startup"
)

// Enterprise turns on MCP's enterprise-managed authorization: an employer's
// identity provider vouches for a user with a signed assertion (an ID-JAG),
// which the client trades for an access token. The user sees no consent page.
// Config.Directory and Config.Allow still decide, and the session can be
// listed and revoked like any other.
type Enterprise struct {
	// Providers lists the identity providers that are trusted. It or FindProviders is required.
	Providers []Provider
	// FindProviders replaces Providers for a host that keeps them in its database.
	// It returns the providers that have this issuer, across all tenants. The
	// issuer is not verified yet, so use it only for the look-up. An error gives
	// 503. Default: none.
	FindProviders func(ctx context.Context, issuer string) ([]Provider, error)
	// User returns the host's id for the person whom a provider vouches for, or
	// "" if there is none. An error from caller.Refuse tells the client why; any
	// other error gives 503. Required.
	User func(context.Context, Subject) (string, error)
	// Transport fetches the providers' keys. Set it for a provider on a private
	// network, or behind an egress proxy. Default: one that dials only public addresses.
	Transport http.RoundTripper
}

// Provider is an identity provider that may vouch for the users of one tenant.
type Provider struct {
	// Issuer is exactly the iss claim of its assertions, like https://acme.okta.com. Required.
	Issuer string
	// JWKSURI is where it publishes its keys: the jwks_uri in its metadata. It or JWKS is required.
	JWKSURI string
	// JWKS holds its public keys, in place of JWKSURI. Default: the keys are fetched from JWKSURI.
	JWKS json.RawMessage
	// Organization is the tenant claim that its assertions must have. An issuer
	// that serves many employers uses that claim to say which one it means.
	// Default: assertions must have no such claim.
	Organization string
	// Tenant is the host's tenant whose users it vouches for. Default: none, for a host without
	// tenants.
	Tenant string
}

// Subject is the person in a verified assertion.
type Subject struct {
	// Provider is the provider that vouches. Its Tenant is where to look for the user.
	Provider Provider
	// ID is the sub claim, which is also the user's subject in single sign-on.
	// It is unique only together with the provider's Issuer and Organization.
	ID string
	// Email is the email claim, if any. A provider can assert any address, so
	// match it only among the users whom that employer manages.
	Email string
	// Claims holds all of the assertion's claims, such as aud_sub or acr.
	Claims map[string]any
}

// enterprise is a checked Enterprise.
type enterprise struct {
	Enterprise
	// keys is not Config.Resolver, so that strangers' key sets cannot crowd out the providers'.
	keys *cimd.Resolver
}

// newEnterprise returns nil if the feature is off.
func newEnterprise(c *Config) (*enterprise, error) {
	if c.Enterprise == nil {
		return nil, nil
	}
	e := &enterprise{Enterprise: *c.Enterprise}
	e.Providers = slices.Clone(e.Providers)
	var faults startup.Faults
	if e.User == nil {
		faults.Addf("Enterprise.User is nil: supply a function that finds the user for a provider's subject")
	}
	if (len(e.Providers) == 0) == (e.FindProviders == nil) {
		faults.Addf("Enterprise needs exactly one of Providers and FindProviders")
	}
	for i, p := range e.Providers {
		for _, problem := range p.problems(c.Tenants != nil || c.TenantFromLogin) {
			faults.Addf("Enterprise.Providers[%d] (%q): %s", i, p.Issuer, problem)
		}
		if slices.ContainsFunc(e.Providers[:i], func(other Provider) bool {
			return other.Issuer == p.Issuer && other.Organization == p.Organization && other.Tenant == p.Tenant
		}) {
			faults.Addf("Enterprise.Providers[%d] (%q): it is listed twice: keep one", i, p.Issuer)
		}
	}
	var err error
	e.keys, err = cimd.New(cimd.Config{Transport: e.Transport, Logger: c.Logger})
	return e, errors.Join(faults.Err(), err)
}

func (p Provider) problems(hasTenants bool) []string {
	problems := keyProblems(p.JWKSURI, p.JWKS)
	if page.OriginOf(p.Issuer) == "" {
		problems = append(problems, "set Issuer to the URL in the iss claim of its assertions")
	}
	if (p.JWKSURI == "") == (len(p.JWKS) == 0) {
		problems = append(problems, "set exactly one of JWKSURI and JWKS")
	}
	if p.Tenant != "" && !hasTenants {
		problems = append(problems, "it has a Tenant: remove that, or set Config.Tenants or Config.TenantFromLogin")
	}
	if p.Tenant == "" && hasTenants {
		problems = append(problems, "set Tenant to the tenant whose users it vouches for")
	}
	return problems
}

// providerOf returns the site's provider that the claims name. The claims are not verified yet.
func (s *Server) providerOf(ctx context.Context, at site.Site, claims *grantClaims) (Provider, error) {
	listed := s.enterprise.Providers
	if find := s.enterprise.FindProviders; find != nil {
		var err error
		if listed, err = find(ctx, claims.Issuer); err != nil {
			return Provider{}, fmt.Errorf("the Enterprise.FindProviders function: %w", err)
		}
	}
	found := slices.DeleteFunc(slices.Clone(listed), func(p Provider) bool {
		atThisSite := p.Tenant == at.Tenant || s.config.TenantFromLogin
		meant := claims.HostTenant == "" || p.Tenant == "" || p.Tenant == claims.HostTenant
		return p.Issuer != claims.Issuer || p.Organization != claims.Organization || !atThisSite || !meant
	})
	if len(found) == 0 {
		return Provider{}, invalidGrant(
			"no identity provider with the assertion's iss and tenant claims is listed here")
	}
	if len(found) > 1 {
		return Provider{}, invalidGrant(
			"the identity provider is listed for several tenants, so the assertion needs aud_tenant")
	}
	if s.enterprise.FindProviders == nil {
		return found[0], nil // New has checked it
	}
	if problems := found[0].problems(s.config.Tenants != nil || s.config.TenantFromLogin); len(problems) > 0 {
		return Provider{}, fmt.Errorf("the provider %q from Enterprise.FindProviders: %s",
			found[0].Issuer, strings.Join(problems, "; "))
	}
	return found[0], nil
}
