package telemetry

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.opentelemetry.io/otel/codes"

	"github.com/portico/portico/internal/plainclient"
	"github.com/portico/portico/mcpapi"
)

var calls = []struct {
	name, tool string
	args       map[string]any
	outcome    mcpapi.Outcome
	status     int64
}{
	{"success", "get_note", note("7"), mcpapi.OK, 200},
	{"refusal", "get_note", note("missing"), mcpapi.Refused, 404},
	{"fault", "get_note", note("broken"), mcpapi.Failed, 500},
	{"panic", "get_note", note("panic"), mcpapi.Failed, 0},
	{"bad argument", "get_note", map[string]any{"id": "7", "page": private + "two"}, mcpapi.Invalid, 0},
	{"no permission", "delete_note", note("7"), mcpapi.Denied, 0},
}

// In search mode the record is the same: that of the inner tool, not of its dispatcher.
func TestSpanAndHistogram(t *testing.T) {
	dispatchers := map[string]string{"get_note": "call_read_tool", "delete_note": "call_destructive_tool"}
	for _, search := range []bool{false, true} {
		for _, c := range calls {
			t.Run(fmt.Sprintf("search=%t/%s", search, c.name), func(t *testing.T) {
				h := newHost(t, func(config *mcpapi.Config) { config.Search = search })
				h.Version = plainclient.Newest
				if search {
					h.call(t, dispatchers[c.tool], map[string]any{"name": c.tool, "arguments": c.args})
				} else {
					h.call(t, c.tool, c.args)
				}
				want, code := map[string]any{
					"mcp.method.name": "tools/call", "gen_ai.tool.name": c.tool, "portico.credential.kind": "oauth", "portico.outcome": string(c.outcome),
					"gen_ai.operation.name": "execute_tool", "mcp.protocol.version": plainclient.Newest,
					"network.transport": "tcp", "network.protocol.name": "http", "network.protocol.version": "1.1",
				}, codes.Unset
				if c.status != 0 {
					want["http.response.status_code"] = c.status
				}
				if c.outcome != mcpapi.OK {
					want["error.type"], code = "tool_error", codes.Error
				}

				span, points, audited := h.span(t), h.durations(t), <-h.audit
				if len(points) != 1 || points[0].Count != 1 || points[0].Sum != audited.Duration.Seconds() {
					t.Fatalf("want one measure of %v, got %+v", audited.Duration, points)
				}
				if diff := cmp.Diff(want, byName(points[0].Attributes.ToSlice())); diff != "" {
					t.Errorf("the histogram's attributes (-want +got):\n%s", diff)
				}
				want["portico.client.id"] = "editor"
				want["jsonrpc.request.id"] = byName(span.Attributes)["jsonrpc.request.id"] // random; TestEveryMethodIsRecorded checks it
				if diff := cmp.Diff(want, byName(span.Attributes)); diff != "" {
					t.Errorf("the span's attributes (-want +got):\n%s", diff)
				}
				if span.Name != "tools/call "+c.tool || span.Status.Code != code || audited.Tool != c.tool {
					t.Errorf("the span is %q with status %v, and the audit names %s", span.Name, span.Status.Code, audited.Tool)
				}
			})
		}
	}
}

func TestParent(t *testing.T) {
	const inMeta, inHeader = "00-11111111111111111111111111111111-1111111111111111-01", "00-22222222222222222222222222222222-2222222222222222-01"
	for _, version := range []string{plainclient.Older, plainclient.Newest} {
		for _, c := range []struct {
			name         string
			meta         any
			header, want string
		}{
			{"_meta", inMeta, "", inMeta},
			{"_meta before the header", inMeta, inHeader, inMeta},
			{"the header", nil, inHeader, inHeader},
			{"the header after a malformed _meta", "nonsense", inHeader, inHeader},
			{"none", 7, "", ""},
		} {
			t.Run(version+"/"+c.name, func(t *testing.T) {
				h := newHost(t)
				h.Version, h.Meta = version, map[string]any{"traceparent": c.meta, "tracestate": "vendor=1"}
				if c.header != "" {
					h.Header = http.Header{"Traceparent": {c.header}}
				}
				sawHeader := h.call(t, "get_note", note("traced")).Text()
				span, parent := h.span(t), ""
				if span.Parent.IsValid() {
					parent = fmt.Sprintf("00-%s-%s-01", span.SpanContext.TraceID(), span.Parent.SpanID())
				}
				if parent != c.want || (span.SpanContext.TraceState().Get("vendor") == "1") != (c.want == inMeta) {
					t.Errorf("the parent is %q with state %q, want %q", parent, span.SpanContext.TraceState(), c.want)
				}
				if linked := len(span.Links) == 1 && strings.Contains(inHeader, span.Links[0].SpanContext.SpanID().String()); linked != (c.want == inMeta && c.header != "") {
					t.Errorf("the links are %v", span.Links)
				}
				// The handler continues the trace from its context, or from its header.
				if query := h.spans.GetSpans()[0]; query.Parent.SpanID() != span.SpanContext.SpanID() {
					t.Errorf("the handler's span %q is not a child of the call's", query.Name)
				}
				if want := fmt.Sprintf("00-%s-%s-01", span.SpanContext.TraceID(), span.SpanContext.SpanID()); sawHeader != want {
					t.Errorf("the handler saw traceparent %q, want %q", sawHeader, want)
				}
			})
		}
	}
}

func TestTheInnerRequestGetsBaggageAndItsOwnParentsState(t *testing.T) {
	h := newHost(t)
	h.Meta = map[string]any{"traceparent": "00-11111111111111111111111111111111-1111111111111111-01", "baggage": "tenant=a,plan=free"}
	h.Header = http.Header{
		"Traceparent": {"00-22222222222222222222222222222222-2222222222222222-01"}, "Tracestate": {"outer=1"}, "Baggage": {"plan=paid"},
	}
	const want = `state "", baggage ["plan=paid" "tenant=a"], tenant "a"`
	if got := h.call(t, "get_note", note("headers")).Text(); got != want {
		t.Errorf("the handler saw %s, want %s", got, want)
	}
}

func TestEveryMethodIsRecorded(t *testing.T) {
	for method, want := range map[string]struct {
		name string
		code any
	}{
		"tools/list": {"tools/list", nil}, "prompts/list": {"prompts/list", nil}, "made/up": {"_OTHER", "-32601"},
	} {
		h := newHost(t)
		body := strings.NewReader(`{"jsonrpc":"2.0","id":"a","method":"` + method + `"}`)
		r := httptest.NewRequest(http.MethodPost, "/mcp", body)
		r.Header = http.Header{"Content-Type": {"application/json"}, "Authorization": {"Bearer " + h.Token}}
		h.site.Config.Handler.ServeHTTP(httptest.NewRecorder(), r)
		span := h.span(t)
		got := byName(span.Attributes)
		if span.Name != want.name || got["rpc.response.status_code"] != want.code || got["jsonrpc.request.id"] != "a" ||
			got["error.type"] != nil || got["gen_ai.operation.name"] != nil || len(h.durations(t)) != 1 {
			t.Errorf("%s: the span is %q with %v", method, span.Name, got)
		}
	}
}

func TestCallersCannotAddSeries(t *testing.T) {
	h := newHost(t, func(config *mcpapi.Config) { config.Search = true })
	for _, token := range []string{"editor", "terminal", "key"} {
		h.Token = private + token
		h.call(t, "get_note", note(token))
		h.call(t, "call_read_tool", map[string]any{"name": "invented_by_" + token})
		if reply, err := h.Call(t.Context(), "invented_by_"+token, nil); err == nil && reply.OK() {
			t.Errorf("an unknown tool: %v", reply)
		}
	}
	got := map[string]uint64{}
	for _, point := range h.durations(t) {
		a := byName(point.Attributes.ToSlice())
		got[fmt.Sprint(a["gen_ai.tool.name"], " by ", a["portico.credential.kind"])] = point.Count
	}
	want := map[string]uint64{
		"get_note by oauth": 2, "get_note by api_key": 1, "call_read_tool by oauth": 2, "call_read_tool by api_key": 1,
		"<nil> by oauth": 2, "<nil> by api_key": 1,
	}
	if !maps.Equal(got, want) {
		t.Errorf("the series are %v, want %v", got, want)
	}
}

func TestNoCredentialOrArgumentIsRecorded(t *testing.T) {
	h := newHost(t, func(config *mcpapi.Config) { config.Search = true })
	for _, token := range []string{"editor", "key", "unknown"} {
		h.Token = private + token
		for _, c := range calls {
			h.call(t, c.tool, c.args)
			h.call(t, "call_read_tool", map[string]any{"name": c.tool, "arguments": c.args})
		}
		h.call(t, "call_read_tool", map[string]any{"name": private + "tool"})
		h.call(t, "search_tools", map[string]any{"query": private + "words"})
	}
	h.site.Close()
	close(h.audit)
	var audit []mcpapi.Call
	for call := range h.audit {
		audit = append(audit, call)
	}
	for name, records := range map[string]any{"spans": h.spans.GetSpans(), "metrics": h.durations(t), "log": h.log.String(), "audit": audit} {
		text, err := json.Marshal(records)
		if err != nil || !strings.Contains(string(text), "get_note") {
			t.Fatalf("the %s cannot be read: %v: %.300s", name, err, text)
		}
		if i := strings.Index(string(text), private); i >= 0 {
			t.Errorf("found in the %s: %.200s", name, text[max(0, i-100):])
		}
	}
}
