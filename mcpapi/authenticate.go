package mcpapi

import (
	"cmp"
	"errors"
	"net/http"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/internal/inproc"
	"github.com/portico/portico/internal/site"
)

func anonymous(here site.Site) caller.Identity {
	return caller.Identity{
		Kind: caller.Anonymous, Tenant: here.Tenant, Permissions: []string{caller.All}, CanWrite: true,
	}
}

// authenticate answers as a [caller.Authenticator] does. It also returns the
// headers to forward, if the credential is the host's own.
func (s *Server) authenticate(r *http.Request, here site.Site) (id caller.Identity, forwarded []string, err error) {
	if id, ok := inproc.Identity[caller.Identity](r.Context()); ok {
		id.Tenant = cmp.Or(id.Tenant, here.Tenant)
		return id, nil, nil
	}
	if s.config.NoAuth {
		return anonymous(here), nil, nil
	}
	if inproc.HasDelegatedToken(r.Header) {
		return id, nil, caller.Refuse("this token was minted for the API and is not accepted here")
	}
	// A browser sends cookies on any site's behalf.
	if _, ok := r.Header["Cookie"]; ok {
		r = r.Clone(r.Context())
		r.Header.Del("Cookie")
	}
	for _, a := range s.config.Auth {
		id, err := a.Authenticate(r)
		if errors.Is(err, caller.ErrNotMine) {
			continue
		}
		if err != nil {
			return caller.Identity{}, nil, err
		}
		if s.config.Tenants != nil && id.Tenant != here.Tenant {
			if id.Tenant == "" {
				s.config.Logger.ErrorContext(r.Context(), "an identity with no tenant was refused: "+
					"with Tenants set, each authenticator must set Identity.Tenant")
			}
			return caller.Identity{}, nil, caller.Refuse("this credential belongs to another site")
		}
		return id, forwardedHeaders(r, id), nil
	}
	if caller.BearerToken(r) != "" {
		return id, nil, caller.Refuse("the token is not recognised")
	}
	return id, nil, caller.ErrNotMine
}

// forwardedHeaders returns the headers of r to copy to an inner request, or nil. It looks at their values as well as at
// id.Kind, because a function that wraps oauthas or apikey may have built an identity of its own.
func forwardedHeaders(r *http.Request, id caller.Identity) (names []string) {
	if id.Kind == caller.OAuth || id.Kind == caller.APIKey {
		return nil
	}
	for _, name := range id.Forward {
		if !inproc.HasIssuedCredential(r.Header.Values(name)) {
			names = append(names, name)
		}
	}
	return names
}
