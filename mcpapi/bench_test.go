package mcpapi_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/mcpapi"
	"github.com/portico/portico/toolcatalog"
)

// BenchmarkCall is Portico's own share of a small call, with no network.
func BenchmarkCall(b *testing.B) {
	type input struct {
		Project string `path:"project"`
		Limit   int    `query:"limit" maximum:"100"`
	}
	cat, mux := toolcatalog.New(), http.NewServeMux()
	mux.HandleFunc(cat.Toolset("notes").HandleFunc("GET /projects/{project}/notes", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, `[{"id":"1","text":"hello"}]`)
	}, toolcatalog.Tool{Name: "list_notes", Description: "Lists notes.", Input: input{}, Output: []note{}}))
	server, err := mcpapi.New(mcpapi.Config{
		Name: "notes", PublicURL: publicURL, Catalog: cat, API: mux, Auth: []caller.Authenticator{tokens},
		Limits: mcpapi.Limits{CallsPerSecond: 1e9},
	})
	if err != nil {
		b.Fatal(err)
	}
	message, body := callTool("list_notes", `{"project":"web","limit":1}`), new(strings.Reader)
	r := httptest.NewRequest(http.MethodPost, "/mcp", body)
	r.Header = http.Header{"Content-Type": {"application/json"}, "Authorization": {"Bearer admin"}}
	r.ContentLength = int64(len(message))
	w := httptest.NewRecorder()
	b.ReportAllocs()
	for b.Loop() {
		body.Reset(message)
		w.Body.Reset()
		server.ServeHTTP(w, r)
	}
	if !strings.Contains(w.Body.String(), "hello") {
		b.Fatal(w.Body)
	}
}
