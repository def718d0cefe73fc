package clients

import (
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/portico/portico/examples/tracker/app"
)

// A tracker is served on loopback, and counts the OAuth requests that succeed.
type tracker struct {
	*app.App
	mu   sync.Mutex
	seen map[string]int
}

func startTracker(t *testing.T, config app.Config) *tracker {
	t.Helper()
	tr := &tracker{seen: map[string]int{}}
	server := httptest.NewUnstartedServer(tr)
	config.PublicURL, config.DataDir, config.Logger = "http://"+server.Listener.Addr().String(), t.TempDir(), slog.New(slog.DiscardHandler)
	var err error
	if tr.App, err = app.New(t.Context(), config); err != nil {
		t.Fatal(err)
	}
	server.Start()
	t.Cleanup(func() { server.Close(); tr.Close() })
	return tr
}

func (tr *tracker) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path != "/oauth/token" && r.URL.Path != "/oauth/register" {
		tr.App.ServeHTTP(w, r)
		return
	}
	var body strings.Builder
	r.Body = io.NopCloser(io.TeeReader(r.Body, &body))
	tr.App.ServeHTTP(statusHook{w, func(status int) {
		event := r.URL.Path
		if strings.Contains(body.String(), "grant_type=refresh_token") {
			event = "refresh"
		}
		if status < http.StatusBadRequest {
			tr.mu.Lock()
			defer tr.mu.Unlock()
			tr.seen[event]++
		}
	}}, r)
}

func (tr *tracker) count(event string) int {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	return tr.seen[event]
}

type statusHook struct {
	http.ResponseWriter
	hook func(int)
}

func (w statusHook) WriteHeader(status int) {
	w.hook(status)
	w.ResponseWriter.WriteHeader(status)
}

func toolNames(t *testing.T, c client) (names []string) {
	t.Helper()
	tools, err := c.list()
	if err != nil {
		t.Fatalf("listing the tools: %v", err)
	}
	for _, tool := range tools {
		names = append(names, tool.Name)
	}
	return slices.Sorted(slices.Values(names))
}

// expect makes a call whose result must have want in its text, and be an error or not.
func expect(t *testing.T, c client, tool, arguments string, isError bool, want string) {
	t.Helper()
	res, err := c.call(tool, arguments)
	if err != nil {
		t.Fatalf("%s: %v", tool, err)
	}
	var text string
	if len(res.Content) > 0 {
		text = res.Content[0].(*mcp.TextContent).Text
	}
	if res.IsError != isError || !strings.Contains(text, want) {
		t.Errorf("%s: want isError %t and %q, got %t and %.600s", tool, isError, want, res.IsError, text)
	}
}
