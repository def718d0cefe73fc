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
	cancel   context.CancelFunc
	aborted  atomic.Pointer[error]
	recorder dispatch.Recorder // of an API tool's one request
	started  atomic.Bool       // the host's handler or function has been called
	wrote    atomic.Bool       // a function's request may have changed something
}

var errTimedOut = errors.New("the call passed its time-out")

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

	inner, cancel := context.WithTimeout(j.context(ctx), timeout)
	defer cancel()
	j.cancel = cancel
	// A write that is stopped half way is worse than one that nobody hears of.
	var gone <-chan struct{}
	if j.tool.Hints.ReadOnly {
		gone = outer.Done()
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
	value, err := dispatch.Run(inner, gone, release, func() (T, error) { return work(inner) })
	// The cause counts, rather than a handler's report of it.
	switch cause := j.aborted.Load(); {
	case err == nil:
	case cause != nil:
		err = *cause
	case inner.Err() != nil:
		err = errTimedOut
	}
	return value, err
}

// start comes just before the host's code. It marks the job and only then looks
// at ctx, so that a call which is reported as never made is never made.
func (j *job) start(ctx context.Context) error {
	j.started.Store(true)
	return ctx.Err()
}

// abort ends the job because a reply cannot be kept.
func (j *job) abort(cause error) {
	j.aborted.CompareAndSwap(nil, &cause)
	j.cancel()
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
