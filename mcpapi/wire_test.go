package mcpapi_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// rpc sends one message as a client of that protocol version would.
func (h *host) rpc(version, method, params string) response {
	h.Helper()
	members := []string{params}
	if params == "" {
		members = nil
	}
	if version >= "2026-07-28" {
		members = append(members, fmt.Sprintf(`"_meta":{"io.modelcontextprotocol/protocolVersion":%q,"io.modelcontextprotocol/clientCapabilities":{}}`, version))
	}
	body := fmt.Sprintf(`{"jsonrpc":"2.0","id":"a","method":%q,"params":{%s}}`, method, strings.Join(members, ","))
	return h.send("POST", "/mcp", body, asAdmin, "MCP-Protocol-Version: "+version, "Mcp-Method: "+method)
}

func decode(t *testing.T, text string) (value any) {
	t.Helper()
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&value); err != nil {
		t.Fatalf("%v in %.500s", err, text)
	}
	return value
}

func TestTheListIsWhatTheSDKWouldEncode(t *testing.T) {
	h := newHost(t).withSkills().start()
	var want []*mcp.Tool
	for _, info := range h.server.Snapshot().Tools {
		tool := &mcp.Tool{Name: info.Name, Title: info.Title, Description: info.Description, InputSchema: info.InputSchema, Annotations: &mcp.ToolAnnotations{
			ReadOnlyHint: info.ReadOnly, DestructiveHint: &info.Destructive, IdempotentHint: info.Idempotent, OpenWorldHint: &info.OpenWorld,
		}}
		if info.OutputSchema != nil {
			tool.OutputSchema = info.OutputSchema
		}
		want = append(want, tool)
	}
	encoded, _ := json.Marshal(mcp.ListToolsResult{Tools: want, Cacheable: mcp.Cacheable{CacheScope: "private"}})
	encoded = bytes.Join([][]byte{[]byte(`{"jsonrpc":"2.0","id":1,"result":`), encoded, []byte("}")}, nil)
	if diff := cmp.Diff(decode(t, string(encoded)), decode(t, h.send("POST", "/mcp", listTools, asAdmin).body)); diff != "" {
		t.Error(diff)
	}
}

func TestConcurrentCallersGetTheirOwnAnswers(t *testing.T) {
	h := newHost(t).start()
	var wg sync.WaitGroup
	for token, tools := range map[string]string{"admin": allTools, "viewer": readTools, "narrow": "get_note", "readonly": readTools} {
		c := h.connect(token, "")
		wg.Go(func() {
			for i := range 40 {
				id := strings.Repeat(token, 50+i)
				equal(t, c.call("get_note", `{"id":"`+id+`"}`), `{"id":"`+id+`","text":"hello"}`)
				equal(t, c.tools(), tools)
			}
		})
	}
	wg.Wait()
}

func TestInitializeOnEveryOlderVersion(t *testing.T) {
	h := newHost(t)
	h.config.Instructions = "Be brief."
	h.start()
	for _, version := range mcp.SupportedProtocolVersions()[1:] {
		res := h.rpc(version, "initialize", `"protocolVersion":"`+version+`","capabilities":{},"clientInfo":{"name":"c","version":"1"}`)
		contains(t, res.body, `"protocolVersion":"`+version+`"`, `"instructions":"Be brief."`, `"capabilities":{"prompts":{},"tools":{}}`)
		equal(t, res.header.Get("Mcp-Session-Id"), "")
	}
}
