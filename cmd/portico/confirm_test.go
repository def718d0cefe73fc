package main

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func purgeDocument(t *testing.T, mark string) string {
	spec := filepath.Join(t.TempDir(), "api.json")
	err := os.WriteFile(spec, []byte(`{"openapi":"3.0.3","info":{"title":"t","version":"1"},"paths":{"/purge":{"post":
		{"operationId":"purge","summary":"Purge all","x-mcp":`+mark+`,"responses":{"204":{"description":"Done."}}}}}}`), 0o600)
	if err != nil {
		t.Fatal(err)
	}
	return spec
}

func TestServeConfirmsInTheClient(t *testing.T) {
	for _, test := range []struct {
		mark, flag, answer, want string
		purges                   int32
	}{
		{`true`, "--confirm=false", "", "204", 1},
		{`true`, "--confirm", "accept", "204", 1},
		{`true`, "--confirm", "decline", "The user declined", 0},
		{`true`, "--confirm", "", "this client cannot ask", 0},
		{`{"confirm":true}`, "--confirm=false", "decline", "The user declined", 0},
	} {
		var purges atomic.Int32
		api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			purges.Add(1)
			w.WriteHeader(http.StatusNoContent)
		}))
		defer api.Close()
		var options mcp.ClientOptions
		if test.answer != "" {
			options.ElicitationHandler = func(_ context.Context, r *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
				right := r.Params.Message == "Allow this call: Purge all?"
				return &mcp.ElicitResult{Action: test.answer, Content: map[string]any{"approve": right}}, nil
			}
		}
		server := exec.Command("portico", "serve", purgeDocument(t, test.mark), "--upstream", api.URL, test.flag)
		session, err := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, &options).
			Connect(t.Context(), &mcp.CommandTransport{Command: server}, nil)
		if err != nil {
			t.Fatal(err)
		}
		defer session.Close()
		res, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "purge"})
		said := fmt.Sprint(err)
		if err == nil {
			said = res.Content[0].(*mcp.TextContent).Text
		}
		if !strings.Contains(said, test.want) || purges.Load() != test.purges {
			t.Errorf("%+v: %d purges, and the model read: %s", test, purges.Load(), said)
		}
	}
}

func TestAToolForTheBrowserIsListedButNotServed(t *testing.T) {
	spec := purgeDocument(t, `{"confirm":"browser","meta":{"anthropic/alwaysLoad":true}}`)
	for want, args := range map[string][]string{
		`"_meta":{"anthropic/alwaysLoad":true}`: {"tools", spec},
		`"confirm": "browser"`:                  {"tools", spec, "--snapshot"},
		"must be confirmed in the browser":      {"serve", spec, "--upstream", "http://127.0.0.1:1"},
		"confirm must be true, false or":        {"tools", purgeDocument(t, `{"confirm":"maybe"}`)},
		`Meta has the key "a b"`:                {"tools", purgeDocument(t, `{"meta":{"a b":1}}`)},
	} {
		if out, _ := exec.CommandContext(t.Context(), "portico", args...).CombinedOutput(); !strings.Contains(string(out), want) {
			t.Errorf("want %s in: %s", want, out)
		}
	}
}
