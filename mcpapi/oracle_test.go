package mcpapi_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/portico/portico/mcpapi"
	"github.com/portico/portico/toolcatalog"
)

// Portico answers tools/call and tools/list itself. These tests send the same
// request to it and to a plain server of the official SDK with the same tools.
// The answers must agree, but for the table in oracle_differences_test.go.

const newest = "2026-07-28"

var servedVersions = []string{newest, "2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"}

func TestTheSDKHasNoProtocolVersionThatWasNotReviewed(t *testing.T) {
	if diff := cmp.Diff(servedVersions, mcp.SupportedProtocolVersions()); diff != "" {
		t.Errorf("read what the version changes in calls and lists, teach internal/wire, then add it:\n%s", diff)
	}
}

func TestCallsAndListsAgreeWithTheSDK(t *testing.T) {
	o, results := newOracle(t), 0
	for _, p := range probes() {
		got, diff := o.compare(p)
		if diff != "" {
			t.Errorf("%s\n%s", p, diff)
		}
		if got.Result != nil {
			results++
		}
	}
	equal(t, results > 500, true)
	for _, d := range differences {
		if !o.needed[d.name] {
			t.Errorf("no request shows the difference %q: add one, or delete it", d.name)
		}
	}
}

func FuzzCallsAndListsAgreeWithTheSDK(f *testing.F) {
	for _, version := range []string{"2024-11-05", newest} {
		for _, p := range bodyProbes(version) {
			f.Add(p.headers, p.body)
		}
	}
	o := newOracle(f)
	f.Fuzz(func(t *testing.T, headers, body string) {
		p := probe{headers, body}
		if sdkOnly(p.text("method")) || p.isResponse() {
			t.Skip("it is no request that Portico answers itself")
		}
		if _, diff := o.compare(p); diff != "" {
			t.Errorf("%s\n%s", p, diff)
		}
	})
}

// sdkOnly reports whether method may be one of the protocol's other methods.
func sdkOnly(method string) bool {
	area, _, _ := strings.Cut(method, "/")
	return slices.Contains([]string{
		"initialize", "ping", "notifications", "prompts", "resources", "logging", "completion", "server",
		"subscriptions",
	}, area)
}

// A probe is one POST. Its headers are lines of "Name: value".
type probe struct{ headers, body string }

func (p probe) String() string { return fmt.Sprintf("%q %.400q", p.headers, p.body) }

// header has the usual Accept and Content-Type, unless the probe gives its own.
func (p probe) header() http.Header {
	header := http.Header{}
	for line := range strings.SplitSeq(p.headers, "\n") {
		name, value, _ := strings.Cut(line, ":")
		if name == "Accept" || name == "Content-Type" || name == "Last-Event-ID" || strings.HasPrefix(name, "Mcp-") {
			header.Add(name, strings.Trim(value, " \t"))
		}
	}
	usual := map[string]string{"Accept": "application/json, text/event-stream", "Content-Type": "application/json"}
	for name, value := range usual {
		if header[name] == nil {
			header.Set(name, value)
		}
	}
	return header
}

func (p probe) version() string { return p.header().Get("Mcp-Protocol-Version") }

// member returns the JSON at a path in the body, or nil.
func (p probe) member(path ...string) json.RawMessage {
	value := json.RawMessage(p.body)
	for _, name := range path {
		var object map[string]json.RawMessage
		_ = json.Unmarshal(value, &object) // anything else has no members
		value = object[name]
	}
	return value
}

// with returns p with other JSON at a path that it has.
func (p probe) with(value string, path ...string) probe {
	if len(path) == 0 {
		return probe{p.headers, value}
	}
	var object map[string]json.RawMessage
	_ = json.Unmarshal([]byte(p.body), &object) // it is one, since the path exists
	object[path[0]] = json.RawMessage(probe{body: string(object[path[0]])}.with(value, path[1:]...).body)
	body, _ := json.Marshal(object) // every part is valid
	return probe{p.headers, string(body)}
}

// is reports whether the JSON at a path starts with one of these bytes.
func (p probe) is(starts string, path ...string) bool {
	value := bytes.TrimSpace(p.member(path...))
	return len(value) > 0 && strings.IndexByte(starts, value[0]) >= 0
}

func (p probe) text(path ...string) (text string) {
	_ = json.Unmarshal(p.member(path...), &text) // anything else is no text
	return text
}

// A verdict is all that a client can act on. The words of an error are left out.
type verdict struct {
	Status int
	Plain  bool   // the body is text, not JSON-RPC
	ID     string // as JSON, or empty for null or none
	Code   int
	Data   any
	Result map[string]any
}

func ask(server http.Handler, p probe) verdict {
	r, w := httptest.NewRequest(http.MethodPost, publicURL+"/mcp", strings.NewReader(p.body)), httptest.NewRecorder()
	r.Header = p.header()
	server.ServeHTTP(w, r)
	var message struct {
		JSONRPC string
		ID      json.RawMessage
		Result  map[string]any
		Error   struct {
			Code int
			Data any
		}
	}
	if w.Header().Get("Content-Type") != "application/json" || !utf8.Valid(w.Body.Bytes()) ||
		unmarshalExactly(w.Body.Bytes(), &message) != nil || message.JSONRPC != "2.0" {
		return verdict{Status: w.Code, Plain: w.Body.Len() > 0}
	}
	if string(message.ID) == "null" {
		message.ID = nil
	}
	// A text block that holds JSON may spell it in any way.
	content, _ := message.Result["content"].([]any)
	for _, block := range content {
		block := block.(map[string]any)
		if text, _ := block["text"].(string); json.Valid([]byte(text)) {
			var value any
			_ = unmarshalExactly([]byte(text), &value) // it is valid
			block["text"] = value
		}
	}
	return verdict{w.Code, false, string(message.ID), message.Error.Code, message.Error.Data, message.Result}
}

// unmarshalExactly keeps every digit of a number.
func unmarshalExactly(data []byte, into any) error {
	if !json.Valid(data) {
		return fmt.Errorf("not JSON: %.200s", data)
	}
	decoder := json.NewDecoder(strings.NewReader(string(data)))
	decoder.UseNumber()
	return decoder.Decode(into)
}

type oracle struct {
	portico, sdk http.Handler
	ran          atomic.Int64    // how many requests Portico has made of the API
	needed       map[string]bool // the differences that have changed a verdict
}

// compare returns Portico's verdict, and how it departs from the one expected.
func (o *oracle) compare(p probe) (got verdict, diff string) {
	before := o.ran.Load()
	got, want := ask(o.portico, p), o.expect(p)
	if runs := o.ran.Load() - before; runs > 1 || runs == 1 && got.Result["content"] == nil {
		return got, fmt.Sprintf("the tool ran %d times, and the answer is %+v", runs, got)
	}
	if want.Result["structuredContent"] == unjudged && got.Result["content"] != nil {
		for _, name := range []string{"content", "structuredContent", "isError"} {
			delete(want.Result, name)
			delete(got.Result, name)
		}
	}
	return got, cmp.Diff(want, got)
}

// expect is the SDK's verdict with the deliberate differences.
func (o *oracle) expect(p probe) verdict {
	asked, want := p, ask(o.sdk, p)
	for _, d := range differences {
		if d.request == nil {
			continue
		}
		if changed := d.request(asked); changed != asked {
			before := want
			asked, want = changed, ask(o.sdk, changed)
			o.needed[d.name] = o.needed[d.name] || before.Status != want.Status || before.Code != want.Code
		}
	}
	for _, d := range differences {
		if d.answer != nil && asked.readable() {
			before := fmt.Sprint(want)
			d.answer(p, &want)
			o.needed[d.name] = o.needed[d.name] || fmt.Sprint(want) != before
		}
	}
	return want
}

const awkward = `{"n":9007199254740993,"f":1.10,"s":"<\"é\\😀\u2028\n>"}`

func textResult(text string) *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}
}

func jsonResult(object string) *mcp.CallToolResult {
	result := textResult(object)
	result.StructuredContent = json.RawMessage(object)
	return result
}

// fixedTools take no arguments. Each has the API's reply, and the result that it should become.
var fixedTools = []struct {
	name             string
	status           int
	mediaType, reply string
	result           *mcp.CallToolResult
}{
	{"object", 200, "application/json", awkward, jsonResult(awkward)},
	{"array", 200, "application/json", "[" + awkward + ",null]", jsonResult(`{"result":[` + awkward + ",null]}")},
	{"text", 200, "text/csv", "a,\"b\"\t<\x01>\u2028\r\n", textResult("a,\"b\"\t<\x01>\u2028\r\n")},
	{"image", 200, "image/png", "\x89PNG\r\n\x1a\n\xff\x00", &mcp.CallToolResult{Content: []mcp.Content{
		&mcp.ImageContent{MIMEType: "image/png", Data: []byte("\x89PNG\r\n\x1a\n\xff\x00")},
	}}},
	{"audio", 200, "audio/wav", "\xfe\x01\x02\x03", &mcp.CallToolResult{Content: []mcp.Content{
		&mcp.AudioContent{MIMEType: "audio/wav", Data: []byte("\xfe\x01\x02\x03")},
	}}},
	{"file", 200, "application/pdf", "%PDF-\x00\xfd", &mcp.CallToolResult{Content: []mcp.Content{&mcp.EmbeddedResource{
		Resource: &mcp.ResourceContents{URI: resultURI + "file", MIMEType: "application/pdf",
			Blob: []byte("%PDF-\x00\xfd")},
	}}}},
}

const resultURI = "result://"

// unjudged is the SDK's result for arguments that Portico would refuse or repair.
// Only the rest of such an answer is compared.
const unjudged = "the arguments are Portico's to judge"

type echoed struct {
	Text string `json:"text"`
}

func newOracle(t testing.TB) *oracle {
	o, catalog, mux := &oracle{needed: map[string]bool{}}, toolcatalog.New(), http.NewServeMux()
	tools, results := catalog.Toolset("oracle"), map[string]func(arguments map[string]any) *mcp.CallToolResult{}
	for _, tool := range fixedTools {
		mux.HandleFunc(tools.HandleFunc("GET /"+tool.name, func(w http.ResponseWriter, _ *http.Request) {
			o.ran.Add(1)
			w.Header().Set("Content-Type", tool.mediaType)
			w.WriteHeader(tool.status)
			_, _ = io.WriteString(w, tool.reply)
		}, toolcatalog.Tool{Name: tool.name, Description: "Returns <the same> & no more."}))
		results[tool.name] = func(arguments map[string]any) *mcp.CallToolResult {
			if len(arguments) > 0 {
				return nil
			}
			return new(*tool.result)
		}
	}
	toolcatalog.AddFunc(tools, func(_ context.Context, in echoed) (echoed, error) {
		o.ran.Add(1)
		if in.Text == "fail" {
			return in, toolcatalog.Errorf("It failed.")
		}
		return in, nil
	}, toolcatalog.Tool{Name: "echo", Title: "Écho", Description: "Returns its text."})
	results["echo"] = echoResult

	portico, err := mcpapi.New(mcpapi.Config{
		Name: "oracle", Version: "1", PublicURL: publicURL, Catalog: catalog, API: mux, NoAuth: true,
		Limits: mcpapi.Limits{CallsPerSecond: 1e9}, Logger: slog.New(slog.DiscardHandler),
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = portico.Close() })

	sdk := mcp.NewServer(&mcp.Implementation{Name: "oracle", Version: "1"}, nil)
	for _, info := range portico.Snapshot().Tools {
		sdk.AddTool(sdkTool(info), func(_ context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			var arguments map[string]any
			if raw := r.Params.Arguments; raw == nil || json.Unmarshal(raw, &arguments) == nil && !repeats(raw) {
				if result := results[info.Name](arguments); result != nil {
					return result, nil
				}
			}
			return &mcp.CallToolResult{StructuredContent: unjudged}, nil
		})
	}
	options := &mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true}
	o.portico, o.sdk = portico, mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return sdk }, options)
	return o
}

func echoResult(arguments map[string]any) *mcp.CallToolResult {
	text, isText := arguments["text"].(string)
	if !isText || len(arguments) > 1 || strings.ContainsRune(text, utf8.RuneError) {
		return nil
	}
	if text == "fail" {
		result := textResult("It failed.")
		result.IsError = true
		return result
	}
	encoded, _ := json.Marshal(echoed{text}) // only a string
	return jsonResult(string(encoded))
}

func sdkTool(info toolcatalog.ToolInfo) *mcp.Tool {
	tool := &mcp.Tool{
		Name: info.Name, Title: info.Title, Description: info.Description, InputSchema: info.InputSchema,
		Annotations: &mcp.ToolAnnotations{
			ReadOnlyHint: info.ReadOnly, DestructiveHint: &info.Destructive, IdempotentHint: info.Idempotent,
			OpenWorldHint: &info.OpenWorld,
		},
	}
	if info.OutputSchema != nil {
		tool.OutputSchema = info.OutputSchema
	}
	return tool
}
