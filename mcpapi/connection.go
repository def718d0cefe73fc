package mcpapi

import (
	"cmp"
	"net/http"
	"strconv"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/internal/site"
)

// connection is what is known of a caller before any message is read: one HTTP
// request, or a whole stdio stream.
type connection struct {
	site      site.Site
	identity  caller.Identity
	selection selection
	rateKey   string // who the rate counts against
	shareKey  string // who the calls and bytes in flight count against

	apiChecksPermissions bool

	request   *http.Request // nil on stdio
	path      string        // the endpoint's, below the site's, as the client spelt it
	forwarded []string      // the request's headers that hold the host's own credential
}

func (s *Server) newConnection(here site.Site, id caller.Identity, chosen selection, remoteAddr string) *connection {
	id.Kind = cmp.Or(id.Kind, caller.HostToken)
	if chosen.readOnly {
		id.CanWrite, id.StepUp = false, nil
	}
	conn := &connection{
		site: here, identity: id, selection: chosen, apiChecksPermissions: s.config.APIChecksPermissions,
	}
	conn.rateKey = limitKey(id, remoteAddr)
	conn.shareKey = conn.rateKey
	// A user can make any number of keys, and they must not multiply the user's share.
	if id.Key != "" && id.User != "" {
		conn.shareKey = limitKey(caller.Identity{Tenant: id.Tenant, User: id.User}, remoteAddr)
	}
	return conn
}

// limitKey names a caller for the limits. A user's OAuth clients count as one,
// because anyone can be any number of clients.
func limitKey(id caller.Identity, remoteAddr string) string {
	var kind, name string
	switch {
	case id.Key != "":
		kind, name = "key", id.Key
	case id.User != "":
		kind, name = "user", id.User
	case id.Client != "":
		kind, name = "client", id.Client
	default:
		kind, name = "address", hostname(remoteAddr)
	}
	return "mcp:" + strconv.Itoa(len(id.Tenant)) + ":" + id.Tenant + ":" + kind + ":" + name
}
