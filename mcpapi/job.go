package mcpapi

import (
	"context"
	"errors"
	"net/http"
	"sync/atomic"

	"go.opentelemetry.io/otel/baggage"
	"go.opentelemetry.io/otel/trace"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/internal/dispatch"
	"github.com/portico/portico/internal/inproc"
	"github.com/portico/portico/internal/tool"
)

// job is one run of the host's code for a caller. Its goroutine can outlive
// the answer, so what both use is synchronised.
type job struct {
	server *Server
	conn   *connection
	tool   *tool.Tool

	account  *dispatch.Account
	abort    context.CancelCauseFunc
	recorder dispatch.Recorder // of an API tool's one request
	started  atomic.Bool       // the host's handler or function has been called
	wrote    atomic.Bool       // a function's request may have changed something
}

var (
	errTimedOut     = timeoutError{}
	errDisconnected = errors.New("the client has gone")
)

type timeoutError struct{}

func (timeoutError) Error() string { return "the call passed its time-out" }
func (timeoutError) Unwrap() error { return context.DeadlineExceeded }

var oneCall = dispatch.Usage{Calls: 1}

// run calls work with the caller's context, within the limits on time and on
// calls in flight.
func run[T any](ctx context.Context, j *job, work func(context.Context) (T, error)) (T, error) {
	s, conn := j.server, j.conn
	timeout, outer := s.config.Limits.Timeout, ctx
	if x := conn.http; x != nil {
		// The SDK passes a disconnect on for only the newest protocol version.
		timeout, outer, j.account = x.timeout, x.request.Context(), &x.account
	} else {
		j.account = &dispatch.Account{Budget: s.budget, Caller: conn.key}
		defer j.account.Close()
	}

	inner, abort := context.WithCancelCause(j.context(ctx))
	defer abort(nil)
	j.abort = abort
	inner, stopTimer := context.WithTimeoutCause(inner, timeout, errTimedOut)
	defer stopTimer()
	// A write that is stopped half way is worse than one that nobody hears of.
	if j.tool.Hints.ReadOnly {
		defer context.AfterFunc(outer, func() { abort(errDisconnected) })()
	}

	if err := s.budget.Take(conn.key, oneCall); err != nil {
		var none T
		return none, err
	}
	// A handler that outlives the answer still holds the request.
	j.account.Share()
	release := func() {
		j.account.Close()
		s.budget.Return(conn.key, oneCall)
	}
	value, err := dispatch.Run(inner, release, func() (T, error) { return work(inner) })
	if err != nil && inner.Err() != nil && !panicked(err) {
		err = context.Cause(inner) // rather than a function's report of it
	}
	return value, err
}

// context returns a context with the caller and the trace. It sheds the outer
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
	return inproc.MarkToolCall(caller.NewContext(ctx, j.conn.identity))
}

var noServer = new(http.Server)
