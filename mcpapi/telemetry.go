package mcpapi

import (
	"context"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"github.com/portico/portico/caller"
)

// telemetry follows OpenTelemetry's semantic conventions for MCP.
type telemetry struct {
	tracer   trace.Tracer
	duration metric.Float64Histogram
}

func newTelemetry(tracers trace.TracerProvider, meters metric.MeterProvider) (*telemetry, error) {
	const scope = "github.com/portico/portico/mcpapi"
	duration, err := meters.Meter(scope).Float64Histogram("mcp.server.operation.duration",
		metric.WithUnit("s"),
		metric.WithDescription("How long a tool call took."),
		metric.WithExplicitBucketBoundaries(0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 30, 60, 120, 300))
	return &telemetry{tracers.Tracer(scope), duration}, err
}

var serverSpan = []trace.SpanStartOption{trace.WithSpanKind(trace.SpanKindServer)}

// start opens the call's span. Its parent is the one in _meta, else the HTTP
// request's span, else the one in that request's headers.
func (t *telemetry) start(ctx context.Context, conn *connection, e *entry, meta mcp.Meta) (context.Context, trace.Span) {
	if parent, ok := meta["traceparent"].(string); ok {
		state, _ := meta["tracestate"].(string)
		ctx = propagation.TraceContext{}.Extract(ctx, propagation.MapCarrier{"traceparent": parent, "tracestate": state})
	}
	if x := conn.http; x != nil && x.request.Header["Traceparent"] != nil && !trace.SpanContextFromContext(ctx).IsValid() {
		ctx = propagation.TraceContext{}.Extract(ctx, propagation.HeaderCarrier(x.request.Header))
	}
	return t.tracer.Start(ctx, e.spanName, serverSpan...)
}

func (t *telemetry) end(ctx context.Context, span trace.Span, e *entry, call Call) {
	defer span.End()
	if !span.IsRecording() && !t.duration.Enabled(ctx) {
		return
	}
	m := e.measures.get(call)
	t.duration.Record(ctx, call.Duration.Seconds(), m.options...)
	if !span.IsRecording() {
		return
	}
	span.SetAttributes(m.attributes...)
	// Anyone can be a client, so as a metric's dimension it would have no bound.
	if call.Caller.Client != "" {
		span.SetAttributes(attribute.String("portico.client.id", call.Caller.Client))
	}
	if call.Outcome != OK {
		span.SetStatus(codes.Error, string(call.Outcome))
	}
}

// measureCache holds one tool's attribute sets, which are costly to sort.
type measureCache struct{ sets sync.Map }

type measure struct {
	attributes []attribute.KeyValue
	options    []metric.RecordOption
}

func (c *measureCache) get(call Call) *measure {
	key := struct {
		kind    caller.Kind
		outcome Outcome
		status  int
	}{call.Caller.Kind, call.Outcome, call.Status}
	if m, ok := c.sets.Load(key); ok {
		return m.(*measure)
	}
	attributes := []attribute.KeyValue{
		attribute.String("mcp.method.name", "tools/call"),
		attribute.String("gen_ai.tool.name", call.Tool),
		attribute.String("portico.credential.kind", string(key.kind)),
		attribute.String("portico.outcome", string(key.outcome)),
	}
	if key.status != 0 {
		attributes = append(attributes, attribute.Int("http.response.status_code", key.status))
	}
	if key.outcome != OK {
		attributes = append(attributes, attribute.String("error.type", "tool_error"))
	}
	m := &measure{attributes, []metric.RecordOption{metric.WithAttributes(attributes...)}}
	c.sets.Store(key, m)
	return m
}
