package toolcatalog_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/portico/portico/mcpapi"
	"github.com/portico/portico/toolcatalog"
)

func TestServed(t *testing.T) {
	type spec = toolcatalog.Tool
	type idInput struct {
		ID string `json:"id"`
	}
	cat, mux := toolcatalog.New(), http.NewServeMux()
	ts := cat.Toolset("s")
	mux.HandleFunc(ts.HandleFunc("PATCH /issues/{id}", func(w http.ResponseWriter, r *http.Request) {
		if r.PathValue("id") != "7" {
			http.Error(w, "no such issue", http.StatusNotFound)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.Copy(w, r.Body)
	}, named(spec{Name: "update", Input: updateIssueInput{}, Output: issuePatch{}})))
	mux.HandleFunc(ts.HandleFunc("GET /{project}/issues", func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, r.URL.RawQuery)
	}, named(spec{Name: "list", Input: listIssuesInput{}, Output: "", Fix: map[string]any{"status": "open"}})))
	remove := func(ctx context.Context, in idInput) (toolcatalog.NoContent, error) {
		err := toolcatalog.Call(ctx, "PATCH /issues/{id}", byID(in), nil)
		if status := toolcatalog.Status(err); status == http.StatusNotFound {
			err = toolcatalog.Errorf("status %d", status)
		}
		return toolcatalog.NoContent{}, err
	}
	toolcatalog.AddFunc(ts, remove, named(spec{Name: "touch"}))
	toolcatalog.AddFunc(ts, remove, named(spec{Name: "peek", ReadOnly: new(true)}))
	toolcatalog.AddFunc(ts, func(context.Context, struct{}) (toolcatalog.File, error) {
		return toolcatalog.File{Data: []byte("GIF89a")}, nil
	}, named(spec{Name: "image", ReadOnly: new(true)}))
	toolcatalog.AddFunc(ts, func(context.Context, struct{}) (string, error) { return "", errors.New("secret") }, named(spec{Name: "fail"}))

	server, err := mcpapi.New(mcpapi.Config{Name: "test", PublicURL: "http://127.0.0.1", Catalog: cat, API: mux, NoAuth: true, Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	if faults := toolcatalog.Lint(server.Snapshot()).Faults(); len(faults) > 0 {
		t.Error(faults)
	}
	site := httptest.NewServer(server)
	defer site.Close()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), &mcp.StreamableClientTransport{Endpoint: site.URL + "/mcp"}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()

	for _, c := range []struct {
		tool, args, want string
		fails            bool
	}{
		{"update", `{"id":7,"requestBody":{"title":null}}`, `{"title":null}`, false},
		{"update", `{"id":7,"requestBody":{"titel":"a"}}`, `titel`, true},
		{"list", `{"project":"WEB","label":["a","b"],"limit":500}`, `status=open&label=a&label=b&limit=100`, false},
		{"list", `{"project":"WEB","status":"closed"}`, `status`, true},
		{"touch", `{"id":"7"}`, ``, false},
		{"touch", `{"id":"8"}`, `status 404`, true},
		{"peek", `{"id":"7"}`, ``, true},
		{"image", `{}`, `image/gif`, false},
		{"fail", `{}`, ``, true},
	} {
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: c.tool, Arguments: json.RawMessage(c.args)})
		if err != nil {
			t.Fatal(err)
		}
		var text string
		for _, block := range result.Content {
			text += fmt.Sprintln(block)
		}
		if result.IsError != c.fails || !strings.Contains(text, c.want) || strings.Contains(text, "secret") {
			t.Errorf("%s %s: error %v, %s", c.tool, c.args, result.IsError, text)
		}
	}
}
