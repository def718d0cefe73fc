package mcpapi_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/portico/portico/mcpapi"
)

// rpc sends one message as a client of that protocol version would.
func (h *host) rpc(version, method, name, params string) response {
	h.Helper()
	members := []string{params}
	if params == "" {
		members = nil
	}
	if version >= "2026-07-28" {
		members = append(members, fmt.Sprintf(`"_meta":{"io.modelcontextprotocol/protocolVersion":%q,"io.modelcontextprotocol/clientCapabilities":{}}`, version))
	}
	body := fmt.Sprintf(`{"jsonrpc":"2.0","id":"a","method":%q,"params":{%s}}`, method, strings.Join(members, ","))
	return h.send("POST", "/mcp", body, asAdmin, "MCP-Protocol-Version: "+version, "Mcp-Method: "+method, "Mcp-Name: "+name)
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

func TestSplicingGivesTheSameJSONAsTheSDK(t *testing.T) {
	awkward := `{"n":9007199254740993,"f":1.10,"s":"<\"é\\😀\u2028\n>"}`
	replies := map[string]struct{ mediaType, body string }{
		"small":  {"application/json", awkward},
		"list":   {"application/json", "[" + strings.Repeat(awkward+",", 50) + "null]"},
		"cut":    {"application/json", "[" + strings.Repeat(awkward+",", 5000) + "null]"},
		"text":   {"text/csv", strings.Repeat("a,\"b\"\t<\x01>\r\n", 100)},
		"image":  {"image/png", "\x89PNG\r\n\x1a\n" + strings.Repeat("\xff\x00", 500)},
		"audio":  {"audio/wav", strings.Repeat("\xfe\x01", 500)},
		"binary": {"application/pdf", "%PDF-" + strings.Repeat("\x00\xfd", 500)},
	}
	start := func(plain bool) *host {
		h := newHost(t).withSkills()
		for name, reply := range replies {
			h.handle("GET /"+name, name, func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Content-Type", reply.mediaType)
				fmt.Fprint(w, reply.body)
			})
		}
		if h.start(); plain {
			mcpapi.Plain(h.server)
		}
		return h
	}
	spliced, plain := start(false), start(true)

	messages := [][3]string{
		{"tools/list"},
		{"skills/list"},
		{"prompts/get", "notes", `"name":"notes"`},
		{"resources/read", "skill://notes/SKILL.md", `"uri":"skill://notes/SKILL.md"`},
		{"tools/call", "get_note", `"name":"get_note","arguments":{"di":1}`},
	}
	for name := range replies {
		messages = append(messages, [3]string{"tools/call", name, `"name":"` + name + `"`})
	}
	for _, version := range mcp.SupportedProtocolVersions() {
		for _, m := range messages {
			got, want := spliced.rpc(version, m[0], m[1], m[2]), plain.rpc(version, m[0], m[1], m[2])
			contains(t, got.body, `"result":`)
			if diff := cmp.Diff(decode(t, want.body), decode(t, got.body)); diff != "" || got.status != want.status {
				t.Errorf("%s %v: %.2000s", version, m, diff)
			}
			if version >= "2026-07-28" {
				contains(t, got.body, `"resultType":"complete"`)
			}
		}
	}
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
		res := h.rpc(version, "initialize", "", `"protocolVersion":"`+version+`","capabilities":{},"clientInfo":{"name":"c","version":"1"}`)
		contains(t, res.body, `"protocolVersion":"`+version+`"`, `"instructions":"Be brief."`, `"capabilities":{"prompts":{},"tools":{}}`)
		equal(t, res.header.Get("Mcp-Session-Id"), "")
	}
}

func TestALaneAnswersAsTheSDKsHandlerDoes(t *testing.T) {
	laned, plain := newHost(t), newHost(t)
	for _, h := range []*host{laned, plain} {
		h.config.Limits.Burst = 100_000
		h.start()
	}
	mcpapi.Plain(plain.server)

	meta := func(version string) string {
		return `,"_meta":{"io.modelcontextprotocol/protocolVersion":` + version + `,"io.modelcontextprotocol/clientCapabilities":{}}`
	}
	const remove = `"name":"delete_note","arguments":{"id":"1"}`
	var bodies []string
	for _, params := range []string{
		remove, remove + meta(`"2026-07-28"`), remove + meta(`"2025-11-25"`), remove + meta(`"2099-01-01"`), remove + meta("[]"),
		remove + `,"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28"}`,
		`"name":"nothing"`, `"name":"nothing"` + meta(`"2026-07-28"`), `"name":5`, `"name":"get_note",` + remove + meta(`"2026-07-28"`),
	} {
		bodies = append(bodies, `{"jsonrpc":"2.0","id":9007199254740993,"method":"tools/call","params":{`+params+`}}`)
	}
	bodies = append(bodies,
		`{"jsonrpc":"2.0","method":"tools/call","params":{`+remove+`}}`, `{"jsonrpc":"2.0","id":1,"method":"tools/call"}`,
		`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":null}`, `{"jsonrpc":"1.0","id":1,"method":"tools/call","params":{`+remove+`}}`)

	for _, version := range []string{"", "2025-11-25", "2026-07-28", "2020-01-01", "2099-01-01"} {
		for _, extra := range [][]string{
			nil,
			{"Mcp-Method: tools/call", "Mcp-Name: delete_note"},
			{"Mcp-Method: tools/call", "Mcp-Name: get_note"},
			{"Mcp-Method: tools/call", "Mcp-Name: nothing"},
			{"Mcp-Method: tools/list", "Mcp-Name: delete_note"},
			{"Mcp-Method: tools/call", "Mcp-Name: delete_note", "Mcp-Name: get_note"},
			{"Mcp-Method: tools/call", "Mcp-Name: =?base64?ZGVsZXRlX25vdGU=?="},
			{"MCP-Protocol-Version: 2025-06-18"},
			{"Last-Event-ID: 1"},
			{"Accept: text/html"},
			{"Accept: application/json,"},
		} {
			headers := append([]string{asAdmin, "MCP-Protocol-Version: " + version}, extra...)
			for _, body := range bodies {
				got, want := laned.send("POST", "/mcp", body, headers...), plain.send("POST", "/mcp", body, headers...)
				got.header.Del("Date")
				want.header.Del("Date")
				if diff := cmp.Diff(want, got, cmp.AllowUnexported(response{})); diff != "" || len(laned.requests()) != len(plain.requests()) {
					t.Fatalf("%v %s: %d requests against %d: %s", headers, body, len(laned.requests()), len(plain.requests()), diff)
				}
			}
		}
	}
	equal(t, len(laned.requests()) > 10, true)
}
