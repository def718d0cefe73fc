package mcpapi

import (
	"context"
	"log/slog"
	"net/http"
	"sync/atomic"

	"github.com/portico/portico/internal/result"
)

// advisor logs advice if the API refuses the very first read or write, as a
// login redirect or a CSRF check does. It logs at most once for reads and once
// for writes.
type advisor struct{ reads, writes atomic.Bool }

func (a *advisor) observe(ctx context.Context, log *slog.Logger, e *entry, call Call) {
	settled := &a.writes
	if e.Hints.ReadOnly {
		settled = &a.reads
	}
	turnedAway := call.Status == http.StatusForbidden || call.Status == http.StatusFound ||
		call.Status == http.StatusSeeOther
	if e.builder == nil || settled.Load() || !turnedAway && call.Outcome != OK {
		return
	}
	first := !settled.Swap(true)
	if first && turnedAway {
		log.WarnContext(ctx, result.TurnedAway, "tool", e.Name, "status", call.Status)
	}
}
