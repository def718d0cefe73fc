package mcpapi

import (
	"cmp"
	"context"
	"strconv"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/internal/site"
	"github.com/portico/portico/internal/splice"
)

// connection is what is known of a caller before the SDK reads a message: one
// HTTP request, or a whole stdio session.
type connection struct {
	site      site.Site
	identity  caller.Identity
	key       string // who the limits count against
	selection selection
	payloads  *splice.Table

	apiChecksPermissions bool

	http *exchange // nil on stdio
}

type connectionKey struct{}

func (c *connection) attach(ctx context.Context) context.Context {
	return context.WithValue(ctx, connectionKey{}, c)
}

func connectionOf(ctx context.Context) *connection {
	return ctx.Value(connectionKey{}).(*connection)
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
