package mcpapi

import (
	"cmp"
	"errors"
	"net/http"
	"strconv"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/internal/delegated"
	"github.com/portico/portico/internal/preset"
	"github.com/portico/portico/internal/site"
	"github.com/portico/portico/internal/splice"
)

func anonymous(here site.Site) caller.Identity {
	return caller.Identity{Kind: caller.Anonymous, Tenant: here.Tenant, Permissions: []string{caller.All}, CanWrite: true}
}

// authenticate answers as a [caller.Authenticator] does. It also returns the
// headers to forward, if the credential is the host's own.
func (s *Server) authenticate(r *http.Request, here site.Site) (id caller.Identity, forwarded []string, err error) {
	if id, ok := preset.From(r.Context()); ok {
		id.Tenant = cmp.Or(id.Tenant, here.Tenant)
		return id, nil, nil
	}
	if s.config.NoAuth {
		return anonymous(here), nil, nil
	}
	if delegated.Present(r.Header) {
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
				s.config.Logger.ErrorContext(r.Context(), "an identity with no tenant was refused: with Tenants set, each authenticator must set Identity.Tenant")
			}
			return caller.Identity{}, nil, caller.Refuse("this credential belongs to another site")
		}
		if f, ok := a.(interface{ ForwardedHeaders() []string }); ok {
			forwarded = f.ForwardedHeaders()
		}
		return id, forwarded, nil
	}
	if caller.BearerToken(r) != "" {
		return id, nil, caller.Refuse("the token is not recognised")
	}
	return id, nil, caller.ErrNotMine
}

func (s *Server) newConnection(here site.Site, id caller.Identity, chosen selection, remoteAddr string) *connection {
	id.Kind = cmp.Or(id.Kind, caller.HostToken)
	if chosen.readOnly {
		id.CanWrite, id.StepUp = false, nil
	}
	conn := &connection{site: here, identity: id, key: limitKey(id, remoteAddr), selection: chosen}
	conn.apiChecksPermissions = s.config.APIChecksPermissions
	if !s.plain {
		conn.payloads = new(splice.Table)
	}
	return conn
}

// limitKey says who the limits count against. A user's OAuth clients count as
// one, because anyone can be any number of clients.
func limitKey(id caller.Identity, remoteAddr string) string {
	kind, name := "address", hostname(remoteAddr)
	switch {
	case id.Key != "":
		kind, name = "key", id.Key
	case id.User != "":
		kind, name = "user", id.User
	case id.Client != "":
		kind, name = "client", id.Client
	}
	return "mcp:" + strconv.Itoa(len(id.Tenant)) + ":" + id.Tenant + ":" + kind + ":" + name
}
