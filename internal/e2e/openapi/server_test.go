package openapi_test

import (
	"bytes"
	"compress/gzip"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/portico/portico/mcpapi"
	"github.com/portico/portico/toolcatalog"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func corpus(t testing.TB) string {
	t.Helper()
	dir := os.Getenv("PORTICO_CORPUS")
	if dir == "" {
		t.Skip("PORTICO_CORPUS is not set")
	}
	return filepath.Join(dir, "openapi")
}

func read(name string) []byte {
	data := must(os.ReadFile(name))
	if strings.HasSuffix(name, ".gz") {
		return must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(data)))))
	}
	return data
}

func newServer(t testing.TB, cat *toolcatalog.Catalog, api http.Handler, publicURL string) *mcpapi.Server {
	t.Helper()
	srv, err := mcpapi.New(mcpapi.Config{
		Name: "test", PublicURL: publicURL, Catalog: cat, API: api, NoAuth: true,
		Limits: mcpapi.Limits{CallsPerSecond: 1e6, Burst: 1e6},
	})
	if err != nil {
		t.Fatal(err)
	}
	return srv
}

// connect serves cat on loopback, and returns the official client's session with it.
func connect(t *testing.T, cat *toolcatalog.Catalog, api http.Handler) (*mcpapi.Server, *mcp.ClientSession) {
	t.Helper()
	web := httptest.NewUnstartedServer(nil)
	url := "http://" + web.Listener.Addr().String()
	srv := newServer(t, cat, api, url)
	web.Config.Handler = srv.Wrap(api)
	web.Start()
	t.Cleanup(web.Close)
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), &mcp.StreamableClientTransport{Endpoint: url + "/mcp"}, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { session.Close() })
	return srv, session
}

// call returns the first text of a tool's result, and whether that is an error.
func call(t *testing.T, session *mcp.ClientSession, name string, arguments any) (string, bool) {
	t.Helper()
	result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: name, Arguments: arguments})
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	return result.Content[0].(*mcp.TextContent).Text, result.IsError
}
