package app

import (
	"log/slog"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/mcpapi/mcptest"
	"github.com/portico/portico/skills"
	"github.com/portico/portico/skills/skilleval"
)

const endpoint = "https://tracker.example.com/mcp"

func newApp(t *testing.T) *App {
	t.Helper()
	t.Parallel()
	return startApp(t, t.TempDir())
}

func startApp(t *testing.T, dir string) *App {
	t.Helper()
	a, err := New(t.Context(), Config{
		PublicURL: "https://tracker.example.com", DataDir: dir, Logger: slog.New(slog.DiscardHandler),
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { a.Close() })
	return a
}

func connect(t *testing.T, a *App, user string) *mcptest.Client {
	t.Helper()
	return mcptest.Connect(t, a, endpoint, caller.Identity{User: user, Permissions: roles[user], CanWrite: true})
}

func contains(t *testing.T, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) {
		t.Errorf("want %q in: %s", want, got)
	}
}

func TestContract(t *testing.T) {
	a := newApp(t)
	connect(t, a, "admin").Call("add_comment", `{"id":1,"body":"So that the log has an entry."}`, nil)
	mcptest.Check(t, a, caller.Identity{User: "admin", Permissions: roles["admin"]})
	mcptest.Snapshot(t, a, "testdata/tools.json")

	config := a.Endpoint().Config()
	for _, finding := range skills.Lint(config.Skills) {
		t.Error(finding)
	}
	scenarios, err := skilleval.Load(os.DirFS("scenarios"))
	if err != nil || len(scenarios) != 5 {
		t.Fatalf("%d scenarios, %v", len(scenarios), err)
	}
	if err := skilleval.Validate(config, scenarios); err != nil {
		t.Error(err)
	}
}

func TestAnIssuesLife(t *testing.T) {
	a := newApp(t)
	c := mcptest.ConnectWithToken(t, a, endpoint, a.FirstStart.APIKey)
	var issue IssueDetail
	c.Call("create_issue",
		`{"project":"web","title":"Coupon's 100% off","assignee":"me","labels":["bug"]}`, &issue)
	if issue.ID != 301 || issue.Assignee != "admin" || issue.Priority != "normal" {
		t.Errorf("created %+v", issue)
	}
	var list IssueList
	c.Call("list_issues", `{"q":"% COUPON'S"}`, &list)
	if list.Total != 1 {
		t.Errorf("found %+v, want the one new issue", list)
	}
	c.Call("update_issue",
		`{"id":301,"assignee":"","priority":"high","add_labels":["design"],"remove_labels":["bug"]}`,
		nil)
	c.Call("close_as_duplicate", `{"duplicate":301,"original":1}`, nil)
	issue = IssueDetail{}
	c.Call("get_issue", `{"id":301}`, &issue)
	if issue.Status != "closed" || issue.Assignee != "" || issue.Title != "Coupon's 100% off" ||
		!slices.Equal(issue.Labels, []string{"design", "duplicate"}) || len(issue.Comments) != 1 {
		t.Errorf("after the changes: %+v", issue)
	}
	contains(t, c.CallError("close_as_duplicate", `{"duplicate":1,"original":301}`),
		"301 is already closed as a duplicate")
	c.Approve("delete_issue", `{"id":301}`, nil)
	contains(t, c.CallError("get_issue", `{"id":301}`), "there is no issue 301")

	var log []Activity
	c.Call("list_activity", `{"issue":301}`, &log)
	if len(log) != 5 || slices.ContainsFunc(log,
		func(e Activity) bool { return e.User != "admin" || e.Via != "api_key" || e.AgentName != "First start" }) {
		t.Fatalf("want five changes by admin's key, got %+v", log)
	}
	contains(t, log[3].Action, `priority from "normal" to "high"`)
}

func TestARefusedCallChangesNothing(t *testing.T) {
	a := newApp(t)
	admin := connect(t, a, "admin")
	contains(t, connect(t, a, "viewer").CallError("update_issue", `{"id":1,"status":"closed"}`),
		writeIssues)
	contains(t, connect(t, a, "developer").CallError("delete_issue", `{"id":1}`), deleteIssues)
	for _, c := range [][3]string{
		{"create_issue", `{"project":"WEB","title":"x","assignee":"nobody"}`, `no user "nobody"`},
		{"create_issue", `{"project":"WEB","title":"a\u0000b"}`, "title must be text"},
		{"create_issue", `{"project":"NONE","title":"x"}`, `no project "NONE"`},
		{"create_project", `{"key":"WEB","name":"Again"}`, "already a project WEB"},
		{"close_as_duplicate", `{"duplicate":1,"original":999}`, "no issue 999"},
		{"close_as_duplicate", `{"duplicate":1,"original":1}`, "itself"},
	} {
		contains(t, admin.CallError(c[0], c[1]), c[2])
	}
	var log []Activity
	var list IssueList
	admin.Call("list_activity", nil, &log)
	admin.Call("list_issues", nil, &list)
	if len(log) > 0 || list.Total != 300 {
		t.Errorf("%d issues, and the log has %+v", list.Total, log)
	}
}

func TestReportsAgreeWithTheIssues(t *testing.T) {
	c := connect(t, newApp(t), "developer")
	unowned, mine, all := 0, 0, 0
	for page := 1; page != 0; {
		var list IssueList
		c.Call("list_issues", map[string]int{"page": page, "limit": 70}, &list)
		for _, i := range list.Issues {
			if i.Project == "OPS" && i.Status != "closed" && i.Assignee == "" &&
				(i.Priority == "urgent" || i.Priority == "high") {
				unowned++
			}
			if i.Assignee == "developer" && i.Status != "closed" {
				mine++
			}
		}
		page, all = list.NextPage, all+len(list.Issues)
	}
	var h health
	var work myWork
	c.Call("check_project_health", `{"project":"OPS"}`, &h)
	c.Call("get_my_work", nil, &work)
	if all != 300 || h.Unowned.Total != unowned || work.InProgress.Total+work.ToStart.Total != mine {
		t.Errorf("%d issues, %d unowned and %d mine, but the reports are %+v and %+v", all, unowned, mine, h, work)
	}
}

func TestDiagnosisPrompt(t *testing.T) {
	c := connect(t, newApp(t), "viewer")
	prompt, err := c.Session.GetPrompt(t.Context(), &mcp.GetPromptParams{
		Name: "diagnose_project", Arguments: map[string]string{"project": "OPS"},
	})
	if err != nil {
		t.Fatal(err)
	}
	text := prompt.Messages[0].Content.(*mcp.TextContent).Text
	contains(t, text, `project "OPS"`)
	contains(t, text, "check_project_health with idle_days 30")
}
