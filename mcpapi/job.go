package mcpapi

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"sync/atomic"
	"time"

	"go.opentelemetry.io/otel/baggage"
	"go.opentelemetry.io/otel/trace"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/internal/argument"
	"github.com/portico/portico/internal/dispatch"
	"github.com/portico/portico/internal/inproc"
	"github.com/portico/portico/internal/request"
	"github.com/portico/portico/internal/result"
	"github.com/portico/portico/internal/tool"
	"github.com/portico/portico/internal/wire"
)

// job is one run of the host's code for a caller. Its goroutine can outlive the
// answer, so the fields that it shares with the request's goroutine are
// synchronised.
type job struct {
	server *Server
	*exchange
	tool *tool.Tool
	// judges says that the job runs a function of a confirmation.
	judges bool

	started atomic.Bool  // the host's handler or function has been called
	writes  atomic.Int32 // how many of a function's requests may have changed something
	cut     atomic.Bool  // one of a function's requests met a stream that stayed open
}

// run calls work with the caller's context, within the limits on time and on
// calls in flight, and keeps the client informed meanwhile.
func run[T any](ctx context.Context, j *job, work func(context.Context) (T, error)) (T, error) {
	inner := j.context(ctx)
	terms := dispatch.Terms{Timeout: j.allow(j.timeout())}
	terms.MayRunOn = !j.tool.Hints.ReadOnly && j.tool.Func == nil && !j.judges && !j.isPatient()
	// Only reads are cancelled when the client leaves. A write that stops half way is worse than
	// one whose answer is lost.
	if j.tool.Hints.ReadOnly {
		terms.Gone = ctx.Done()
	}
	// Progress must rise, so it cannot start once for a confirmation and again for the call.
	if progress := wire.NewProgress(j.message, j.client); progress != nil && !j.judges {
		terms.Tick, terms.FirstTick = progress.Tick, wire.Silence
		inner = tool.WithReporter(inner, progress.Report)
	}
	return dispatch.Run(inner, &j.account, terms, work)
}

// reply runs the tool: the request that was built for it, or else its function.
func (j *job) reply(ctx context.Context, built *request.Request, args argument.Values) (*tool.Reply, error) {
	if built != nil {
		recorder := j.newRecorder(!j.tool.Hints.ReadOnly)
		reply, err := j.send(ctx, j.tool, built, recorder)
		if cut, ok := errors.AsType[*dispatch.CutReply](err); ok {
			j.logSequel(ctx, cut.Reply, recorder.Sequel())
		}
		return reply, err
	}
	if err := j.start(ctx); err != nil {
		return nil, err
	}
	reply, err := j.tool.Func(tool.WithInvoker(ctx, j.invoke), request.FuncInput(j.tool, args))
	if err != nil {
		return nil, err
	}
	if j.cut.Load() {
		reply.Ending = tool.StepOpen
	}
	return j.newRecorder(!j.tool.Hints.ReadOnly).Keep(reply)
}

func (j *job) newRecorder(writes bool) *dispatch.Recorder {
	return &dispatch.Recorder{
		Account: &j.account, Limit: result.MaxReplyBytes, Writes: writes,
		Patient: j.isPatient(), Timeout: j.timeout(),
	}
}

func (j *job) timeout() time.Duration { return cmp.Or(j.tool.Timeout, j.server.config.Limits.Timeout) }

// isPatient reports whether the tool asks for more time than others get, and so waits for the end of a stream.
func (j *job) isPatient() bool { return j.tool.Timeout > j.server.config.Limits.Timeout }

// logSequel logs the failure of a write that ran on, since its caller is no longer there to be told.
func (j *job) logSequel(ctx context.Context, reply *tool.Reply, sequel *dispatch.Sequel) {
	if sequel == nil {
		return
	}
	if err := cmp.Or(sequel.Err, result.FinalError(reply.Header.Get("Content-Type"), sequel.End)); err != nil {
		j.server.config.Logger.ErrorContext(ctx, "a write failed after its caller was told that it runs on",
			"tool", j.tool.Name, "error", err.Error())
	}
}

// unfinished returns the result of a call that ended with err. If the reply was cut, the result
// shows the part that arrived.
func (j *job) unfinished(ctx context.Context, e *entry, args argument.Values, notes []string, err error) result.Result {
	cut, ok := errors.AsType[*dispatch.CutReply](err)
	if !ok {
		return j.failed(e.shaper, err)
	}
	shape := func(ctx context.Context) (result.Result, error) {
		res := e.shaper.Shape(ctx, cut.Reply, args, notes)
		res.Status = cut.Reply.Status
		return res, nil
	}
	var res result.Result
	if j.tool.Rewrite == nil {
		res, err = shape(ctx)
	} else {
		res, err = run(ctx, j, shape) // it is the host's code, which may hang
	}
	if err != nil {
		return j.failed(e.shaper, err)
	}
	return res
}

// start is called just before the host's code. It marks the job as started and
// only then checks ctx, so that a call reported as "not made" can never run
// afterwards.
func (j *job) start(ctx context.Context) error {
	j.started.Store(true)
	return ctx.Err()
}

// context returns a context with the caller and the trace. It drops the outer
// request's other values: a router that found its own there would misroute.
func (j *job) context(outer context.Context) context.Context {
	// A reverse proxy reports a broken upstream only if it finds a server here.
	server, ok := outer.Value(http.ServerContextKey).(*http.Server)
	if !ok {
		server = noServer
	}
	ctx := context.WithValue(context.Background(), http.ServerContextKey, server)
	if copyValues := j.server.config.CopyContext; copyValues != nil {
		ctx = context.WithoutCancel(copyValues(ctx, outer))
	}
	if span := trace.SpanFromContext(outer); span.SpanContext().IsValid() {
		ctx = trace.ContextWithSpan(ctx, span)
	}
	if bag := baggage.FromContext(outer); bag.Len() > 0 {
		ctx = baggage.ContextWithBaggage(ctx, bag)
	}
	return inproc.MarkToolCall(caller.NewContext(ctx, j.identity), !j.tool.Hints.ReadOnly)
}

var noServer = new(http.Server)

// failed returns the result of a call that has no reply to shape. The result says what is known
// about whether the call ran.
func (j *job) failed(shaper *result.Shaper, err error) result.Result {
	if visible, ok := errors.AsType[*tool.VisibleError](err); ok {
		res := shaper.FuncFailed(err)
		res.Status = visible.Status
		if res.Outcome == result.Refused && j.writes.Load() > 0 {
			res.Outcome = result.Unknown
			res.Blocks[0].Text += " An earlier step of the change may have been applied: " +
				"check before repeating the call."
		}
		return res
	}
	started := j.started.Load()
	if dispatch.Busy(err) && (!started || j.tool.Hints.ReadOnly) {
		return result.Error(result.Limited, busyText(err))
	}
	if errors.Is(err, dispatch.ErrAbandoned) {
		return shaper.Failed(result.Cancelled)
	}
	if !started {
		return notMade(err)
	}
	failure := result.FuncError
	if errors.Is(err, dispatch.ErrTimedOut) {
		failure = result.TimedOut
	}
	res := shaper.Failed(failure)
	res.Log = err
	return res
}

// notMade is the result of a fault that came before the host's handler or function.
func notMade(err error) result.Result {
	res := result.Error(result.Failed,
		"The call could not be made, so nothing was done. The server has logged the details.")
	res.Log = err
	return res
}

// resultSettings returns what the server chooses for the results of all its tools.
func (c *Config) resultSettings() result.Settings {
	return result.Settings{
		Shaping: tool.Shaping{
			Headers: c.ReplyHeaders, Explain: c.ExplainFailure, NoOffset: c.NoOffset, NoFields: c.NoFields,
		},
		MaxChars: c.Limits.ResultChars, KeepUndeclared: c.KeepUndeclared, Logger: c.Logger,
	}
}
