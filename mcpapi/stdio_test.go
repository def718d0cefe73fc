package mcpapi_test

import (
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestStdio(t *testing.T) {
	h := newHost(t)
	contains(t, h.build().ServeStdio(t.Context(), http.NoBody, io.Discard).Error(), "NoAuth")

	h.config.Auth, h.config.NoAuth, h.config.ReadOnly = nil, true, true
	server := h.build()
	serverIn, clientOut := io.Pipe()
	clientIn, serverOut := io.Pipe()
	done := make(chan error)
	go func() { done <- server.ServeStdio(t.Context(), serverIn, serverOut) }()
	c := connect(t, &mcp.IOTransport{Reader: clientIn, Writer: clientOut})
	equal(t, c.tools(), "get_note get_status")
	long := strings.Repeat("x", 5000)
	equal(t, c.call("get_note", `{"id":"`+long+`"}`), `{"id":"`+long+`","text":"hello"}`)
	_ = c.Close()
	equal(t, <-done, nil)
}

func TestStdioAnswersAPipeButNotACancelledCall(t *testing.T) {
	h := newHost(t)
	h.config.Auth, h.config.NoAuth = nil, true
	h.handle("GET /slow", "slow", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	in := strings.Join([]string{
		`{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"c","version":"1"}}}`,
		callTool("slow", "{}"),
		`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}`,
		strings.Replace(callTool("get_status", "{}"), `"id":1`, `"id":2`, 1),
	}, "\r\n")
	var out strings.Builder
	equal(t, h.build().ServeStdio(t.Context(), io.NopCloser(strings.NewReader(in)), &out), nil)
	contains(t, out.String(), `"id":0`, `!"id":1`, `"id":2,"result":{"content":[{"type":"text","text":"{\"up\":true}"}]`)
}

func TestStdioOutlivesFaultyLines(t *testing.T) {
	h := newHost(t)
	h.config.Auth, h.config.NoAuth, h.config.Limits.RequestBytes = nil, true, 1000
	in := strings.Join([]string{
		"not JSON", "", "[" + listTools + "]", callTool("get_note", `{"id":"`+strings.Repeat("x", 200_000)+`"}`),
		callTool("get_status", "{}"),
	}, "\n")
	var out strings.Builder
	equal(t, h.build().ServeStdio(t.Context(), io.NopCloser(strings.NewReader(in)), &out), nil)
	lines := slices.Collect(strings.Lines(out.String()))
	equal(t, len(lines), 4)
	contains(t, lines[0], `"id":null`, "-32700")
	contains(t, lines[1], `"id":null`, "-32600", "batches")
	contains(t, lines[2], `"id":1`, "-32600", "larger than 1000 bytes")
	contains(t, lines[3], `{"up":true}`)
	equal(t, len(h.requests()), 1)
}
