package routers

import (
	"flag"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/portico/portico/mcpapi"
	"github.com/portico/portico/toolcatalog"
)

// The property test is seeded; -rapid.seed chooses another run.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	m.Run()
}

// A host is a running API with its MCP endpoint, and the official client.
type host struct {
	*httptest.Server
	session *mcp.ClientSession
	fileArg string // a bare star has no name of its own
	last    atomic.Pointer[seen]
}

func start(t *testing.T, build router) *host {
	h, cat := &host{Server: httptest.NewUnstartedServer(nil)}, toolcatalog.New()
	api, mount := build(t, cat, func(w http.ResponseWriter, r *http.Request, route, value string) {
		h.last.Store(new(observe(r, route, value)))
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, `{"ok":true}`)
	})
	srv, err := mcpapi.New(mcpapi.Config{
		Name: "routers", PublicURL: "http://" + h.Listener.Addr().String(), Catalog: cat, API: api, NoAuth: true,
		Limits: mcpapi.Limits{Burst: 1_000_000}, // shrinking a failed property takes many calls
	})
	if err != nil {
		t.Fatal(err)
	}
	if h.Config.Handler = srv.Wrap(api); mount != nil {
		mount(srv)
		h.Config.Handler = api
	}
	h.Start()
	t.Cleanup(h.Close)

	client := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, nil)
	if h.session, err = client.Connect(t.Context(), &mcp.StreamableClientTransport{Endpoint: h.URL + "/mcp"}, nil); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = h.session.Close() })
	for tool, err := range h.session.Tools(t.Context(), nil) {
		if err != nil {
			t.Fatal(err)
		}
		if tool.Name == "file" {
			h.fileArg = tool.InputSchema.(map[string]any)["required"].([]any)[0].(string)
		}
	}
	return h
}

func eachHost(t *testing.T, test func(t *testing.T, h *host)) {
	for name, build := range routers {
		t.Run(name, func(t *testing.T) { test(t, start(t, build)) })
	}
}

// call returns what a handler saw, if one ran, and the text of a tool error.
func (h *host) call(t *testing.T, tool string, args any) (got *seen, refusal string) {
	t.Helper()
	result, err := h.session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: args})
	if err != nil {
		t.Fatal(err)
	}
	if result.IsError {
		refusal = result.Content[0].(*mcp.TextContent).Text
	}
	return h.last.Swap(nil), refusal
}

// direct returns what a handler saw of a request sent over the network.
func (h *host) direct(t *testing.T, method, target string, header http.Header, body io.Reader) *seen {
	t.Helper()
	r, err := http.NewRequestWithContext(t.Context(), method, h.URL+target, body)
	if err != nil {
		t.Fatal(err)
	}
	r.Header = header
	response, err := h.Client().Do(r)
	if err != nil {
		t.Fatal(err)
	}
	_, _ = io.Copy(io.Discard, response.Body)
	_ = response.Body.Close()
	return h.last.Swap(nil)
}
