package mcpapi_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/portico/portico/mcpapi"
	"github.com/portico/portico/toolcatalog"
)

func (h *host) handleNumbers(tool toolcatalog.Tool) {
	tool.Description, tool.Output = "Lists numbers.", []int{}
	numbers := answering(http.StatusOK, "["+strings.Repeat("1000,", 19_999)+"1000]")
	h.mux.HandleFunc(h.catalog.Toolset("extra").HandleFunc("GET /"+tool.Name, numbers, tool))
}

func TestGeminisOwnArgumentIsDropped(t *testing.T) {
	h := newHost(t)
	h.handleNumbers(toolcatalog.Tool{Name: "numbers"})
	type job struct {
		Wait bool `json:"wait_for_previous"`
	}
	toolcatalog.AddFunc(h.catalog.Toolset("jobs"), func(_ context.Context, in job) (job, error) { return in, nil },
		toolcatalog.Tool{Name: "queue", Description: "Queues a job."})
	h.start()
	c, searching := h.connect("admin", ""), h.connect("admin", "?discovery=search")

	const added = `{"id":"1","text":"hi"}`
	equal(t, c.call("add_note", `{"wait_for_previous":true,"id":"1","text":"hi"}`), added)
	equal(t, c.call("add_note", `{"requestBody":`+added+`,"wait_for_previous":false}`), added)
	equal(t, searching.call("call_additive_tool", `{"name":"add_note","wait_for_previous":true,`+
		`"arguments":{"id":"1","wait_for_previous":true,"text":"hi"}}`), added)
	contains(t, searching.call("search_tools", `{"query":"add note","wait_for_previous":true}`), "add_note", "!error")

	var first struct {
		Info struct{ NextOffset string } `json:"_info"`
	}
	if err := json.Unmarshal([]byte(c.call("numbers", `{"wait_for_previous":true}`)), &first); err != nil {
		t.Fatal(err)
	}
	contains(t, c.call("numbers", fmt.Sprintf(`{"wait_for_previous":false,"offset":%q}`, first.Info.NextOffset)),
		"Showing", "!error")
	for _, r := range h.requests() {
		equal(t, r.URL.RawQuery, "")
	}

	equal(t, c.call("queue", `{"wait_for_previous":true}`), `{"wait_for_previous":true}`)
	equal(t, searching.call("call_destructive_tool",
		`{"name":"queue","wait_for_previous":false,"arguments":{"wait_for_previous":true}}`), `{"wait_for_previous":true}`)
}

func TestAConnectionChoosesItsCap(t *testing.T) {
	h := newHost(t)
	h.handleNumbers(toolcatalog.Tool{Name: "numbers"})
	h.handleNumbers(toolcatalog.Tool{Name: "few", MaxResultChars: 5000})
	h.config.Limits.MaxResultChars = 200_000
	h.start()
	for _, c := range []struct {
		query, tool string
		want        int
	}{
		{"", "numbers", 40_000},
		{"?result_chars=2000", "numbers", 2000},
		{"?Result-Chars=200000", "numbers", 100_012},
		{"?result_chars=2000", "few", 2000},
		{"?result_chars=200000", "few", 5000},
	} {
		got := h.connect("admin", c.query).call(c.tool, `{}`)
		if n := utf8.RuneCountInString(got); n > c.want || n < c.want-100 {
			t.Errorf("%s%s: %d characters, want %d", c.tool, c.query, n, c.want)
		}
		equal(t, strings.HasPrefix(got, `{"_info":{"nextOffset":"`), c.want < 100_000)
	}
	const whole = "X-MCP-Result-Chars: 200000"
	contains(t, h.send("POST", "/mcp", callTool("numbers", `{}`), asAdmin, whole).body, "1000", "!nextOffset")
	contains(t, h.send("POST", "/mcp?result_chars=1000", callTool("numbers", `{}`), asAdmin, whole).body, "nextOffset")
	for _, bad := range []string{"", "0", "999", "200001", "40k", "-1", "2000&result_chars=3000"} {
		res := h.send("POST", "/mcp?result_chars="+bad, listTools, asAdmin)
		equal(t, res.status, http.StatusBadRequest)
		contains(t, res.body, "from 1000 to 200000")
	}

	const metadata = "/.well-known/oauth-protected-resource/mcp?result_chars=2000"
	contains(t, h.send("POST", "/mcp?result_chars=2000", listTools).header.Get("WWW-Authenticate"), metadata)
	contains(t, h.send("GET", metadata, "").body, publicURL+"/mcp?result_chars=2000")

	h.config.Limits.MaxResultChars = 2000
	_, err := mcpapi.New(h.config)
	contains(t, fmt.Sprint(err), "MaxResultChars is under ResultChars")
}

func TestALargerCapCountsAgainstMemory(t *testing.T) {
	h := newHost(t)
	h.config.Limits.CallerBytes = 1 << 20
	h.start()
	contains(t, h.connect("admin", "?result_chars=100000").call("add_note", `{"id":"1","text":"hi"}`), "!error")
	contains(t, h.connect("admin", "?result_chars=1000000").call("add_note", `{"id":"1","text":"hi"}`), "error")
	equal(t, len(h.requests()), 1)
}

func TestAFunctionsOutputAllowsNullOnlyWhereGoWritesIt(t *testing.T) {
	type report struct {
		Name  string   `json:"name"`
		Owner *string  `json:"owner"`
		Tags  []string `json:"tags"`
	}
	h := newHost(t)
	toolcatalog.AddFunc(h.catalog.Toolset("reports"), func(context.Context, struct{}) (r report, _ error) { return r, nil },
		toolcatalog.Tool{Name: "report", Description: "Makes a report."})
	h.start()
	contains(t, h.send("POST", "/mcp?toolsets=reports", listTools, asAdmin).body,
		`{"name":{"type":"string"},"owner":{"type":["string","null"]},"tags":{"type":["array","null"],`)
	equal(t, h.connect("admin", "").call("report", `{}`), `{"name":"","owner":null,"tags":null}`)
}
