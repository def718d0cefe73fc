package mcpapi_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/mcpapi"
	"github.com/portico/portico/toolcatalog"
)

const publicURL = "https://notes.example.com"

// identities is who each bearer token stands for.
var identities = map[string]caller.Identity{
	"admin":    {User: "admin", Permissions: []string{caller.All}, CanWrite: true},
	"editor":   {User: "editor", Permissions: []string{"notes:read", "notes:write"}, CanWrite: true},
	"viewer":   {User: "viewer", Permissions: []string{"notes:read"}, CanWrite: true},
	"readonly": {Kind: caller.APIKey, Key: "k1", Permissions: []string{caller.All}},
	"narrow":   {Kind: caller.APIKey, Key: "k2", User: "admin", Permissions: []string{"notes:read"}, CanWrite: true, Narrowed: true},
	"stepup": {
		Kind: caller.OAuth, User: "editor", Client: "https://client.example/id",
		Permissions: []string{"notes:read", "notes:write"}, StepUp: []string{"mcp:read", "mcp:write"},
	},
}

var tokens = caller.Bearer(func(_ context.Context, token string) (caller.Identity, error) {
	if id, ok := identities[token]; ok {
		return id, nil
	}
	switch token {
	case "outage":
		return caller.Identity{}, errors.New("dial tcp: the database is down")
	case "revoked":
		return caller.Identity{}, caller.Refuse("the \"token\"\r\nwas revoked")
	}
	return caller.Identity{}, caller.ErrNotMine
})

type note struct {
	ID   string `json:"id"`
	Text string `json:"text"`
}

type noteID struct {
	ID string `path:"id"`
}

// host is a small API with an endpoint in front. A test adds to its routes and
// its configuration, then starts it.
type host struct {
	*testing.T
	mux     *http.ServeMux
	catalog *toolcatalog.Catalog
	config  mcpapi.Config
	server  *mcpapi.Server
	url     string

	mu       sync.Mutex
	log      bytes.Buffer
	audited  []mcpapi.Call
	received []*http.Request
}

func newHost(t *testing.T) *host {
	h := &host{T: t, mux: http.NewServeMux(), catalog: toolcatalog.New()}
	notes, read, write := h.catalog.Toolset("notes"), []string{"notes:read"}, []string{"notes:write"}
	h.mux.HandleFunc(notes.HandleFunc("GET /notes/{id}", func(w http.ResponseWriter, r *http.Request) {
		if r.PathValue("id") == "missing" {
			http.Error(w, "no such note", http.StatusNotFound)
			return
		}
		_ = json.NewEncoder(w).Encode(note{r.PathValue("id"), "hello"})
	}, toolcatalog.Tool{Name: "get_note", Description: "Returns a note.", Input: noteID{}, Output: note{}, Permissions: read}))
	h.mux.HandleFunc(notes.HandleFunc("POST /notes", func(w http.ResponseWriter, r *http.Request) {
		w.WriteHeader(http.StatusCreated)
		_, _ = io.Copy(w, r.Body)
	}, toolcatalog.Tool{
		Name: "add_note", Description: "Adds a note.", Input: struct{ Body note }{}, Output: note{}, Permissions: write, Destructive: new(false),
	}))
	h.mux.HandleFunc(notes.HandleFunc("DELETE /notes/{id}", func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusNoContent)
	}, toolcatalog.Tool{Name: "delete_note", Description: "Deletes a note.", Input: noteID{}, Output: toolcatalog.NoContent{}, Permissions: write}))
	h.mux.HandleFunc(h.catalog.Toolset("status").HandleFunc("GET /status", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"up":true}`)
	}, toolcatalog.Tool{Name: "get_status", Description: "Says whether the service is up."}))

	h.config = mcpapi.Config{
		Name: "notes", PublicURL: publicURL, Catalog: h.catalog, Mux: h.mux, Auth: []caller.Authenticator{tokens},
		API: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			h.locked(func() { h.received = append(h.received, r) })
			h.mux.ServeHTTP(w, r)
		}),
		Audit:  func(_ context.Context, call mcpapi.Call) { h.locked(func() { h.audited = append(h.audited, call) }) },
		Logger: slog.New(slog.NewTextHandler(h, nil)),
	}
	return h
}

func (h *host) locked(f func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	f()
}

func (h *host) Write(p []byte) (int, error) {
	h.locked(func() { h.log.Write(p) })
	return len(p), nil
}

// handle adds a route and a tool that takes no arguments.
func (h *host) handle(pattern, name string, handler http.HandlerFunc) {
	h.mux.HandleFunc(h.catalog.Toolset("extra").HandleFunc(pattern, handler, toolcatalog.Tool{Name: name, Description: "A tool under test."}))
}

func (h *host) build() *mcpapi.Server {
	h.Helper()
	var err error
	if h.server, err = mcpapi.New(h.config); err != nil {
		h.Fatal(err)
	}
	server := h.server
	h.Cleanup(func() { _ = server.Close() })
	return server
}

func (h *host) start() *host {
	h.Helper()
	listener := httptest.NewServer(h.build().Wrap(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusTeapot)
	})))
	h.Cleanup(listener.Close)
	h.url = listener.URL
	return h
}

func (h *host) logged() (log string) {
	h.locked(func() { log = h.log.String() })
	return log
}

func (h *host) requests() (received []*http.Request) {
	h.locked(func() { received = slices.Clone(h.received) })
	return received
}

func (h *host) lastAudit() (call mcpapi.Call) {
	h.locked(func() { call = h.audited[len(h.audited)-1] })
	return call
}

type bearer string

func (b bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+string(b))
	return http.DefaultTransport.RoundTrip(r)
}

// client is the official SDK's client.
type client struct {
	*testing.T
	*mcp.ClientSession
}

func (h *host) connect(token, query string) client {
	h.Helper()
	return connect(h.T, &mcp.StreamableClientTransport{Endpoint: h.url + "/mcp" + query, HTTPClient: &http.Client{Transport: bearer(token)}})
}

func connect(t *testing.T, transport mcp.Transport) client {
	t.Helper()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, nil).Connect(t.Context(), transport, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() })
	return client{t, session}
}

// tools returns the listed names, separated by spaces.
func (c client) tools() string {
	c.Helper()
	list, err := c.ListTools(c.Context(), nil)
	if err != nil {
		c.Fatal(err)
	}
	var names []string
	for _, tool := range list.Tools {
		names = append(names, tool.Name)
	}
	return strings.Join(names, " ")
}

// call returns a result's text blocks, one a line, after "error: " if it is one.
func (c client) call(name, args string) string {
	c.Helper()
	res, err := c.CallTool(c.Context(), &mcp.CallToolParams{Name: name, Arguments: json.RawMessage(args)})
	if err != nil {
		return "protocol error: " + err.Error()
	}
	var lines []string
	for _, content := range res.Content {
		if text, ok := content.(*mcp.TextContent); ok {
			lines = append(lines, text.Text)
		}
	}
	if res.IsError {
		return "error: " + strings.Join(lines, "\n")
	}
	return strings.Join(lines, "\n")
}

type response struct {
	status int
	header http.Header
	body   string
}

// send makes a request as curl would. Headers are written "Name: value".
func (h *host) send(method, target, body string, headers ...string) response {
	h.Helper()
	res, err := h.sendWith(h.Context(), method, target, body, headers...)
	if err != nil {
		h.Fatal(err)
	}
	return res
}

func (h *host) sendWith(ctx context.Context, method, target, body string, headers ...string) (response, error) {
	r, err := http.NewRequestWithContext(ctx, method, h.url+target, strings.NewReader(body))
	if err != nil {
		return response{}, err
	}
	r.Header.Set("Content-Type", "application/json")
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		if r.Header.Add(name, value); name == "Host" {
			r.Host = value
		}
	}
	res, err := http.DefaultClient.Do(r)
	if err != nil {
		return response{}, err
	}
	defer res.Body.Close()
	answer, err := io.ReadAll(res.Body)
	return response{res.StatusCode, res.Header, string(answer)}, err
}

const (
	asAdmin   = "Authorization: Bearer admin"
	listTools = `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`
)

func callTool(name, args string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, name, args)
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}

// contains checks that text has each part, or lacks it if it starts with "!".
func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if bare, negated := strings.CutPrefix(part, "!"); strings.Contains(text, bare) == negated {
			t.Errorf("want %q in: %.2000s", part, text)
		}
	}
}
