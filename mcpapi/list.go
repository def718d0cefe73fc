package mcpapi

import (
	"encoding/json"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// toolList is the SDK's result with tools that are already encoded.
type toolList struct {
	mcp.ListToolsResult
	Tools json.RawMessage `json:"tools"`
}

var openList, comma, closeList = []byte("["), []byte(","), []byte("]")

// listTools joins the tools that the caller may see. Each was encoded at
// start-up, so no list is kept that could reach another caller.
func (s *Server) listTools(conn *connection, params *mcp.ListToolsParams) (mcp.Result, error) {
	if params != nil && params.Cursor != "" {
		return nil, invalidParams("unknown cursor: the list of tools has one page")
	}
	listed := s.tools.listed(conn.selection)
	parts := append(make([][]byte, 0, 2*len(listed)+2), openList)
	for _, e := range listed {
		if !conn.sees(e) {
			continue
		}
		if len(parts) > 1 {
			parts = append(parts, comma)
		}
		parts = append(parts, e.encoded)
	}
	return &toolList{mcp.ListToolsResult{Cacheable: uncached}, conn.payloads.JSON(append(parts, closeList)...)}, nil
}
