package mcpapi_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/mcpapi"
	"github.com/portico/portico/mcpapi/mcptest"
	"github.com/portico/portico/toolcatalog"
)

// connectTo serves the tools that add declares, and returns a client that may use them all.
func connectTo(t *testing.T, add func(*http.ServeMux, *toolcatalog.Toolset)) *mcptest.Client {
	mux, catalog := http.NewServeMux(), toolcatalog.New()
	add(mux, catalog.Toolset("rows"))
	server, err := mcpapi.New(mcpapi.Config{
		Name: "rows", PublicURL: "http://localhost", Catalog: catalog, API: mux, Mux: mux, Auth: []caller.Authenticator{tokens},
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Close() })
	return mcptest.Connect(t, server, "/mcp", identities["admin"])
}

func TestACutResultIsContinuedThroughEitherOffset(t *testing.T) {
	type row struct {
		ID   int    `json:"id"`
		Text string `json:"text"`
	}
	var queries []string
	client := connectTo(t, func(mux *http.ServeMux, tools *toolcatalog.Toolset) {
		mux.HandleFunc(tools.HandleFunc("GET /rows", func(w http.ResponseWriter, r *http.Request) {
			queries = append(queries, r.URL.RawQuery)
			rows := make([]row, 100)
			for i := range rows {
				rows[i] = row{i, strings.Repeat("x", 50)}
			}
			_ = json.NewEncoder(w).Encode(rows)
		}, toolcatalog.Tool{
			Name: "list_rows", Description: "Lists rows.", Output: []row{}, MaxResultChars: 2000,
			Input: struct {
				Offset int `query:"offset"`
			}{},
		}))
	})

	if got := client.CallError("list_rows", `{"_offset":25}`); !strings.Contains(got, "own paging, use offset") || queries != nil {
		t.Errorf("a made-up offset gave %q, and the API got %q", got, queries)
	}
	count := 0
	for args := `{"offset":500,"_offset":0}`; count < 100; {
		var text string
		client.Call("list_rows", args, &text)
		var got struct {
			Result []row
			Info   struct{ NextOffset string } `json:"_info"`
		}
		if err := json.NewDecoder(strings.NewReader(text)).Decode(&got); err != nil || got.Result[0].ID != count {
			t.Fatalf("after %d rows: %s, %v", count, text, err)
		}
		count += len(got.Result)
		args = fmt.Sprintf(`{"offset":%q}`, got.Info.NextOffset)
		if len(queries)%2 == 0 {
			args = fmt.Sprintf(`{"offset":500,"_offset":%q}`, got.Info.NextOffset)
		}
	}
	if len(queries) < 3 || strings.Join(queries, "") != strings.Repeat("offset=500", len(queries)) {
		t.Errorf("the API got %q", queries)
	}
}

func TestCallTakesNoPageForSuccess(t *testing.T) {
	type input struct {
		Out int `json:"out"`
	}
	for page, outs := range map[string][]any{
		"<!DOCTYPE html>Sign in": {nil, new(string), new(toolcatalog.File), new(toolcatalog.NoContent), new(struct{})},
		"Down for maintenance":   {nil, new(toolcatalog.NoContent), new(struct{})},
	} {
		client := connectTo(t, func(mux *http.ServeMux, tools *toolcatalog.Toolset) {
			mux.HandleFunc("POST /rows", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, page) })
			toolcatalog.AddFunc(tools, func(ctx context.Context, in input) (string, error) {
				return "Done.", toolcatalog.Call(ctx, "POST /rows", nil, outs[in.Out])
			}, toolcatalog.Tool{Name: "add_row", Description: "Adds a row."})
		})
		for i, out := range outs {
			got := client.CallError("add_row", input{i})
			if !strings.Contains(got, page) || !strings.Contains(got, "may have been applied") {
				t.Errorf("%T: got %s", out, got)
			}
		}
	}
}
