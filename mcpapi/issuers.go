package mcpapi

import (
	"errors"
	"net/http"
	"net/url"
	"slices"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/internal/inproc"
	"github.com/portico/portico/internal/site"
)

// issuers returns the authorization servers, and the scopes to ask them for.
func (s *Server) issuers(r *http.Request, here site.Site, readOnly bool) (urls, scopes []string) {
	add := func(list *[]string, item string) {
		if item != "" && !slices.Contains(*list, item) {
			*list = append(*list, item)
		}
	}
	for _, issuer := range slices.Concat(s.config.issuersAt(here.URL), s.wrappedIssuers(r, here)) {
		add(&urls, issuer.URL)
		add(&scopes, issuer.ReadScope)
		if !readOnly {
			add(&scopes, issuer.WriteScope)
		}
	}
	return urls, scopes
}

// issuersAt returns the authorization servers that the configuration names.
func (c *Config) issuersAt(publicURL string) (all []caller.Issuer) {
	for _, a := range c.Auth {
		if namer, ok := a.(caller.IssuerNamer); ok {
			all = append(all, namer.Issuer(publicURL))
		}
	}
	return append(all, c.Issuers...)
}

// wrappedIssuers returns the servers of package oauthas that the host has wrapped in authenticators of its own.
// Only a call can show what a function wraps, so each one gets a request with [inproc.ProbeToken], which such a
// server answers. A site's result is kept, unless an authenticator had an outage or the client left.
func (s *Server) wrappedIssuers(r *http.Request, here site.Site) []caller.Issuer {
	if known, ok := s.wrapped.Load(here); ok {
		return known.([]caller.Issuer)
	}
	var found []caller.Issuer
	probe := r.Clone(inproc.WithProbe(r.Context(), func(namer caller.IssuerNamer) {
		found = append(found, namer.Issuer(here.URL))
	}))
	// Nothing that one client sent may decide what all of them are told.
	probe.Method, probe.Body = http.MethodPost, http.NoBody
	probe.URL, probe.RequestURI = &url.URL{Path: here.Path + s.config.Path}, here.Path+s.config.Path
	probe.Header = http.Header{"Authorization": {"Bearer " + inproc.ProbeToken}}
	complete := true
	for _, a := range s.config.Auth {
		if _, named := a.(caller.IssuerNamer); named {
			continue
		}
		_, err := a.Authenticate(probe)
		_, refused := errors.AsType[*caller.RefusedError](err)
		complete = complete && (err == nil || refused || errors.Is(err, caller.ErrNotMine))
	}
	if complete && r.Context().Err() == nil {
		s.wrapped.Store(here, found)
	}
	return found
}
