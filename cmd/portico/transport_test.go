package main

import (
	"crypto/tls"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/net/http2"
	"golang.org/x/net/http2/hpack"

	"github.com/portico/portico/mcpapi"
)

const jobsAPI = `
openapi: 3.1.0
info: {title: Jobs, version: "1"}
paths:
  /status:
    get: {operationId: status, summary: Shows the status., responses: {"204": {description: Done}}}
  /job:
    get: {operationId: run, summary: Runs the job., x-mcp: {readOnly: false}, responses: {"204": {description: Done}}}
    delete: {operationId: cancel, summary: Cancels the job., responses: {"204": {description: Done}}}
    post:
      operationId: create
      summary: Creates the job.
      requestBody:
        required: true
        content: {application/json: {schema: {type: object, properties: {name: {type: string}}}}}
      responses: {"204": {description: Done}}
`

var jobWrites = map[string]string{"run": `{}`, "cancel": `{}`, "create": `{"requestBody":{"name":"a"}}`}

// serveJobs serves jobsAPI's tools over api, and returns a function that reports whether a call succeeded.
func serveJobs(t *testing.T, api *httptest.Server) func(tool, arguments string) bool {
	t.Cleanup(api.Close)
	config, _, err := toolFlags{}.configure(source{data: []byte(jobsAPI)}, "/")
	if err != nil {
		t.Fatal(err)
	}
	config.Logger = slog.New(slog.DiscardHandler)
	remote, err := parseUpstream(api.URL, []string{"Idempotency-Key: 1"})
	if err != nil {
		t.Fatal(err)
	}
	upstream := remote.proxy(config.Logger)
	pool := upstream.Transport.(writeOnce).pool
	pool.Proxy, pool.TLSClientConfig = nil, api.Client().Transport.(*http.Transport).TLSClientConfig
	t.Cleanup(pool.CloseIdleConnections)
	config.API = upstream
	server, err := mcpapi.New(config)
	if err != nil {
		t.Fatal(err)
	}
	return func(tool, arguments string) bool {
		const call = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":%q,"arguments":%s}}`
		r := httptest.NewRequest(http.MethodPost, "/mcp", strings.NewReader(fmt.Sprintf(call, tool, arguments)))
		r.Header.Set("Content-Type", "application/json")
		w := httptest.NewRecorder()
		server.ServeHTTP(w, r)
		return strings.Contains(w.Body.String(), `"result"`) && !strings.Contains(w.Body.String(), `"isError":true`)
	}
}

func TestAWriteIsNeverRepeated(t *testing.T) {
	var writes atomic.Int32
	dropping := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/job" {
			writes.Add(1)
			panic(http.ErrAbortHandler)
		}
		w.WriteHeader(http.StatusNoContent)
	}))
	resetting := httptest.NewUnstartedServer(nil)
	resetting.EnableHTTP2 = true
	resetting.Config.TLSNextProto = map[string]func(*http.Server, *tls.Conn, http.Handler){
		"h2": func(_ *http.Server, conn *tls.Conn, _ http.Handler) { resetWrites(conn, &writes) },
	}
	resetting.StartTLS()

	for protocol, api := range map[string]*httptest.Server{"HTTP/1.1": dropping, "HTTP/2": resetting} {
		call := serveJobs(t, api)
		for tool, arguments := range jobWrites {
			writes.Store(0)
			if !call("status", `{}`) { // this leaves a used connection in the pool
				t.Fatalf("%s: the read failed", protocol)
			}
			if call(tool, arguments) || writes.Load() != 1 {
				t.Errorf("%s: %s was sent %d times, or did not fail", protocol, tool, writes.Load())
			}
		}
	}
}

// resetWrites is an HTTP/2 server that answers the first write with PROTOCOL_ERROR, and other requests with 204.
func resetWrites(conn net.Conn, writes *atomic.Int32) {
	_, _ = io.CopyN(io.Discard, conn, int64(len(http2.ClientPreface)))
	framer := http2.NewFramer(conn, conn)
	framer.ReadMetaHeaders = hpack.NewDecoder(4096, nil)
	_ = framer.WriteSettings()
	for {
		frame, err := framer.ReadFrame()
		if err != nil {
			return
		}
		request, ok := frame.(*http2.MetaHeadersFrame)
		if !ok {
			continue
		}
		if request.PseudoValue("path") == "/job" && writes.Add(1) == 1 {
			_ = framer.WriteRSTStream(request.StreamID, http2.ErrCodeProtocol)
			continue
		}
		const status204 = 0x89 // in HPACK's static table
		_ = framer.WriteHeaders(http2.HeadersFrameParam{
			StreamID: request.StreamID, BlockFragment: []byte{status204}, EndHeaders: true, EndStream: true,
		})
	}
}

func TestReadsShareAConnection(t *testing.T) {
	for _, protocol := range []int{1, 2} {
		var opened atomic.Int32
		api := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.ProtoMajor != protocol {
				t.Errorf("got %s, want HTTP/%d", r.Proto, protocol)
			}
			w.WriteHeader(http.StatusNoContent)
		}))
		api.EnableHTTP2 = protocol == 2
		api.Config.ConnState = func(_ net.Conn, state http.ConnState) {
			if state == http.StateNew {
				opened.Add(1)
			}
		}
		api.StartTLS()
		call := serveJobs(t, api)
		for tool, arguments := range jobWrites {
			if !call("status", `{}`) || !call(tool, arguments) {
				t.Errorf("HTTP/%d: status or %s failed", protocol, tool)
			}
		}
		if opened.Load() != 3 {
			t.Errorf("HTTP/%d: %d connections, want one shared and one for each write with no body",
				protocol, opened.Load())
		}
	}
}
