package mcpapi

import (
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const readOnlyInstructions = "This connection is read-only: the tools that change data are not offered. " +
	"If the user asks for a change, say that it needs a connection with write access."

// sayIfReadOnly adds to the instructions in a handshake's result that the connection cannot write, if that is so.
// A token that can step up is offered the writes, so it is not told.
func (c *connection) sayIfReadOnly(res mcp.Result) {
	if c.identity.CanWrite || len(c.identity.StepUp) > 0 {
		return
	}
	// It comes first, because clients cut long instructions.
	switch res := res.(type) {
	case *mcp.InitializeResult:
		res.Instructions = strings.TrimSpace(readOnlyInstructions + "\n\n" + res.Instructions)
	case *mcp.DiscoverResult:
		res.Instructions = strings.TrimSpace(readOnlyInstructions + "\n\n" + res.Instructions)
	}
}
