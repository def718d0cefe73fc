package mcpapi

import (
	"context"
	"log/slog"
	"net/http"
	"slices"
	"sync/atomic"

	"github.com/portico/portico/internal/schema"
	"github.com/portico/portico/internal/tool"
)

// These are the set-up mistakes that cannot be told from a right set-up for
// certain, and so cannot be refused.

// adviseOnRoutes warns if free text in a write's path could reach a route that
// the server has not been told of.
func adviseOnRoutes(c *Config, set *tool.Set, served []*entry) {
	if c.mux() != nil || set.KnowsRoutes {
		return
	}
	freeText := func(p tool.Param) bool {
		s := p.Schema
		return p.In == tool.InPath && p.Fixed == nil && s != nil && s.Types&schema.String != 0 && s.Enum == nil && s.Pattern == ""
	}
	for _, e := range served {
		if !e.Hints.ReadOnly && slices.ContainsFunc(e.Params, freeText) {
			c.Logger.Warn("mcpapi does not know the API's other routes, so a path value such as \"all\" could reach one: "+
				"set Config.Mux, or give the router's list to Catalog.Route or chi.Walk", "tool", e.Name, "route", e.Method+" "+e.Path)
			return
		}
	}
}

// advisor notices an API that turns away the very first reads or writes, as a
// login redirect or a CSRF check does. It speaks at most once for each.
type advisor struct{ reads, writes atomic.Bool }

func (a *advisor) observe(ctx context.Context, log *slog.Logger, e *entry, call Call) {
	settled := &a.writes
	if e.Hints.ReadOnly {
		settled = &a.reads
	}
	turnedAway := call.Status == http.StatusForbidden || call.Status == http.StatusFound || call.Status == http.StatusSeeOther
	if e.builder == nil || settled.Load() || !turnedAway && call.Outcome != OK {
		return
	}
	if !settled.Swap(true) && turnedAway {
		log.WarnContext(ctx, "the API turned away the first call of this kind; if that is its login or CSRF check, "+
			"accept the identity from caller.FromContext, and skip the CSRF check when caller.Delegated is true", "tool", e.Name, "status", call.Status)
	}
}
