package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestAWriteOutlivesItsStdioClient(t *testing.T) {
	arrived, cut := make(chan struct{}), make(chan bool, 1)
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		close(arrived)
		select {
		case <-r.Context().Done():
		case <-time.After(500 * time.Millisecond):
		}
		cut <- r.Context().Err() != nil
		w.WriteHeader(http.StatusNoContent)
	}))
	defer api.Close()
	spec := filepath.Join(t.TempDir(), "api.json")
	err := os.WriteFile(spec, []byte(`{"openapi":"3.0.3","info":{"title":"t","version":"1"},"paths":{"/purge":
		{"post":{"operationId":"purge","summary":"Purges.","responses":{"204":{"description":"Done."}}}}}}`), 0o600)
	if err != nil {
		t.Fatal(err)
	}

	var stderr strings.Builder
	server := exec.CommandContext(t.Context(), "portico", "serve", spec, "--upstream", api.URL)
	server.Stderr = &stderr
	in, _ := server.StdinPipe()
	out, _ := server.StdoutPipe()
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	_, _ = io.WriteString(in, `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"purge"}}`+"\n")
	<-arrived
	out.Close()
	_, _ = io.WriteString(in, `{"jsonrpc":"2.0","id":2,"method":"ping"}`+"\n") // its answer meets a broken pipe
	in.Close()
	if err := server.Wait(); <-cut {
		t.Errorf("the write was cut off: %v: %s", err, &stderr)
	}
}
