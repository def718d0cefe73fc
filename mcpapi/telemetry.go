package mcpapi

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/baggage"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"github.com/portico/portico/internal/wire"
)

// telemetry follows OpenTelemetry's semantic conventions for MCP.
type telemetry struct {
	tracer   trace.Tracer
	duration metric.Float64Histogram
	measures sync.Map // series to *measure, since attribute sets are costly to sort
}

func newTelemetry(tracers trace.TracerProvider, meters metric.MeterProvider) (*telemetry, error) {
	const scope = "github.com/portico/portico/mcpapi"
	duration, err := meters.Meter(scope).Float64Histogram("mcp.server.operation.duration",
		metric.WithUnit("s"),
		metric.WithDescription("How long an MCP request or notification took."),
		metric.WithExplicitBucketBoundaries(0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 30, 60, 120, 300))
	return &telemetry{tracer: tracers.Tracer(scope), duration: duration}, err
}

// operation is a request or notification that has begun.
type operation struct {
	*telemetry
	*exchange
	target string // the tool or prompt, if the message names one that exists
	span   trace.Span
	start  time.Time
}

var serverSpan = []trace.SpanStartOption{trace.WithSpanKind(trace.SpanKindServer)}

// begin opens a message's span. If _meta names a parent, the span has that
// parent and a link to the HTTP request's span. Otherwise the HTTP request's
// span is the parent.
func (t *telemetry) begin(ctx context.Context, x *exchange, target string) (context.Context, operation) {
	start, meta, options := time.Now(), &x.message.Meta, serverSpan
	if x.request != nil {
		ctx = withHeaderContext(ctx, x.request.Header)
	}
	if meta.Traceparent != "" {
		transport := trace.SpanContextFromContext(ctx)
		carrier := propagation.MapCarrier{"traceparent": meta.Traceparent, "tracestate": meta.Tracestate}
		ctx = propagation.TraceContext{}.Extract(ctx, carrier)
		if transport.IsValid() && !transport.Equal(trace.SpanContextFromContext(ctx)) {
			options = append(slices.Clip(options), trace.WithLinks(trace.Link{SpanContext: transport}))
		}
	}
	if meta.Baggage != "" {
		ctx = addBaggage(ctx, meta.Baggage)
	}
	ctx, span := t.tracer.Start(ctx, spanName(x.message, target), options...)
	return ctx, operation{t, x, target, span, start}
}

// withHeaderContext does the work of HTTP instrumentation, where the host has none.
func withHeaderContext(ctx context.Context, h http.Header) context.Context {
	if h["Traceparent"] != nil && !trace.SpanContextFromContext(ctx).IsValid() {
		ctx = propagation.TraceContext{}.Extract(ctx, propagation.HeaderCarrier(h))
	}
	if h["Baggage"] != nil && baggage.FromContext(ctx).Len() == 0 {
		ctx = propagation.Baggage{}.Extract(ctx, propagation.HeaderCarrier(h))
	}
	return ctx
}

// addBaggage adds a client's members to those in ctx, which it cannot replace:
// the host may have set them.
func addBaggage(ctx context.Context, encoded string) context.Context {
	bag, _ := baggage.Parse(encoded) // what is malformed is left out
	for _, member := range baggage.FromContext(ctx).Members() {
		bag, _ = bag.SetMember(member) // a member of a baggage is valid
	}
	return baggage.ContextWithBaggage(ctx, bag)
}

// methods are those that are recorded by name. A client can make up any number of others.
var methods = []string{
	"tools/call", "tools/list", "initialize", "ping", "server/discover", "prompts/list", "prompts/get",
	"resources/list", "resources/read", "resources/templates/list", "resources/subscribe", "resources/unsubscribe",
	"skills/list", "skills/get", "subscriptions/listen", "completion/complete", "logging/setLevel",
	"notifications/initialized", "notifications/cancelled", "notifications/progress",
	"notifications/roots/list_changed",
}

func methodName(m *wire.Message) string {
	if i := slices.Index(methods, m.Method); i >= 0 {
		return methods[i]
	}
	return "_OTHER"
}

func spanName(m *wire.Message, target string) string {
	if target == "" {
		return methodName(m)
	}
	return methodName(m) + " " + target
}

// ending is how an operation ended.
type ending struct {
	code    int64   // of a JSON-RPC error, or 0
	outcome Outcome // of a call
	status  int     // of the API's reply, or 0
}

// retarget names the tool that a dispatcher turned out to carry.
func (op *operation) retarget(target string) {
	if target != op.target {
		op.target = target
		op.span.SetName(spanName(op.message, target))
	}
}

// end returns how long the operation took.
func (op *operation) end(ctx context.Context, how ending) time.Duration {
	defer op.span.End()
	took := time.Since(op.start)
	if !op.span.IsRecording() && !op.duration.Enabled(ctx) {
		return took
	}
	s := series{
		ending: how, method: methodName(op.message), target: op.target, version: op.message.Version,
		kind: op.identity.Kind,
	}
	if op.request != nil {
		s.httpMajor, s.httpMinor = op.request.ProtoMajor, min(op.request.ProtoMinor, 1)
	}
	m := op.measure(s)
	op.duration.Record(ctx, took.Seconds(), m.options...)
	if !op.span.IsRecording() {
		return took
	}
	op.span.SetAttributes(m.attributes...)
	// These can take any number of values, so they are not attributes of the metric.
	if id := op.message.ID; id != nil {
		op.span.SetAttributes(attribute.String("jsonrpc.request.id", strings.Trim(string(id), `"`)))
	}
	if op.message.Method == "resources/read" && how.code == 0 {
		op.span.SetAttributes(attribute.String("mcp.resource.uri", op.message.URI))
	}
	if op.identity.Client != "" {
		op.span.SetAttributes(attribute.String("portico.client.id", op.identity.Client))
	}
	if errorType := how.errorType(); errorType != "" {
		op.span.SetStatus(codes.Error, cmp.Or(string(how.outcome), errorType))
	}
	return took
}

// errorType is empty for a success, and for a code that blames the client's request.
func (how ending) errorType() string {
	switch how.code {
	case wire.CodeInvalidRequest, wire.CodeMethodNotFound, wire.CodeInvalidParams, wire.CodeResourceNotFound:
		return ""
	case 0:
		if how.outcome == "" || how.outcome == OK {
			return ""
		}
		return "tool_error"
	}
	return strconv.FormatInt(how.code, 10)
}
