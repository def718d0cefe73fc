package openapi_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/portico/portico/mcpapi"
	"github.com/portico/portico/toolcatalog"
	"github.com/portico/portico/toolcatalog/openapi"
)

// load goes from the bytes of a document to the answer to tools/list.
func load(t testing.TB, document []byte) (*mcpapi.Server, []byte) {
	cat := toolcatalog.New()
	must(openapi.Add(cat, document, openapi.Config{All: true}))
	srv := newServer(t, cat, http.NotFoundHandler(), "http://localhost")
	r := httptest.NewRequest(http.MethodPost, "http://localhost/mcp", strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`))
	r.Header.Set("Content-Type", "application/json")
	r.Header.Set("Accept", "application/json")
	w := httptest.NewRecorder()
	srv.ServeHTTP(w, r)
	return srv, w.Body.Bytes()
}

func heap() int64 {
	runtime.GC()
	runtime.GC() // empties the pools
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	return int64(m.HeapAlloc)
}

func TestGitHubListAndHeap(t *testing.T) {
	document := read(filepath.Join(corpus(t), "github.json.gz"))
	before := heap()
	srv, list := load(t, document)
	size := len(list)
	var answer struct{ Result struct{ Tools []struct{} } }
	if err := json.Unmarshal(list, &answer); err != nil || len(answer.Result.Tools) != len(srv.Snapshot().Tools) {
		t.Fatalf("%d tools are listed: %v", len(answer.Result.Tools), err)
	}
	kept := heap() - before
	runtime.KeepAlive(srv)
	runtime.KeepAlive(document)
	figures := fmt.Sprintf("the list has %d bytes, and the server keeps %d", size, kept)
	if t.Log(figures); size > 4_000_000 || kept > 60_000_000 {
		t.Error("the most is 4 MB and 60 MB")
	}
}

// The target for x-unmarshal is at most 7.
func BenchmarkLoadGitHub(b *testing.B) {
	document := read(filepath.Join(corpus(b), "github.json.gz"))
	var baseline time.Duration
	for b.Loop() {
		b.StopTimer()
		runtime.GC()
		start := time.Now()
		if err := json.Unmarshal(document, new(any)); err != nil {
			b.Fatal(err)
		}
		baseline += time.Since(start)
		runtime.GC()
		b.StartTimer()
		load(b, document)
	}
	b.ReportMetric(float64(b.Elapsed())/float64(baseline), "x-unmarshal")
}
