package mcpapi_test

import (
	"testing"

	"github.com/portico/portico/toolcatalog"
	"github.com/portico/portico/toolcatalog/openapi"
)

func TestExampleRequestsAreIndexedAndNeverShown(t *testing.T) {
	h := newHost(t)
	h.handleNumbers(toolcatalog.Tool{Name: "numbers", Examples: []string{"which lottery balls were drawn?"}})
	h.mux.HandleFunc("GET /items", answering(200, "[]"))
	_, err := openapi.Add(h.catalog, []byte(`{"openapi":"3.1.0","info":{"title":"t","version":"1"},"paths":{"/items":{
		"get":{"operationId":"items","summary":"Lists items.","x-mcp":{"examples":["do you sell cappuccino?"]},
		"responses":{"200":{"description":"OK"}}}}}}`), openapi.Config{})
	if err != nil {
		t.Fatal(err)
	}
	c := h.start().connect("admin", searchMode)
	contains(t, c.call("search_tools", `{"query":"the lottery"}`), `{"tools":[{"name":"numbers"`, "!lottery")
	contains(t, c.call("search_tools", `{"query":"cappuccinos"}`), `{"tools":[{"name":"items"`, "!cappuccino")
	contains(t, c.call("describe_tool", `{"name":"items"}`), "Lists items.", "!cappuccino")
	contains(t, h.send("POST", "/mcp", listTools, asAdmin).body, "Lists items.", "!cappuccino", "!lottery")
}

func TestTheSearchToolNamesTheCallersToolsets(t *testing.T) {
	h := newHost(t)
	h.handleNumbers(toolcatalog.Tool{Name: "numbers", Permissions: []string{"numbers:read"}})
	h.start()
	contains(t, h.send("POST", "/mcp"+searchMode, listTools, asAdmin).body, `Toolsets: extra, notes, status."`)
	contains(t, h.send("POST", "/mcp"+searchMode, listTools, "Authorization: Bearer viewer").body,
		`Toolsets: notes, status."`)
	contains(t, h.send("POST", "/mcp"+searchMode+"&toolsets=status", listTools, asAdmin).body, `Toolsets: status."`)
}
