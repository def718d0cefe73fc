package mcpapi_test

import (
	"strings"
	"testing"
)

func TestInstructionsSayWhenAConnectionIsReadOnly(t *testing.T) {
	h := newHost(t)
	h.config.Instructions = "Keep notes short."
	h.start()
	const (
		initialize = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18",` +
			`"capabilities":{},"clientInfo":{"name":"c","version":"1"}}}`
		discover = `{"jsonrpc":"2.0","id":1,"method":"server/discover","params":{"_meta":{` +
			`"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}}}`
	)
	for _, c := range []struct {
		token, query string
		readOnly     bool
	}{
		{"admin", "?readonly=true", true}, {"admin", "", false}, {"readonly", "", true},
		{"stepup", "", false}, {"stepup", "?readonly=true", true},
	} {
		auth := "Authorization: Bearer " + c.token
		for _, r := range []response{
			h.send("POST", "/mcp"+c.query, initialize, auth),
			h.send("POST", "/mcp"+c.query, discover, auth, "MCP-Protocol-Version: 2026-07-28", "Mcp-Method: server/discover"),
		} {
			contains(t, r.body, "Keep notes short.")
			equal(t, strings.Contains(r.body, "This connection is read-only"), c.readOnly)
		}
	}
}
