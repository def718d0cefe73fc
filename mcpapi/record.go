package mcpapi

import (
	"context"
	"fmt"
	"time"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/internal/dispatch"
	"github.com/portico/portico/internal/result"
	"github.com/portico/portico/internal/text"
)

// Call is one call of a tool, as Config.Audit sees it.
type Call struct {
	// Tool is the tool's name. In search mode it is the tool that was run, not
	// the dispatcher. If there is no such tool, it is the start of the name that
	// the client sent.
	Tool string
	// Caller names the user, and the client or key.
	Caller caller.Identity
	// Outcome is how the call ended.
	Outcome Outcome
	// Status is the HTTP status of the API's reply, or 0 if there was none.
	Status int
	// Duration is how long the call took.
	Duration time.Duration
	// Approval says where a person agreed to the call. It is empty if none did.
	Approval Approval
	// ApprovedBy is that person, who is always the caller's User.
	ApprovedBy string
}

// Approval is where a person agreed to a call.
type Approval string

// The places where a person can agree.
const (
	InClient  Approval = "client"  // the client says that its user agreed
	InBrowser Approval = "browser" // the user's own login approved on the page
)

// Outcome is how a call ended. Only OK and Unknown can have changed anything.
type Outcome string

// The outcomes.
const (
	OK      Outcome = "ok"
	Denied  Outcome = "denied"  // the selection, the credential or a permission forbids it
	Limited Outcome = "limited" // the rate limit, or too much in flight
	Invalid Outcome = "invalid" // the arguments were refused, or there is no such tool
	Refused Outcome = "refused" // the API or the tool's function refused it
	Failed  Outcome = "failed"  // a fault on the server's side
	Unknown Outcome = "unknown" // a write that may have been applied

	Pending  Outcome = "pending"  // a person has been asked to confirm, and nothing was done
	Declined Outcome = "declined" // that person said no, or closed the question
)

// record reports a call to telemetry, the log and the audit hook.
func (s *Server) record(ctx context.Context, op operation, c *call, res result.Result) {
	// An audit record must be written even when the client has gone.
	ctx = context.WithoutCancel(ctx)
	call := Call{Tool: c.toolName(), Caller: c.identity, Outcome: Outcome(res.Outcome.String()), Status: res.Status}
	if c.approval != "" {
		call.Approval, call.ApprovedBy = c.approval, c.identity.User
	}
	how := ending{outcome: call.Outcome, status: call.Status}
	if c.instead != nil {
		how.code = codeOf(*c.instead)
	}
	op.retarget(call.Tool)
	call.Duration = op.end(ctx, how)

	log := s.config.Logger
	if res.Log != nil {
		cause := fmt.Sprint(res.Log) // unlike its Error method, this cannot panic
		log.ErrorContext(ctx, "a tool call met a fault", "tool", call.Tool, "outcome", call.Outcome, "error", cause)
	}
	if c.entry == nil {
		call.Tool = text.Line(text.Clip(c.message.Name, 100))
	} else {
		s.advisor.observe(ctx, log, c.entry, call)
	}
	if s.config.Audit == nil {
		return
	}
	// A panic here must not make a write that succeeded look failed.
	_, err := dispatch.Guard(func() (struct{}, error) {
		s.config.Audit(ctx, call)
		return struct{}{}, nil
	})
	if err != nil {
		log.ErrorContext(ctx, "the Audit function panicked", "tool", call.Tool, "error", err)
	}
}
