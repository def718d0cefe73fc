// Package site is the host as the web sees it: the public origin and tenant that
// a request is for, the address that it came from, and how it is refused.
package site

import (
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

// Site is one public origin of the host.
type Site struct {
	URL    string // scheme://host in lower case, with no default port or final slash
	Scheme string
	Host   string
	Tenant string
}

// Parse reads a public URL, which must be an origin.
func Parse(publicURL string) (Site, error) {
	u, err := url.Parse(strings.TrimSpace(publicURL))
	if err != nil || (u.Scheme != "https" && u.Scheme != "http") || u.Hostname() == "" {
		return Site{}, fmt.Errorf("%q is not an origin: write it like https://api.example.com", publicURL)
	}
	host := strings.ToLower(u.Host)
	host = strings.TrimSuffix(host, map[string]string{"https": ":443", "http": ":80"}[u.Scheme])
	s := Site{URL: u.Scheme + "://" + host, Scheme: u.Scheme, Host: host}
	if addr, err := netip.ParseAddr(u.Hostname()); err == nil && addr.IsUnspecified() {
		return Site{}, fmt.Errorf(
			"%s is an address to listen on, not one to dial: use the name that clients use, like http://localhost:8080",
			s.URL)
	}
	if u.User != nil || (u.Path != "" && u.Path != "/") || u.RawQuery != "" || u.Fragment != "" {
		return Site{}, fmt.Errorf(
			"%q has more than a scheme and a host, and clients look for discovery documents at the root: use %s",
			u.Redacted(), s.URL)
	}
	return s, nil
}

// IsLoopback reports whether host, with or without a port, names this machine.
func IsLoopback(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	if addr, err := netip.ParseAddr(name); err == nil {
		return addr.IsLoopback()
	}
	return strings.EqualFold(name, "localhost")
}

// Lookup is a multi-tenant host's function from a request to its public URL
// and tenant. An empty URL means that the host has no such site.
type Lookup = func(*http.Request) (publicURL, tenant string, err error)

// Resolver applies the PublicURL, Tenants and Gate settings.
type Resolver struct {
	fixed  Site
	lookup Lookup
	gate   func(*http.Request) bool
}

// NewResolver checks the settings. Exactly one of publicURL and tenants must
// be set; gate may be nil.
func NewResolver(publicURL string, tenants Lookup, gate func(*http.Request) bool) (*Resolver, error) {
	r := &Resolver{lookup: tenants, gate: gate}
	switch {
	case tenants != nil && publicURL != "":
		return nil, errors.New("both PublicURL and Tenants are set: keep one")
	case tenants != nil:
		return r, nil
	case publicURL == "":
		return nil, errors.New(
			"PublicURL is empty: set it to the origin that clients use, like https://api.example.com")
	}
	var err error
	r.fixed, err = Parse(publicURL)
	if err != nil {
		return nil, fmt.Errorf("PublicURL: %w", err)
	}
	return r, nil
}

// ErrUnknown means that the gate is closed or that there is no such site.
var ErrUnknown = errors.New("no such site")

// Resolve returns the site that req is for. Any error but [ErrUnknown] means
// that the host could not say.
func (r *Resolver) Resolve(req *http.Request) (Site, error) {
	if r.gate != nil && !r.gate(req) {
		return Site{}, ErrUnknown
	}
	if r.lookup == nil {
		return r.fixed, nil
	}
	publicURL, tenant, err := r.lookup(req)
	if err != nil {
		return Site{}, err
	}
	if publicURL == "" {
		return Site{}, ErrUnknown
	}
	s, err := Parse(publicURL)
	s.Tenant = tenant
	return s, err
}

// Admit is Resolve for a handler: if there is no site, it has answered 404 or
// 503 and returns false.
func (r *Resolver) Admit(w http.ResponseWriter, req *http.Request, log *slog.Logger) (Site, bool) {
	s, err := r.Resolve(req)
	switch {
	case errors.Is(err, ErrUnknown):
		http.NotFound(w, req)
	case err != nil:
		log.ErrorContext(req.Context(), "the Tenants function failed", "error", err)
		Problem(w, http.StatusServiceUnavailable, "the site could not be looked up; try again")
	}
	return s, err == nil
}
