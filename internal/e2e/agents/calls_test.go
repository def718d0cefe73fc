//go:build linux

package agents

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/portico/portico/oauthas"
)

// withKey starts a host, and a turn of an agent that has a key for it. The query is added to the URL.
func withKey(t *testing.T, a agent, query string) (*host, *conversation) {
	h, d := newHost(t, oauthas.Config{}), newDesktop(t, a)
	d.configure(h.url+"/mcp"+query, h.newKey(t))
	return h, d.converse()
}

// An agent takes seconds to start, so the steps share one turn.
func TestAnAgentUsesTheTools(t *testing.T) {
	forEach(t, allFive, func(t *testing.T, a agent) {
		h, c := withKey(t, a, "")
		listsTools(t, c)
		readsACutResult(t, c)
		writes(t, h, c)
		getsUsableErrors(t, h, c)
		isStoppedByAConfirmation(t, h, c, "delete_issue", 7)
		isStoppedByAConfirmation(t, h, c, "purge_issue", 8)
		c.end()
	})
}

func TestAnAgentOutlivesALongCall(t *testing.T) {
	forEach(t, allFive, func(t *testing.T, a agent) {
		h, c := withKey(t, a, "")
		contains(t, c.call("export_issues", object{}), "The export is ready")
		h.want(t, 1, "export")
		c.end()
	})
}

func TestAnAgentSearchesAndDispatches(t *testing.T) {
	forEach(t, allFive, func(t *testing.T, a agent) {
		h, c := withKey(t, a, "?discovery=search")
		search := object{"query": "file a new issue"}
		call := object{"name": "create_issue", "arguments": newIssueArgs("Found by search")}
		if a.program == gemini.program {
			search["wait_for_previous"], call["wait_for_previous"] = true, true
		}
		contains(t, c.call("search_tools", search), "create_issue", "call_additive_tool", "What is wrong.")
		contains(t, c.call("call_additive_tool", call), `"id":655`)
		h.want(t, 1, user+" filed Found by search")
		c.end()
	})
}

func listsTools(t *testing.T, c *conversation) {
	contains(t, c.describe("create_issue"), "Files a new issue.", "What is wrong.")
	contains(t, c.describe("delete_issue"), "Deletes an issue for good.", "The issue's number.")
	contains(t, c.describe("purge_issue"), "Removes an issue from the archive.")
	contains(t, c.describe("export_issues"), "Exports every issue, slowly.")
	list := c.describe("list_issues")
	// Codex drops the maximum and the default, so it has them only if the description does.
	contains(t, list, "Lists the open issues.", "How many issues to return.", "987", "700", "offset", "fields")
	if c.program == codex.program {
		contains(t, list, "nextOffset?: string")
	}
}

var (
	savedTo    = regexp.MustCompile(`Saved to: (\S+)`)
	nextOffset = regexp.MustCompile(`"nextOffset":"([^"]+)"`)
)

// readAll follows nextOffset through list_issues, and checks that the model is sent each issue once and
// whole. open gives the whole of a part from what the call returned.
func readAll(t *testing.T, c *conversation, open func(string) string) (parts int) {
	t.Helper()
	read, args := 0, object{}
	for {
		parts++
		sent := c.call("list_issues", args)
		part := open(sent)
		_, members, _ := strings.Cut(part, "{") // an agent may put words of its own first
		issues := gjson.Get("{"+members, "result|@ugly").Array()
		if copies := strings.Count(part, "stops half way"); len(issues) == 0 || copies != len(issues) {
			t.Fatalf("part %d has %d issues and %d titles: %.500s", parts, len(issues), copies, part)
		}
		for _, got := range issues {
			read++
			if got.Raw != encode(issue{read, title(read)}) {
				t.Fatalf("issue %d came as %.500s", read, got.Raw)
			}
		}
		next := nextOffset.FindStringSubmatch(sent)
		if next == nil {
			break
		}
		contains(t, sent, `{"_info":`)
		args = object{"offset": next[1]}
	}
	if read != issueCount {
		t.Errorf("the model read %d of %d issues", read, issueCount)
	}
	return parts
}

func asSent(result string) string { return result }

func readsACutResult(t *testing.T, c *conversation) {
	open := asSent
	switch c.program {
	case codex.program:
		// Codex shortens what a script prints, so the script reads the parts itself.
		contains(t, c.script(fmt.Sprintf(`
			const ids = new Set()
			let parts = 0, offset
			do {
				const part = (await tools.%s(offset ? {offset} : {})).structuredContent
				part.result.forEach(issue => ids.add(issue.id))
				offset = part._info?.nextOffset
				parts++
			} while (offset)
			text(ids.size + " issues in " + parts + " parts")`, c.nameOf("list_issues"))), "654 issues in 3 parts")
		// The first part, printed whole, still shows that there is more.
		contains(t, c.call("list_issues", object{}), `{"_info":{"nextOffset":"`)
		return
	case copilot.program:
		// Copilot CLI saves a large result to a file, and sends the model its first 500 characters.
		open = func(preview string) string {
			file := savedTo.FindStringSubmatch(preview)
			if file == nil {
				return preview
			}
			return c.play(move{tool: "view", args: object{"path": file[1], "forceReadLargeFiles": true}})
		}
	}
	if parts := readAll(t, c, open); parts != 3 {
		t.Errorf("the list came in %d parts, want 3", parts)
	}
}

func TestASmallerCapKeepsAResultWhole(t *testing.T) {
	forEach(t, []agent{codex, copilot}, func(t *testing.T, a agent) {
		_, c := withKey(t, a, "?result_chars=18000")
		if parts := readAll(t, c, asSent); parts != 5 {
			t.Errorf("the list came in %d parts, want 5", parts)
		}
		c.end()
	})
}

func TestALargerCapLetsAScriptCountInOneCall(t *testing.T) {
	forEach(t, []agent{codex}, func(t *testing.T, a agent) {
		_, c := withKey(t, a, "?result_chars=200000")
		count := fmt.Sprintf(`text((await tools.%s({})).structuredContent.result.length + " issues")`,
			c.nameOf("list_issues"))
		contains(t, c.script(count), "654 issues")
		c.end()
	})
}

func newIssueArgs(title string) object { return object{"requestBody": object{"title": title}} }

func writes(t *testing.T, h *host, c *conversation) {
	args := newIssueArgs("Prices lose their € sign")
	if c.program == gemini.program {
		// Gemini CLI offers the model this argument on every tool, and passes it on.
		contains(t, c.describe("create_issue"), "wait_for_previous")
		args["wait_for_previous"] = true
	}
	contains(t, c.call("create_issue", args), `{"id":655,"title":"Prices lose their € sign"}`)
	h.want(t, 1, user+" filed Prices lose their € sign")
}

func getsUsableErrors(t *testing.T, h *host, c *conversation) {
	contains(t, c.call("create_issue", newIssueArgs(title(1))), "409", "issue 1 already has that title")
	contains(t, c.call("list_issues", object{"limit": 5000}), "limit", "987")
	h.want(t, 1, user+" filed")
}

var approvalLink = regexp.MustCompile(`http://\S+/mcp/approve\?request=\w+`)

func isStoppedByAConfirmation(t *testing.T, h *host, c *conversation, tool string, id int) {
	args, deleted := object{"id": id}, fmt.Sprint("deleted ", id)
	stopped := c.call(tool, args)
	contains(t, stopped, "Nothing was done", tool)
	h.want(t, 0, deleted)
	if c.program == copilot.program {
		// With no terminal, Copilot CLI declines every question by itself.
		contains(t, stopped, "the client did because it could not ask them", "Do not retry")
		return
	}

	h.approve(t, approvalLink.FindString(stopped))
	h.want(t, 0, deleted)
	contains(t, c.call(tool, args), "The issue is gone")
	h.want(t, 1, deleted)

	if again := c.call(tool, args); !approvalLink.MatchString(again) {
		t.Errorf("the same call did not need a new approval: %s", again)
	}
	h.want(t, 1, deleted)
}
