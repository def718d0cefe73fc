package mcpapi_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/portico/portico/mcpapi"
)

const searchMode = "?discovery=search"

func TestSearchModeList(t *testing.T) {
	h := newHost(t).withSkills()
	h.config.Pinned = []string{"get_status"}
	h.start()
	list, _ := h.connect("admin", searchMode).ListTools(t.Context(), nil)
	var hints []string
	for _, tool := range list.Tools {
		hints = append(hints, fmt.Sprint(tool.Name, " ", tool.Annotations.ReadOnlyHint, *tool.Annotations.DestructiveHint))
	}
	equal(t, strings.Join(hints, ", "), "search_tools true false, describe_tool true false, call_read_tool true false, "+
		"call_additive_tool false false, call_destructive_tool false true, get_status true false, get_skill true false")
	equal(t, h.connect("readonly", searchMode+"&toolsets=notes").tools(), "search_tools describe_tool call_read_tool get_skill")
	if size := len(h.send("POST", "/mcp", listTools, asAdmin, "X-MCP-Discovery: Search").body); size > 4096 || size < 2000 {
		t.Errorf("the list has %d bytes", size)
	}
	contains(t, h.connect("admin", "").call("search_tools", `{"query":"note"}`), "unknown tool")

	h.config.Search = true
	contains(t, h.start().connect("admin", "").tools(), "search_tools")
	equal(t, h.connect("admin", "?discovery=list").tools(), allTools+" get_skill")
}

func TestSearchThenCall(t *testing.T) {
	h := newHost(t).start()
	c := h.connect("editor", searchMode)
	found := c.call("search_tools", `{"query":"remove a note"}`)
	contains(t, found, `{"tools":[{"name":"delete_note","summary":"Deletes a note.","dispatcher":"call_destructive_tool","inputSchema":{`)
	equal(t, strings.Count(found, "inputSchema"), 1)
	equal(t, strings.Count(c.call("search_tools", `{"query":"note","limit":"2"}`), "dispatcher"), 2)
	contains(t, c.call("search_tools", `{"query":"zzz"}`), `"tools":[]`)
	contains(t, c.call("describe_tool", `{"name":"get_note"}`), `"dispatcher":"call_read_tool"`, "inputSchema", "outputSchema")

	equal(t, c.call("call_read_tool", `{"name":"get_note","arguments":{"id":9007199254740993}}`), `{"id":"9007199254740993","text":"hello"}`)
	equal(t, h.lastAudit().Tool, "get_note")
	equal(t, c.call("call_read_tool", `{"name":"get_note","arguments":"{\"id\":\"1\"}"}`), `{"id":"1","text":"hello"}`)
	equal(t, c.call("call_read_tool", `{"name":"get_status"}`), `{"up":true}`)
	equal(t, c.call("call_additive_tool", `{"name":"add_note","arguments":{"requestBody":{"id":"1","text":"x"}}}`), `{"id":"1","text":"x"}`)
}

func TestADispatcherIsNoWayAround(t *testing.T) {
	h := newHost(t).start()
	const remove = `{"name":"delete_note","arguments":{"id":"1"}}`
	for _, tc := range []struct {
		token, query, dispatcher, args, want string
		outcome                              mcpapi.Outcome
	}{
		{"admin", "", "call_read_tool", remove, "call it with call_destructive_tool", mcpapi.Invalid},
		{"admin", "", "call_additive_tool", remove, "call it with call_destructive_tool", mcpapi.Invalid},
		{"admin", "&readonly=1", "call_destructive_tool", remove, "read-only", mcpapi.Denied},
		{"admin", "&toolsets=status", "call_destructive_tool", remove, "did not select", mcpapi.Denied},
		{"viewer", "", "call_destructive_tool", remove, "notes:write", mcpapi.Denied},
		{"narrow", "", "call_read_tool", `{"name":"get_status"}`, "names none", mcpapi.Denied},
		{"admin", "", "call_read_tool", `{"name":"call_destructive_tool","arguments":` + remove + `}`, "unknown tool", mcpapi.Invalid},
		{"admin", "", "call_read_tool", `{"name":"get_note","id":"1"}`, `id`, mcpapi.Invalid},
	} {
		contains(t, h.connect(tc.token, searchMode+tc.query).call(tc.dispatcher, tc.args), "error: ", tc.want)
		equal(t, h.lastAudit().Outcome, tc.outcome)
	}
	equal(t, h.send("POST", "/mcp"+searchMode, callTool("call_destructive_tool", remove), "Authorization: Bearer stepup").status, http.StatusForbidden)
	equal(t, len(h.requests()), 0)
}

func TestSearchNeverRevealsAHiddenTool(t *testing.T) {
	h := newHost(t).start()
	for _, c := range []client{h.connect("viewer", searchMode), h.connect("admin", searchMode+"&readonly=1"), h.connect("admin", searchMode+"&toolsets=status")} {
		contains(t, c.call("search_tools", `{"query":"delete_note"}`), "!delete_note")
		equal(t, c.call("describe_tool", `{"name":"delete_note"}`), strings.Replace(c.call("describe_tool", `{"name":"nothing"}`), "nothing", "delete_note", 1))
	}
}
