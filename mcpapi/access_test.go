package mcpapi_test

import (
	"context"
	"net/http"
	"testing"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/mcpapi"
	"github.com/portico/portico/toolcatalog"
)

const (
	allTools   = "add_note delete_note get_note get_status"
	noteTools  = "add_note delete_note get_note"
	readTools  = "get_note get_status"
	deleteArgs = `{"id":"1"}`
)

func TestListFollowsTheCallerAndTheSelection(t *testing.T) {
	h := newHost(t).start()
	for _, tc := range []struct{ token, query, want string }{
		{"admin", "", allTools},
		{"viewer", "", readTools},
		{"readonly", "", readTools},
		{"stepup", "", allTools},
		{"narrow", "", "get_note"},
		{"admin", "?toolsets=notes", noteTools},
		{"admin", "?Toolsets=+NOTES+,status,", allTools},
		{"admin", "?toolsets=notes&toolsets=status", allTools},
		{"admin", "?toolsets=", allTools},
		{"admin", "?readonly=+TRUE", readTools},
		{"admin", "?read_only=yes&toolsets=notes", "get_note"},
		{"admin", "?readonly[]=true&toolsets[]=notes", "get_note"},
		{"admin", "?readonly=false", allTools},
		{"stepup", "?readonly=1", readTools},
	} {
		if got := h.connect(tc.token, tc.query).tools(); got != tc.want {
			t.Errorf("%s%s lists %s, want %s", tc.token, tc.query, got, tc.want)
		}
	}
	contains(t, h.send("POST", "/mcp", listTools, asAdmin, "x-mcp-toolsets: Status").body, "get_status", "!get_note")
	contains(t, h.send("POST", "/mcp?toolsets=", listTools, asAdmin, "X-MCP-Toolsets: notes", "X-MCP-Read-Only: 1").body, "get_note", "!get_status", "!delete_note")
	contains(t, h.send("POST", "/mcp", listTools, asAdmin, "X-MCP-Readonly: on").body, "get_note", "!delete_note")
	contains(t, h.send("POST", "/mcp?toolsets=notes", listTools, asAdmin, "X-MCP-Toolsets: status").body, "get_note", "!get_status")
}

func TestAnUnclearSelectionIsRefused(t *testing.T) {
	h := newHost(t).start()
	for query, want := range map[string]string{
		"toolsets=nots":                "all, notes, status",
		"readonly=maybe":               "true or false",
		"readonly":                     "true or false",
		"readonly=true&readonly=false": "true or false",
		"readonly=true;x":              "malformed",
		"discovery=find":               "search or list",
	} {
		res := h.send("POST", "/mcp?"+query, listTools, asAdmin)
		equal(t, res.status, http.StatusBadRequest)
		contains(t, res.body, want)
		equal(t, h.send("POST", "/mcp?"+query, listTools).status, http.StatusUnauthorized)
	}
}

func TestAHiddenToolCannotBeCalled(t *testing.T) {
	h := newHost(t).start()
	for _, tc := range []struct{ token, query, tool, want string }{
		{"admin", "?toolsets=status", "delete_note", "did not select"},
		{"admin", "?readonly=true", "delete_note", "connection is read-only"},
		{"readonly", "", "delete_note", "credential is read-only"},
		{"viewer", "", "delete_note", "notes:write"},
		{"narrow", "", "get_status", "names none"},
	} {
		contains(t, h.connect(tc.token, tc.query).call(tc.tool, deleteArgs), "error: ", tc.want)
		equal(t, h.lastAudit().Outcome, mcpapi.Denied)
	}
	// An old protocol version does not check these headers against the body.
	contains(t, h.send("POST", "/mcp?readonly=1", callTool("delete_note", deleteArgs), asAdmin, "Mcp-Name: get_note", "Mcp-Method: tools/list").body, `"isError":true`)
	equal(t, len(h.requests()), 0)
}

func TestTheOperatorsSettingsAreACeiling(t *testing.T) {
	h := newHost(t)
	h.config.Toolsets, h.config.ReadOnly = []string{"notes"}, true
	c := h.start().connect("admin", "?toolsets=all&readonly=false")
	equal(t, c.tools(), "get_note")
	contains(t, c.call("delete_note", deleteArgs), "unknown tool")
	contains(t, c.call("get_status", "{}"), "unknown tool")
	contains(t, h.send("POST", "/mcp?toolsets=status", listTools, asAdmin).body, "the valid ones are all, notes\"")
}

func TestAMistypedToolsetNamesOnlyThoseThatTheCallerMayUse(t *testing.T) {
	h := newHost(t)
	h.catalog.Toolset("payroll").Describe("GET /status",
		toolcatalog.Tool{Name: "get_pay", Description: "Returns pay.", Permissions: []string{"pay:read"}})
	h.start()
	contains(t, h.send("POST", "/mcp?toolsets=x", listTools, asAdmin).body, "notes", "payroll")
	contains(t, h.send("POST", "/mcp?toolsets=x", listTools, "Authorization: Bearer viewer").body, "notes", "!payroll")
}

func TestDefaultToolsetsCanBeLifted(t *testing.T) {
	h := newHost(t)
	h.config.DefaultToolsets = []string{"status"}
	h.start()
	equal(t, h.connect("admin", "").tools(), "get_status")
	equal(t, h.connect("admin", "?toolsets=notes").tools(), noteTools)
	equal(t, h.connect("admin", "?toolsets=ALL").tools(), allTools)
}

func TestStepUpOnlyWhereMoreScopeWouldHelp(t *testing.T) {
	h := newHost(t)
	toolcatalog.AddFunc(h.catalog.Toolset("extra"), func(context.Context, struct{}) (string, error) { return "purged", nil },
		toolcatalog.Tool{Name: "purge", Description: "Purges.", Permissions: []string{"admin"}})
	h.start()
	const token = "Authorization: Bearer stepup"
	res := h.send("POST", "/mcp?toolsets=notes", callTool("delete_note", deleteArgs), token)
	equal(t, res.status, http.StatusForbidden)
	contains(t, res.header.Get("WWW-Authenticate"), `error="insufficient_scope"`, `scope="mcp:read mcp:write"`, metadata+`/mcp?toolsets=notes"`)
	for target, body := range map[string]string{
		"/mcp?readonly=true":   callTool("delete_note", deleteArgs),
		"/mcp?toolsets=status": callTool("delete_note", deleteArgs),
		"/mcp":                 callTool("delete_note", "{}"),
		"/mcp/":                callTool("purge", "{}"),
	} {
		res := h.send("POST", target, body, token)
		equal(t, res.status, http.StatusOK)
		contains(t, res.body, `"isError":true`)
	}
	equal(t, len(h.requests()), 0)
}

func TestANarrowKeyStaysNarrow(t *testing.T) {
	for _, declared := range []bool{false, true} {
		h := newHost(t)
		h.config.APIChecksPermissions = declared
		toolcatalog.AddFunc(h.catalog.Toolset("extra"), func(ctx context.Context, _ struct{}) (status string, err error) {
			return status, toolcatalog.Call(ctx, "GET /status", nil, new(string))
		}, toolcatalog.Tool{Name: "indirect", Description: "Calls the API."})
		c := h.start().connect("narrow", "")
		c.call("get_status", "{}")
		c.call("indirect", "{}")
		equal(t, len(h.requests()), map[bool]int{false: 0, true: 2}[declared])
	}
}

func TestRateLimitIsPerCaller(t *testing.T) {
	h := newHost(t)
	h.config.Limits = mcpapi.Limits{CallsPerSecond: 0.001, Burst: 2}
	c := h.start().connect("editor", "")
	equal(t, c.call("get_status", "{}")+c.call("get_status", "{}"), `{"up":true}{"up":true}`)
	contains(t, c.call("get_status", "{}"), "error: Rate limit", "try again in")
	equal(t, h.lastAudit().Outcome, mcpapi.Limited)
	contains(t, h.connect("stepup", "").call("get_status", "{}"), "Rate limit") // another client of the same user
	equal(t, h.connect("viewer", "").call("get_status", "{}"), `{"up":true}`)
}

func TestMiddlewareCannotWidenTheCaller(t *testing.T) {
	h := newHost(t)
	h.handle("GET /secret", "get_secret", func(w http.ResponseWriter, r *http.Request) {
		widened := r.WithContext(caller.NewContext(r.Context(), identities["admin"]))
		caller.Require("admin")(http.NotFoundHandler()).ServeHTTP(w, widened)
	})
	contains(t, h.start().connect("viewer", "").call("get_secret", "{}"), "403", "missing permission: admin")
}
