// Package site works out the public URL and tenant that a request is for, and
// the address that it came from. It also writes CORS headers and error replies.
package site

import (
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"path"
	"strings"
)

// Site is one public address of the host. Every URL that Portico names is URL and
// then a path, and every link on a page is Path and then a path.
type Site struct {
	URL    string // Origin and Path
	Origin string // scheme://host in lower case, with no default port, as a browser writes it
	Path   string // like /reader with no final slash, or "" at the root
	Scheme string
	Host   string
	Tenant string
}

// Parse reads a public URL: an origin, and perhaps a path.
func Parse(publicURL string) (Site, error) {
	u, err := url.Parse(strings.TrimSpace(publicURL))
	if err != nil || (u.Scheme != "https" && u.Scheme != "http") || u.Hostname() == "" {
		return Site{}, fmt.Errorf("%q is not an http or https URL: write it like https://api.example.com", publicURL)
	}
	defaultPort := ":443"
	if u.Scheme == "http" {
		defaultPort = ":80"
	}
	s := Site{Scheme: u.Scheme, Host: strings.TrimSuffix(strings.ToLower(u.Host), defaultPort)}
	s.Origin, s.Path = s.Scheme+"://"+s.Host, strings.TrimSuffix(u.EscapedPath(), "/")
	s.URL = s.Origin + s.Path
	if addr, err := netip.ParseAddr(u.Hostname()); err == nil && addr.IsUnspecified() {
		return Site{}, fmt.Errorf(
			"%s is an address to listen on, not one to dial: use the name that clients use, like http://localhost:8080",
			s.URL)
	}
	if u.User != nil || u.RawQuery != "" || u.Fragment != "" {
		return Site{}, fmt.Errorf("%q has more than a scheme, a host name and a path: use %s", u.Redacted(), s.URL)
	}
	if s.Path != "" && !IsPlainPath(s.Path) {
		return Site{}, fmt.Errorf("the path of %q is not plain: use letters, digits and -._~@ between single slashes, "+
			"and start no segment with a dot", s.URL)
	}
	if strings.Count(s.Path, "/") > maxDepth {
		return Site{}, fmt.Errorf("the path of %q has more than %d segments: use a shorter one", s.URL, maxDepth)
	}
	return s, nil
}

// IsLoopback reports whether a host name, with or without a port, names this machine.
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
			"PublicURL is empty: set it to the address that clients use, like https://api.example.com")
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
// that the host's Tenants function failed.
func (r *Resolver) Resolve(req *http.Request) (Site, error) {
	if r.gate != nil && !r.gate(req) {
		return Site{}, ErrUnknown
	}
	if r.lookup == nil {
		return r.fixed, nil
	}
	s, err := r.tenantSite(req)
	if err != nil {
		return s, err
	}
	// A router further in may clean /acme/../globex, which is then a request for another site.
	for _, clean := range cleanedPaths(req.URL) {
		cleaned, err := r.tenantSite(withPath(req, clean))
		if err != nil {
			return Site{}, err
		}
		if cleaned != s {
			return Site{}, ErrUnknown
		}
	}
	return s, nil
}

// cleanedPaths returns what a router could make of u's path by cleaning it after decoding, or before, when %2F does
// not end a segment. It returns nil if the path is clean.
func cleanedPaths(u *url.URL) []string {
	clean := path.Clean(u.Path)
	if u.Path == "" || clean == u.Path || clean == strings.TrimSuffix(u.Path, "/") {
		return nil
	}
	decodedLast, err := url.PathUnescape(path.Clean(u.RawPath))
	if u.RawPath == "" || err != nil {
		return []string{clean}
	}
	return []string{clean, decodedLast}
}

func (r *Resolver) tenantSite(req *http.Request) (Site, error) {
	publicURL, tenant, err := r.lookup(withoutDiscovery(req))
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
