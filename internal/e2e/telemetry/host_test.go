package telemetry

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"go.opentelemetry.io/otel/baggage"

	"go.opentelemetry.io/otel/attribute"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	"go.opentelemetry.io/otel/trace"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/internal/plainclient"
	"github.com/portico/portico/mcpapi"
	"github.com/portico/portico/toolcatalog"
)

// Every credential and argument that must not be recorded starts with this.
const private = "hush-"

type host struct {
	plainclient.Client
	site    *httptest.Server
	spans   *tracetest.InMemoryExporter
	metrics *sdkmetric.ManualReader
	log     bytes.Buffer // read it once the site is closed
	audit   chan mcpapi.Call
}

// newHost serves get_note, which does what its id says, and a tool that nobody may use.
func newHost(t *testing.T, adjust ...func(*mcpapi.Config)) *host {
	h := &host{spans: tracetest.NewInMemoryExporter(), metrics: sdkmetric.NewManualReader(), audit: make(chan mcpapi.Call, 100)}
	tracers := sdktrace.NewTracerProvider(sdktrace.WithSyncer(h.spans))
	getNote := func(w http.ResponseWriter, r *http.Request) {
		switch id := strings.TrimPrefix(r.PathValue("id"), private); id {
		case "missing":
			http.Error(w, "no note "+r.PathValue("id"), http.StatusNotFound)
		case "broken":
			http.Error(w, "the disk is full", http.StatusInternalServerError)
		case "panic":
			panic("a bug")
		case "traced":
			_, span := tracers.Tracer("host").Start(r.Context(), "query")
			span.End()
			fmt.Fprint(w, r.Header.Get("Traceparent"))
		case "headers":
			fmt.Fprintf(w, "state %q, baggage %q, tenant %q", r.Header.Get("Tracestate"),
				slices.Sorted(strings.SplitSeq(r.Header.Get("Baggage"), ",")), baggage.FromContext(r.Context()).Member("tenant").Value())
		default:
			fmt.Fprint(w, "the note "+r.PathValue("id"))
		}
	}
	type noteInput struct {
		ID   string `path:"id"`
		Page int    `query:"page"`
	}
	cat, mux := toolcatalog.New(), http.NewServeMux()
	notes := cat.Toolset("notes")
	mux.HandleFunc(notes.HandleFunc("GET /notes/{id}", getNote, toolcatalog.Tool{Name: "get_note", Description: "Returns a note.", Input: noteInput{}, Output: ""}))
	mux.HandleFunc(notes.HandleFunc("DELETE /notes/{id}", getNote, toolcatalog.Tool{
		Name: "delete_note", Description: "Deletes a note.", Input: noteInput{}, Permissions: []string{"notes:delete"},
	}))

	config := mcpapi.Config{
		Name: "notes", PublicURL: "https://notes.example.com", Catalog: cat, API: mux,
		Auth: []caller.Authenticator{caller.Bearer(func(_ context.Context, token string) (caller.Identity, error) {
			switch name := strings.TrimPrefix(token, private); name {
			case "key":
				return caller.Identity{Kind: caller.APIKey, User: "owner", Key: "key-1", CanWrite: true}, nil
			case "editor", "terminal":
				return caller.Identity{Kind: caller.OAuth, User: "owner", Client: name, CanWrite: true}, nil
			}
			return caller.Identity{}, caller.Refuse("the token is not known")
		})},
		TracerProvider: tracers,
		MeterProvider:  sdkmetric.NewMeterProvider(sdkmetric.WithReader(h.metrics)),
		Logger:         slog.New(slog.NewTextHandler(&h.log, &slog.HandlerOptions{Level: slog.LevelDebug})),
		Audit:          func(_ context.Context, call mcpapi.Call) { h.audit <- call },
	}
	for _, change := range adjust {
		change(&config)
	}
	server, err := mcpapi.New(config)
	if err != nil {
		t.Fatal(err)
	}
	h.site = httptest.NewServer(server)
	t.Cleanup(h.site.Close)
	h.Client = plainclient.Client{HTTP: h.site.Client(), Origin: h.site.URL, Token: private + "editor"}
	return h
}

func note(id string) map[string]any { return map[string]any{"id": private + id} }

func (h *host) call(t *testing.T, tool string, args any) plainclient.Reply {
	t.Helper()
	reply, err := h.Call(t.Context(), tool, args)
	if err != nil {
		t.Fatal(err)
	}
	return reply
}

// span returns the one server span.
func (h *host) span(t *testing.T) tracetest.SpanStub {
	t.Helper()
	var found tracetest.SpanStubs
	for _, span := range h.spans.GetSpans() {
		if span.SpanKind == trace.SpanKindServer {
			found = append(found, span)
		}
	}
	if len(found) != 1 {
		t.Fatalf("%d server spans, want 1", len(found))
	}
	return found[0]
}

func (h *host) durations(t *testing.T) []metricdata.HistogramDataPoint[float64] {
	t.Helper()
	var all metricdata.ResourceMetrics
	if err := h.metrics.Collect(t.Context(), &all); err != nil {
		t.Fatal(err)
	}
	if len(all.ScopeMetrics) != 1 || len(all.ScopeMetrics[0].Metrics) != 1 {
		t.Fatalf("want one metric, got %+v", all.ScopeMetrics)
	}
	metric := all.ScopeMetrics[0].Metrics[0]
	if metric.Name != "mcp.server.operation.duration" || metric.Unit != "s" {
		t.Fatalf("the metric is %s, in %q", metric.Name, metric.Unit)
	}
	return metric.Data.(metricdata.Histogram[float64]).DataPoints
}

func byName(attributes []attribute.KeyValue) map[string]any {
	values := map[string]any{}
	for _, a := range attributes {
		values[string(a.Key)] = a.Value.AsInterface()
	}
	return values
}
