package mcptest

import (
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// text returns a result's text blocks, one a line.
func text(res *mcp.CallToolResult) string {
	var lines []string
	for _, content := range res.Content {
		if block, ok := content.(*mcp.TextContent); ok {
			lines = append(lines, block.Text)
		}
	}
	return strings.Join(lines, "\n")
}

var errNoJSON = errors.New("the result holds no JSON reply")

// replyOf returns the API's JSON from a result. ownResult says that a lone
// "result" member is the API's own rather than a wrapper.
func replyOf(res *mcp.CallToolResult, ownResult bool) (json.RawMessage, error) {
	if res.StructuredContent == nil {
		return nil, errNoJSON
	}
	// The text is the same JSON, and its large numbers have not been rounded.
	structured, _, _ := strings.Cut(text(res), "\n")
	var members map[string]json.RawMessage
	if err := json.Unmarshal([]byte(structured), &members); err != nil {
		return nil, err
	}
	_, noted := members["_info"]
	delete(members, "_info")
	switch {
	case len(members) == 0 && noted:
		return nil, errNoJSON
	case len(members) == 1 && members["_reply"] != nil: // it does not fit the output schema
		return members["_reply"], nil
	case len(members) == 1 && members["result"] != nil && !ownResult:
		return members["result"], nil
	}
	return json.Marshal(members)
}

// declaresResult reports whether out points to a struct with a "result" member.
func declaresResult(out any) bool {
	t := reflect.TypeOf(out)
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct {
		return false
	}
	return slices.ContainsFunc(reflect.VisibleFields(t), func(f reflect.StructField) bool {
		name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		return name == "result" || name == "" && f.Name == "Result"
	})
}
