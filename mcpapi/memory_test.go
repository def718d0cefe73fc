package mcpapi_test

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/portico/portico/mcpapi"
	"github.com/portico/portico/toolcatalog"
)

// upload begins a request that sends size bytes and never ends.
func (h *host) upload(token string, size int) (status <-chan int) {
	body, sender := io.Pipe()
	r := httptest.NewRequest(http.MethodPost, "/mcp", body)
	r.Header = http.Header{"Content-Type": {"application/json"}, "Authorization": {"Bearer " + token}}
	answered := make(chan int, 1)
	go func() {
		w := httptest.NewRecorder()
		h.server.ServeHTTP(readDeadline{w, body}, r)
		_ = body.Close()
		answered <- w.Code
	}()
	_, _ = sender.Write(make([]byte, size))
	synctest.Wait()
	return answered
}

// readDeadline ends a read as a connection would.
type readDeadline struct {
	http.ResponseWriter
	body io.Closer
}

func (w readDeadline) SetReadDeadline(time.Time) error { return w.body.Close() }

func TestUnfinishedUploadsLockNobodyOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := newHost(t)
		h.config.Limits = mcpapi.Limits{CallerBytes: 16 << 20, ProcessBytes: 32 << 20}
		h.build()
		first := h.upload("admin", 4<<20)
		// This key is the same user's.
		equal(t, <-h.upload("narrow", 4<<20), http.StatusTooManyRequests)
		for _, token := range []string{"editor", "readonly"} {
			for range 40 {
				h.upload(token, 200<<10)
			}
		}
		equal(t, <-h.upload("viewer", 1<<20), http.StatusTooManyRequests)
		contains(t, h.serve(t.Context(), "viewer", callTool("get_status", "{}")), `{"up":true}`)

		equal(t, <-first, http.StatusRequestTimeout)
		synctest.Wait()
		contains(t, h.serve(t.Context(), "viewer", callTool("get_status", "{}")+strings.Repeat(" ", 3<<20)), `{"up":true}`)
	})
}

func TestAFunctionHoldsOnlyThePageThatItIsReading(t *testing.T) {
	h := newHost(t)
	page := []byte(`"` + strings.Repeat("x", 1<<20) + `"`)
	h.mux.HandleFunc("GET /page", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(page) })
	toolcatalog.AddFunc(h.catalog.Toolset("extra"), func(ctx context.Context, _ struct{}) (string, error) {
		for range 130 {
			if err := toolcatalog.Call(ctx, "GET /page", nil, new(json.RawMessage)); err != nil {
				return "", err
			}
		}
		return "all read", nil
	}, toolcatalog.Tool{Name: "walk", Description: "Reads every page.", ReadOnly: new(true)})
	equal(t, h.start().connect("admin", "").call("walk", "{}"), "all read")
}
