package mcpapi

import (
	"context"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"go.opentelemetry.io/otel/trace"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/internal/dispatch"
)

// Call is one call of a tool, as Config.Audit sees it.
type Call struct {
	// Tool is the tool's name; in search mode, that of the tool dispatched to.
	Tool string
	// Caller names the user, and the client or key.
	Caller caller.Identity
	// Outcome is how the call ended.
	Outcome Outcome
	// Status is the HTTP status of the API's reply, or 0 if there was none.
	Status int
	// Duration is how long the call took.
	Duration time.Duration
}

// Outcome is how a call ended. Only OK and Unknown can have changed anything.
type Outcome string

// The outcomes.
const (
	OK      Outcome = "ok"
	Denied  Outcome = "denied"  // by the selection, the credential or a permission
	Limited Outcome = "limited" // by the rate, or by how much is in flight
	Invalid Outcome = "invalid" // the arguments were refused
	Refused Outcome = "refused" // by the API or the tool's function
	Failed  Outcome = "failed"  // a fault on the server's side
	Unknown Outcome = "unknown" // a write that may have been applied
)

// recording is a call that has begun.
type recording struct {
	server *Server
	conn   *connection
	entry  *entry
	span   trace.Span
	start  time.Time
}

func (s *Server) begin(ctx context.Context, conn *connection, e *entry, meta mcp.Meta) (context.Context, recording) {
	start := time.Now()
	ctx, span := s.telemetry.start(ctx, conn, e, meta)
	return ctx, recording{s, conn, e, span, start}
}

// end reports the call to telemetry, the log and the audit hook.
func (r recording) end(ctx context.Context, v verdict) {
	c := &r.server.config
	call := Call{Tool: r.entry.Name, Caller: r.conn.identity, Outcome: v.outcome, Status: v.status, Duration: time.Since(r.start)}
	// An audit record must be written even when the client has gone.
	ctx = context.WithoutCancel(ctx)
	r.server.telemetry.end(ctx, r.span, r.entry, call)
	if v.Log != nil {
		c.Logger.ErrorContext(ctx, "a tool call met a fault", "tool", call.Tool, "outcome", call.Outcome, "error", v.Log.Error())
	}
	r.server.advisor.observe(ctx, c.Logger, r.entry, call)
	if c.Audit == nil {
		return
	}
	// A panic here must not make a write that succeeded look failed.
	if _, err := dispatch.Guard(func() (struct{}, error) { c.Audit(ctx, call); return struct{}{}, nil }); err != nil {
		c.Logger.ErrorContext(ctx, "the Audit function panicked", "tool", call.Tool, "error", err)
	}
}
