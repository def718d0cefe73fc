package main

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"time"
)

// The client leaves as soon as it has its answer, which comes while the write's stream is still open.
func TestServeOutlastsAWriteThatIsStillStreaming(t *testing.T) {
	t.Parallel()
	spec := filepath.Join(t.TempDir(), "api.json")
	document := `{"openapi":"3.0.3","info":{"title":"Example","version":"1"},"paths":{"/pulls":{"post":` +
		`{"operationId":"op","summary":"Pulls","responses":{"200":{"description":"Progress"}}}}}}`
	if err := os.WriteFile(spec, []byte(document), 0o600); err != nil {
		t.Fatal(err)
	}
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/x-ndjson")
		_, _ = io.WriteString(w, `{"status":"fetching"}`+"\n")
		_ = http.NewResponseController(w).Flush()
		select {
		case <-r.Context().Done():
			t.Error("the write was cancelled")
		case <-time.After(8 * time.Second):
			t.Log("the write ended by itself")
		}
	}))
	defer api.Close()

	c := serveCase{Tool: "op", Arguments: json.RawMessage("{}")}
	c.Want.Error, c.Want.Result = true, []string{"still open", "fetching"}
	c.call(t, []string{"serve", spec, "--upstream", api.URL})
}
