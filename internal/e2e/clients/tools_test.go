package clients

import (
	"slices"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/portico/portico/examples/tracker/app"
	"github.com/portico/portico/internal/dbtest"
)

// The TypeScript SDK throws if a result breaks its tool's output schema.
func TestTypeScriptCallsEveryTool(t *testing.T) {
	calls := [][3]string{
		{"create_project", `{"requestBody":{"key":"NEW","name":"Nouveauté"}}`, "Nouveauté"},
		{"list_projects", `{}`, `"NEW"`},
		{"create_issue", `{"project":"new","requestBody":{"title":"It's 100% broken","assignee":"me","labels":["bug"]}}`, `"id":301`},
		{"list_issues", `{"q":"% IT'S","project":"NEW","label":"bug","status":["open"],"assignee":"me"}`, `"total":1`},
		{"list_issues", `{"limit":100,"fields":["issues.id"]}`, `{"id":300}`},
		{"update_issue", `{"id":301,"requestBody":{"priority":"high","add_labels":["design"]}}`, `["bug","design"]`},
		{"add_comment", `{"id":301,"requestBody":{"body":"Seen again."}}`, `"author":"admin"`},
		{"get_issue", `{"id":301}`, "Seen again."},
		{"get_my_work", `{}`, `"user":"admin"`},
		{"get_project_stats", `{"project":"NEW"}`, `{"name":"high","issues":1}`},
		{"check_project_health", `{"project":"WEB"}`, `"unowned":{"total":9`},
		{"close_as_duplicate", `{"duplicate":301,"original":1}`, `"status":"closed"`},
		{"list_labels", `{}`, `{"name":"duplicate","issues":1}`},
		{"list_users", `{}`, `"viewer"`},
		{"delete_issue", `{"id":301}`, ""}, // only a client on 2026-07-28 can ask
		{"list_activity", `{"issue":301}`, `"agent":"First start"`},
		{"get_skill", `{"name":"triage"}`, "# Triage"},
	}
	for _, run := range [][2]string{{"TypeScript 1", "SQLite"}, {"TypeScript 2", "SQLite"}, {"TypeScript 2", "PostgreSQL"}} {
		t.Run(run[0]+" on "+run[1], func(t *testing.T) {
			var config app.Config
			if run[1] == "PostgreSQL" {
				config.Postgres = dbtest.PostgresURL(t)
			}
			tr := startTracker(t, config)
			c := sdks[run[0]](t, settings{
				Endpoint: tr.URL + "/mcp", Key: tr.FirstStart.APIKey,
				Elicits: "form", ask: func(mcp.ElicitParams) bool { return true },
			})
			for _, name := range toolNames(t, c) {
				if !slices.ContainsFunc(calls, func(call [3]string) bool { return call[0] == name }) {
					t.Errorf("the test does not call %s", name)
				}
			}
			for _, call := range calls {
				if call[0] == "delete_issue" && run[0] == "TypeScript 1" {
					expect(t, c, call[0], call[1], true, "the user must approve")
					continue
				}
				expect(t, c, call[0], call[1], false, call[2])
			}
			expect(t, c, "get_issue", `{"id":302}`, true, "there is no issue 302")
			expect(t, c, "list_issues", `{"status":["done"]}`, true, "in_progress")
		})
	}
}
