package mcpapi

import (
	"context"
	"encoding/json"

	"github.com/portico/portico/internal/argument"
	"github.com/portico/portico/internal/dispatch"
	"github.com/portico/portico/internal/request"
	"github.com/portico/portico/internal/result"
	"github.com/portico/portico/internal/wire"
)

// call is one tools/call. In search mode it is the call that a dispatcher carries.
type call struct {
	*exchange
	entry     *entry // nil if there is no such tool
	arguments json.RawMessage
	// misdirected says why a dispatcher cannot carry the call, if it cannot.
	misdirected string
	job         *job // nil until the call has passed every check
	// instead, if not nil, is sent in place of the result: a protocol error, or a question for the user.
	instead *wire.Answer
}

// callTool answers tools/call: it performs the call, records it and encodes the answer.
func (s *Server) callTool(ctx context.Context, x *exchange) wire.Answer {
	if x.message.BadParams != nil {
		return wire.Answer{Error: x.message.BadParams}
	}
	c := &call{exchange: x, entry: s.tools.find(x.selection, x.message.Name), arguments: x.message.Arguments}
	// Close waits from here on, so that the host can then close what Audit writes to.
	if err := s.budget.Enter(); err != nil {
		return s.encodeResult(c, result.Error(result.Limited, busyText(err)))
	}
	defer s.budget.Leave()

	ctx, op := s.telemetry.begin(ctx, x, c.toolName())
	res, err := dispatch.Guard(func() (result.Result, error) { return s.perform(ctx, c), nil })
	if err != nil {
		res = c.panicked(err)
	}
	s.record(ctx, op, c, res)
	if c.instead != nil {
		return *c.instead
	}
	return s.encodeResult(c, res)
}

// perform takes a call through its steps, in order.
func (s *Server) perform(ctx context.Context, c *call) result.Result {
	// Rate.
	if refusal := s.throttle(ctx, c.rateKey); refusal != "" {
		return result.Error(result.Limited, refusal)
	}
	if err := c.account.Take(dispatch.Usage{Bytes: argument.Cost(c.arguments)}); err != nil {
		return result.Error(result.Limited, busyText(err))
	}

	// Permit.
	if c.entry == nil {
		return c.protocolError(result.Invalid, wire.CodeInvalidParams, s.tools.noSuchTool(c.connection, c.message.Name))
	}
	if c.entry.dispatches {
		s.tools.unwrap(c)
	}
	e := c.entry.within(c.selection.resultChars)
	if d := c.deny(e); d != allowed {
		return result.Error(result.Denied, c.explain(e, d))
	}
	if c.misdirected != "" {
		return result.Error(result.Invalid, c.misdirected)
	}

	// Bind.
	args, notes, err := e.binder.Bind(e.shaper.BeforeBind(c.arguments))
	if err == nil {
		err = e.shaper.AfterBind(args)
	}
	if err != nil {
		return result.Error(result.Invalid, err.Error())
	}
	if e.answer != nil {
		return e.answer(c.connection, args)
	}

	// An answer holds several copies of its result. The limits budget for those only up to the
	// server's own cap, so charge for the rest.
	if extra := c.selection.resultChars - s.config.Limits.ResultChars; extra > 0 {
		if err := c.account.Take(dispatch.Usage{Bytes: dispatch.Weight * int64(extra)}); err != nil {
			return result.Error(result.Limited, busyText(err))
		}
	}

	// Build.
	var built *request.Request
	if e.builder != nil {
		built, err = e.builder.Build(args, c.site.Host)
	}
	if err != nil {
		request.LogRemedy(ctx, s.config.Logger, e.Name, err)
		return result.Error(result.Invalid, err.Error())
	}
	// This comes last, so that no user signs in again for a call that fails anyway.
	if !e.Hints.ReadOnly && !c.identity.CanWrite {
		return result.Error(result.NeedsScope,
			e.Name+" changes data, and this token may only read. Sign in again with write access.")
	}

	// Confirm. Nobody is asked about a call that could not run.
	if e.Confirm != nil {
		if res, mayRun := s.confirm(ctx, c, args); !mayRun {
			return res
		}
	}

	// Run the host's code and shape its reply, which may run more of that code.
	j := &job{server: s, exchange: c.exchange, tool: e.Tool}
	c.job = j
	res, err := run(ctx, j, func(ctx context.Context) (result.Result, error) {
		reply, err := j.reply(ctx, built, args)
		if err != nil {
			return result.Result{}, err
		}
		res := e.shaper.Shape(ctx, reply, args, notes)
		res.Status = reply.Status
		return res, nil
	})
	if err != nil {
		return j.unfinished(ctx, e, args, notes, err)
	}
	return res
}

// protocolError makes the call's answer a JSON-RPC error, and returns the result to record.
func (c *call) protocolError(outcome result.Outcome, code int64, message string) result.Result {
	c.instead = &wire.Answer{Error: &wire.Error{Code: code, Message: message}}
	return result.Error(outcome, message)
}

// panicked returns the result for a panic on the call's own goroutine. Such a
// panic can follow a write, for example when a function's error is a nil
// pointer.
func (c *call) panicked(err error) result.Result {
	if c.job == nil {
		return notMade(err)
	}
	return c.job.failed(c.entry.shaper, err)
}

// toolName is empty if there is no such tool.
func (c *call) toolName() string {
	if c.entry == nil {
		return ""
	}
	return c.entry.Name
}
