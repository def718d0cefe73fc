package search_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/portico/portico/mcpapi"
	"github.com/portico/portico/toolcatalog"
	"github.com/portico/portico/toolcatalog/openapi"
)

// An api is a document of the corpus, served in search mode as a host would.
type api struct {
	server *mcpapi.Server
	ids    map[string]string // operationId by tool name
}

func serve(t testing.TB, name string) api {
	t.Helper()
	corpus := os.Getenv("PORTICO_CORPUS")
	if corpus == "" {
		t.Skip("PORTICO_CORPUS is not set")
	}
	packed, err := os.ReadFile(filepath.Join(corpus, "openapi", name+".json.gz"))
	must(t, err)
	r, err := gzip.NewReader(bytes.NewReader(packed))
	must(t, err)
	document, err := io.ReadAll(r)
	must(t, err)
	return serveDocument(t, name, document)
}

func serveDocument(t testing.TB, name string, document []byte) api {
	t.Helper()
	a, cat := api{ids: map[string]string{}}, toolcatalog.New()
	_, err := openapi.Add(cat, document, openapi.Config{
		All: true, Logger: slog.New(slog.DiscardHandler),
		Customize: func(op openapi.Operation, tool *openapi.Tool) { a.ids[tool.Name] = op.ID },
	})
	must(t, err)
	a.server, err = mcpapi.New(mcpapi.Config{
		Name: name, PublicURL: "https://example.com", Catalog: cat, API: http.NotFoundHandler(),
		NoAuth: true, Search: true,
		Limits: mcpapi.Limits{CallsPerSecond: 1e9, Burst: 1e9},
	})
	must(t, err)
	t.Cleanup(func() { must(t, a.server.Close()) })
	return a
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (a api) post(t testing.TB, method string, params any) []byte {
	t.Helper()
	body, err := json.Marshal(map[string]any{"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
	must(t, err)
	r, w := httptest.NewRequest(http.MethodPost, "https://example.com/mcp", bytes.NewReader(body)),
		httptest.NewRecorder()
	r.Header.Set("Content-Type", "application/json")
	r.Header.Set("MCP-Protocol-Version", "2025-11-25")
	a.server.ServeHTTP(w, r)
	if w.Code != http.StatusOK {
		t.Fatalf("%d: %s", w.Code, w.Body)
	}
	return w.Body.Bytes()
}

func (a api) search(t testing.TB, query string) []byte {
	return a.post(t, "tools/call",
		map[string]any{"name": "search_tools", "arguments": map[string]string{"query": query}})
}

func (a api) topFive(t testing.TB, query string) (names []string) {
	var answer struct {
		Result struct {
			StructuredContent struct{ Tools []struct{ Name string } }
		}
	}
	must(t, json.Unmarshal(a.search(t, query), &answer))
	for _, tool := range answer.Result.StructuredContent.Tools {
		names = append(names, tool.Name)
	}
	return names
}

type request struct {
	api, text string
	answers   []string
}

func requests(t testing.TB, set string) (all []request) {
	text, err := os.ReadFile(filepath.Join("testdata", set+".tsv"))
	must(t, err)
	for line := range strings.Lines(string(text)) {
		if columns := strings.Split(line, "\t"); len(columns) == 3 {
			all = append(all, request{columns[0], columns[1], strings.Fields(columns[2])})
		}
	}
	return all
}

type score struct{ first, topFive int }

func (s *score) add(a api, r request, found []string) {
	rank := slices.IndexFunc(found, func(name string) bool { return slices.Contains(r.answers, a.ids[name]) })
	if rank >= 0 {
		s.topFive++
	}
	if rank == 0 {
		s.first++
	}
}

// TestAccuracy logs the figures of docs/search.md. It names no missed request,
// so that the held-out ones stay of use.
func TestAccuracy(t *testing.T) {
	apis, baselines := map[string]api{}, map[string]func(string) []string{}
	for _, name := range []string{"github", "wayd"} {
		apis[name] = serve(t, name)
		baselines[name] = plainBM25(apis[name].server.Snapshot().Tools)
	}
	if size := len(apis["github"].post(t, "tools/list", struct{}{})); size > 4000 {
		t.Errorf("GitHub's list is %d bytes", size)
	} else {
		t.Logf("GitHub's %d tools are listed in %d bytes", len(apis["github"].server.Snapshot().Tools), size)
	}
	for _, set := range []string{"tuning", "heldout"} {
		t.Run(set, func(t *testing.T) {
			var ours, plain score
			all := requests(t, set)
			for _, r := range all {
				a := apis[r.api]
				ours.add(a, r, a.topFive(t, r.text))
				plain.add(a, r, baselines[r.api](r.text))
			}
			t.Logf("of %d: search %+v, plain BM25 %+v", len(all), ours, plain)
			if len(all) != 50 || 2*(len(all)-ours.topFive) > len(all)-plain.topFive {
				t.Error("search has over half the misses of plain BM25")
			}
		})
	}
}

// BenchmarkSearchTools is a whole search_tools call on GitHub's API. The target is 1 ms.
func BenchmarkSearchTools(b *testing.B) {
	github, all := serve(b, "github"), requests(b, "tuning")
	github.search(b, "the first search builds the index")
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		github.search(b, all[i%len(all)].text)
	}
}
