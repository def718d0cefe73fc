package mcpapi_test

import (
	"compress/gzip"
	"context"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/internal/inproc"
	"github.com/portico/portico/mcpapi"
	"github.com/portico/portico/toolcatalog"
)

// blindFlusher takes for granted that the writer which it wraps can flush.
type blindFlusher struct{ http.ResponseWriter }

func (w blindFlusher) Flush() { w.ResponseWriter.(http.Flusher).Flush() }

func TestAFlushThatPanicsStopsNoWrite(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := newHost(t).withExport(8 * time.Second)
		r := httptest.NewRequest(http.MethodPost, "/mcp", strings.NewReader(withToken))
		r.Header = http.Header{"Content-Type": {"application/json"}, "Authorization": {"Bearer admin"}, "Accept": {"*/*"}}
		w := httptest.NewRecorder()
		defer func() {
			equal(t, recover(), nil)
			equal(t, h.lastAudit().Outcome, mcpapi.OK)
			contains(t, w.Body.String(), `{"exported":true}`)
		}()
		h.build().ServeHTTP(blindFlusher{struct{ http.ResponseWriter }{w}}, r)
	})
}

// plainGzip compresses, and leaves the headers as the handler set them.
type plainGzip struct {
	http.ResponseWriter
	packer *gzip.Writer
}

func (w plainGzip) Write(p []byte) (int, error) { return w.packer.Write(p) }

func TestAnAnswerSurvivesACompressingMiddleware(t *testing.T) {
	h := newHost(t)
	endpoint := h.build()
	listener := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		packer := gzip.NewWriter(w)
		defer packer.Close()
		endpoint.ServeHTTP(plainGzip{w, packer}, r)
	}))
	defer listener.Close()
	h.url = listener.URL
	contains(t, h.send(http.MethodPost, "/mcp", listTools, asAdmin).body, "get_note")
}

// The methods of a nil pointer in an error panic.
type nilError struct{ text string }

func (e *nilError) Error() string { return e.text }

func TestAWriteWhoseErrorPanicsIsUnknown(t *testing.T) {
	for _, fault := range []error{(*nilError)(nil), (*fs.PathError)(nil)} {
		h := newHost(t)
		toolcatalog.AddFunc(h.catalog.Toolset("extra"), func(ctx context.Context, _ struct{}) (toolcatalog.NoContent, error) {
			equal(t, toolcatalog.Call(ctx, "DELETE /notes/{id}", noteID{"1"}, nil), nil)
			return toolcatalog.NoContent{}, fault
		}, toolcatalog.Tool{Name: "purge", Description: "Deletes."})
		contains(t, h.start().connect("admin", "").call("purge", "{}"), "The tool failed", "!nothing was done")
		if len(h.audited) != 1 || h.lastAudit().Outcome != mcpapi.Unknown {
			t.Errorf("%T: audited %+v", fault, h.audited)
		}
	}
}

func TestAFunctionDoesNotRefuseWhileItsWriteIsRunning(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := newHost(t)
		h.handle("POST /slow", "slow", func(http.ResponseWriter, *http.Request) { time.Sleep(time.Second) })
		toolcatalog.AddFunc(h.catalog.Toolset("extra"), func(ctx context.Context, _ struct{}) (toolcatalog.NoContent, error) {
			go func() { _ = toolcatalog.Call(ctx, "POST /slow", nil, nil) }()
			time.Sleep(time.Millisecond)
			return toolcatalog.NoContent{}, toolcatalog.Call(ctx, "GET /notes/{id}", noteID{"missing"}, nil)
		}, toolcatalog.Tool{Name: "both", Description: "Takes two steps at once."})
		h.build()
		contains(t, h.serve(t.Context(), "admin", callTool("both", "{}")), "may have been applied")
		equal(t, h.lastAudit().Outcome, mcpapi.Unknown)
		time.Sleep(time.Second)
	})
}

func TestStdioChargesAWholeLine(t *testing.T) {
	h := newHost(t)
	h.config.Auth, h.config.NoAuth, h.config.Limits.CallerBytes = nil, true, 1<<20
	line := `{"padding":"` + strings.Repeat("x", 1<<20) + `",` + callTool("get_status", "{}")[1:]
	var out strings.Builder
	equal(t, h.build().ServeStdio(t.Context(), io.NopCloser(strings.NewReader(line)), &out), nil)
	contains(t, out.String(), "Busy")
}

// issuing stands for an authorization server that a host wraps.
type issuing struct{}

func (issuing) Issuer(string) caller.Issuer { return caller.Issuer{URL: publicURL, ReadScope: "read"} }

func TestAClientThatLeavesHidesNoWrappedIssuer(t *testing.T) {
	h := newHost(t)
	h.config.Auth = []caller.Authenticator{caller.Bearer(func(ctx context.Context, _ string) (caller.Identity, error) {
		if ctx.Err() != nil {
			return caller.Identity{}, caller.Refuse("the look-up failed")
		}
		inproc.AnswerProbe[caller.IssuerNamer](ctx, issuing{})
		return caller.Identity{}, caller.ErrNotMine
	})}
	h.start()
	gone, cancel := context.WithCancel(t.Context())
	cancel()
	h.server.ServeHTTP(httptest.NewRecorder(), httptest.NewRequestWithContext(gone, http.MethodPost, "/mcp", nil))
	contains(t, h.send(http.MethodPost, "/mcp", listTools).header.Get("WWW-Authenticate"), `scope="read"`)
}
