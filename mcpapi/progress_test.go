package mcpapi_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/portico/portico/mcpapi"
	"github.com/portico/portico/toolcatalog"
)

const withToken = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"export","_meta":{"progressToken":"p"}}}`

// withExport adds a write that takes this long, and reports its progress once.
func (h *host) withExport(takes time.Duration) *host {
	h.mux.HandleFunc(h.catalog.Toolset("extra").HandleFunc("POST /export", func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(takes / 2)
		toolcatalog.Progress(r.Context(), 50, 100, "half\nway")
		time.Sleep(takes / 2)
		_, _ = io.WriteString(w, `{"exported":true}`)
	}, toolcatalog.Tool{Name: "export", Description: "Exports.", Timeout: 2 * time.Minute}))
	return h
}

// checkProgress wants progress that rises at least every 5 s of 75, and then the result.
func checkProgress(t *testing.T, messages []string) {
	t.Helper()
	last := 0.0
	for _, message := range messages[:len(messages)-1] {
		var n struct {
			Method string
			Params mcp.ProgressNotificationParams
		}
		if err := json.Unmarshal([]byte(message), &n); err != nil || n.Params.Progress <= last || n.Params.ProgressToken != "p" {
			t.Fatalf("after progress %v: %s", last, message)
		}
		last = n.Params.Progress
	}
	equal(t, len(messages) > 75/5-1, true)
	contains(t, strings.Join(messages, ""), `"progress":50,"total":100,"message":"half\nway"`)
	contains(t, messages[len(messages)-1], `"id":1`, `{"exported":true}`)
}

func TestALongCallBecomesAStream(t *testing.T) {
	const both = "text/event-stream, application/json"
	for name, tc := range map[string]struct {
		takes               time.Duration
		token, body, accept string
		status              int
		mediaType, has      string
	}{
		"long":          {75 * time.Second, "admin", withToken, both, 200, "text/event-stream", "exported"},
		"quick":         {4 * time.Second, "admin", withToken, both, 200, "application/json", "exported"},
		"no token":      {75 * time.Second, "admin", callTool("export", "{}"), both, 200, "application/json", "exported"},
		"no stream":     {75 * time.Second, "admin", withToken, "application/json", 200, "application/json", "exported"},
		"too long":      {3 * time.Minute, "admin", withToken, both, 200, "text/event-stream", "timed out"},
		"lacking scope": {75 * time.Second, "stepup", withToken, both, 403, "application/json", "Sign in again"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				r := httptest.NewRequest(http.MethodPost, "/mcp", strings.NewReader(tc.body))
				r.Header = http.Header{"Content-Type": {"application/json"}, "Authorization": {"Bearer " + tc.token}, "Accept": {tc.accept}}
				w := httptest.NewRecorder()
				newHost(t).withExport(tc.takes).build().ServeHTTP(w, r)
				equal(t, w.Code, tc.status)
				equal(t, w.Header().Get("Content-Type"), tc.mediaType)
				contains(t, w.Body.String(), tc.has)
				if name == "long" {
					checkProgress(t, strings.Split(w.Body.String(), "event: message\ndata: ")[1:])
				}
			})
		})
	}
}

func TestProgressOnStdio(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := newHost(t).withExport(75 * time.Second)
		h.config.Auth, h.config.NoAuth = nil, true
		var out strings.Builder
		equal(t, h.build().ServeStdio(t.Context(), io.NopCloser(strings.NewReader(withToken)), &out), nil)
		checkProgress(t, slices.Collect(strings.Lines(out.String())))
	})
}

func TestATimeoutHasACeiling(t *testing.T) {
	h := newHost(t)
	h.catalog.Toolset("extra").Describe("GET /status", toolcatalog.Tool{Name: "slow", Description: "Slow.", Timeout: time.Hour})
	_, err := mcpapi.New(h.config)
	contains(t, fmt.Sprint(err), "Timeout is 1h0m0s; set it to at most 15m0s")
}
