package mcpapi

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/internal/argument"
	"github.com/portico/portico/internal/confirm"
	"github.com/portico/portico/internal/dispatch"
	"github.com/portico/portico/internal/result"
	"github.com/portico/portico/internal/tool"
)

// A Confirmer keeps track of the calls that a person must agree to. The one
// implementation is approval.Desk.
type Confirmer interface {
	// Confirm says where a call stands. It lets a call run once for each approval.
	Confirm(context.Context, confirm.Call) (confirm.Verdict, error)
	// HasPage reports whether a user can answer in the browser.
	HasPage() bool
}

const (
	// maxConfirmed is the size of the largest arguments, as shown, that a person is asked about.
	maxConfirmed = 1 << 20
	// maxInClient is a lower limit for a question in the client, if there is a page to ask on
	// instead. Clients cut long questions short.
	maxInClient = 4000

	confirmPoll = 250 * time.Millisecond
)

// confirm reports whether the call may run now. If it may not, res says why.
func (s *Server) confirm(ctx context.Context, c *call, values argument.Values) (res result.Result, mayRun bool) {
	e, id := c.entry, c.identity
	args := tool.NewArguments(e.Tool, values)
	// An answer that has been given holds, even if the rule would no longer ask.
	if e.Confirm.When != nil && c.message.RequestState == "" {
		needed, err := consult(ctx, s.ruleJob(c.exchange, e.Tool), e.Confirm.When, args)
		if err == nil && !needed {
			return res, true
		}
		if err != nil && !errors.Is(err, tool.ErrUnclear) {
			return ruleFailed(err), false
		}
	}
	if id.User == "" && id.Kind != caller.Anonymous {
		return result.Error(result.Denied, e.Name+" needs a person to confirm it, and this credential belongs to "+
			"no person. Nothing was done; do not retry."), false
	}
	shown := showArguments(e, values)
	size := sizeOf(shown)
	if size > maxConfirmed {
		return result.Error(result.Invalid, e.Name+" needs a person to confirm it, and its arguments are too large "+
			"to show: the limit is 1 MiB. Nothing was done."), false
	}

	can := elicitationOf(c.message)
	hasPage := s.config.Confirmer.HasPage() && id.User != ""
	inClient := can.form && !e.Confirm.InBrowser && (size <= maxInClient || !hasPage)
	if !inClient && !hasPage {
		return c.cannotAsk(), false
	}
	asked := confirm.Call{
		Site: c.site, Path: s.config.Path, Caller: id, Tool: e.Name, Arguments: canonical(values),
		InClient: inClient, State: c.message.RequestState, Answer: answerIn(c.message, inClient),
		Word: func() (confirm.Question, error) { return s.word(ctx, c, args, shown) },
	}
	verdict, err := s.awaitVerdict(ctx, c, asked)
	if err != nil {
		return ruleFailed(err), false
	}
	switch verdict.Status {
	case confirm.ApprovedInClient:
		c.approval = InClient
	case confirm.ApprovedInBrowser:
		c.approval = InBrowser
	default:
		return s.notConfirmed(c, asked, verdict), false
	}
	return res, true
}

// awaitVerdict gives a person who has been sent to the page a little time to answer.
func (s *Server) awaitVerdict(ctx context.Context, c *call, asked confirm.Call) (confirm.Verdict, error) {
	// Reserve room for the call first, so that an approval is not spent on a call that then cannot
	// run.
	if err := c.account.Take(dispatch.Usage{Calls: 1}); err != nil {
		return confirm.Verdict{}, err
	}
	leave := sync.OnceFunc(func() { c.account.Give(dispatch.Usage{Calls: 1}) })
	defer leave()
	word := asked.Word
	asked.Word = func() (confirm.Question, error) {
		leave() // the host's function takes a place of its own
		return word()
	}
	// If the host's WriteTimeout cannot be extended, leave half of it for the call.
	wait := c.allow(2*s.config.Limits.ConfirmWait) / 2
	for deadline := time.Now().Add(wait); ; {
		verdict, err := s.config.Confirmer.Confirm(ctx, asked)
		waits := verdict.Status == confirm.Pending && !asked.InClient && asked.Answer != confirm.Dismissed
		if err != nil || !waits || !time.Now().Before(deadline) {
			return verdict, err
		}
		select {
		case <-ctx.Done():
			return confirm.Verdict{}, dispatch.ErrAbandoned
		case <-time.After(confirmPoll):
		}
		if err := s.permitAgain(c); err != nil {
			return confirm.Verdict{}, err
		}
		asked.State = verdict.State
	}
}

// permitAgain checks that the credential and the permissions are still valid after a wait.
func (s *Server) permitAgain(c *call) error {
	id, _, err := s.authenticate(c.request, c.site) // only a caller over HTTP has a page to wait for
	if _, refused := errors.AsType[*caller.RefusedError](err); refused || errors.Is(err, caller.ErrNotMine) {
		return errWithdrawn
	}
	if err != nil {
		return err
	}
	now := s.newConnection(c.site, id, c.selection, c.request.RemoteAddr)
	if now.rateKey != c.rateKey || !now.sees(c.entry) || !c.entry.Hints.ReadOnly && !now.identity.CanWrite {
		return errWithdrawn
	}
	c.identity = now.identity
	return nil
}

var errWithdrawn = errors.New("the caller lost access while the call waited")

// ruleJob returns a job for the functions of t's confirmation, which may only read.
func (s *Server) ruleJob(x *exchange, t *tool.Tool) *job {
	reader := &tool.Tool{
		Name: "the confirmation of " + t.Name, Permissions: t.Permissions, Hints: tool.Hints{ReadOnly: true},
	}
	return &job{server: s, exchange: x, tool: reader, judges: true}
}

// consult runs one of those functions within the limits of a call.
func consult[T any](
	ctx context.Context, j *job, f func(context.Context, tool.Arguments) (T, error), args tool.Arguments,
) (T, error) {
	return run(ctx, j, func(ctx context.Context) (T, error) { return f(tool.WithInvoker(ctx, j.invoke), args) })
}

// ruleFailed returns the result of a call whose confirmation rule failed, so that the call cannot
// run.
func ruleFailed(err error) result.Result {
	if visible, ok := errors.AsType[*tool.VisibleError](err); ok {
		res := result.Error(result.Refused, cmp.Or(visible.Redacted, visible.Message)+" Nothing was done.")
		res.Status = visible.Status
		return res
	}
	switch {
	case dispatch.Busy(err):
		return result.Error(result.Limited, busyText(err))
	case errors.Is(err, errWithdrawn):
		return result.Error(result.Denied, "The caller lost access while the call waited. Nothing was done.")
	case errors.Is(err, dispatch.ErrAbandoned):
		return result.Error(result.Pending, "The call was cancelled before it was confirmed. Nothing was done.")
	}
	return notMade(err)
}
