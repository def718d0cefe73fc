package mcpapi

import (
	"encoding/json"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/portico/portico/internal/result"
	"github.com/portico/portico/internal/splice"
)

// dataResult is the commonest result, JSON and nothing else, in a form that the
// SDK encodes in one pass where its own types take three.
type dataResult struct {
	mcp.ResultBase
	Content    [1]textBlock    `json:"content"`
	Structured json.RawMessage `json:"structuredContent"`
	ResultType string          `json:"resultType,omitempty"`
}

type textBlock struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

func wireData(payloads *splice.Table, meta mcp.Meta, structured []byte) *dataResult {
	out := &dataResult{Content: [1]textBlock{{"text", payloads.JSONText(structured)}}, Structured: payloads.JSON(structured)}
	if version, _ := meta[mcp.MetaKeyProtocolVersion].(string); version >= "2026-07-28" {
		out.ResultType = "complete"
	}
	return out
}

// wire returns a result in the SDK's types, with its large values held back.
func wire(payloads *splice.Table, e *entry, res result.Result) *mcp.CallToolResult {
	out := &mcp.CallToolResult{IsError: res.IsError, Content: make([]mcp.Content, 0, len(res.Blocks)+1)}
	if res.Structured != nil {
		out.StructuredContent = payloads.JSON(res.Structured)
		out.Content = append(out.Content, &mcp.TextContent{Text: payloads.JSONText(res.Structured)})
	}
	for _, block := range res.Blocks {
		var content mcp.Content
		switch block.Kind {
		case result.Image:
			content = &mcp.ImageContent{MIMEType: block.MediaType, Data: payloads.Bytes(block.Data)}
		case result.Audio:
			content = &mcp.AudioContent{MIMEType: block.MediaType, Data: payloads.Bytes(block.Data)}
		case result.Resource:
			content = &mcp.EmbeddedResource{Resource: &mcp.ResourceContents{
				URI: "result://" + e.Name, MIMEType: block.MediaType, Blob: payloads.Bytes(block.Data),
			}}
		default:
			content = &mcp.TextContent{Text: payloads.Text(block.Text)}
		}
		out.Content = append(out.Content, content)
	}
	return out
}
