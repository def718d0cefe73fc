package app

import (
	"context"
	"fmt"
	"slices"

	"github.com/portico/portico/toolcatalog"
)

// addIntents adds tools that answer a whole request in one call. They use the
// REST API as their caller, so its permissions and activity log apply to them.
func addIntents(catalog *toolcatalog.Catalog) {
	issues := catalog.Toolset("issues").WithSkill("triage")
	toolcatalog.AddFunc(issues, closeAsDuplicate, toolcatalog.Tool{
		Name: "close_as_duplicate", Title: "Close a duplicate",
		Description: "Closes an issue that repeats another, labels it, and links the two with a comment on each.",
		Permissions: []string{readIssues, writeIssues},
	})

	reports := catalog.Toolset("reports").WithSkill("project-review")
	toolcatalog.AddFunc(reports, getMyWork, toolcatalog.Tool{
		Name: "get_my_work", Title: "What is on my plate",
		Description: "Returns the user's name and their ten most urgent issues in progress and still to start. Use " +
			"it for \"what should I do next?\".",
		Permissions: []string{readIssues}, ReadOnly: new(true),
	})
	toolcatalog.AddFunc(reports, checkProjectHealth, toolcatalog.Tool{
		Name: "check_project_health", Title: "Check a project's health",
		Description: "Finds what is going wrong in a project: pressing issues that nobody has, " +
			"and work that has stalled. Start here for \"how is it going?\".",
		Permissions: []string{readIssues}, ReadOnly: new(true),
	})

	toolcatalog.AddPrompt(catalog, diagnoseProject, toolcatalog.Prompt{
		Name: "diagnose_project", Title: "Diagnose a project",
		Description: "Works out why a project is falling behind, and proposes what to do. It changes nothing.",
		Permissions: []string{readIssues},
	})
}

type duplicateInput struct {
	Duplicate int64 `json:"duplicate" minimum:"1" doc:"The issue to close."`
	Original  int64 `json:"original" minimum:"1" doc:"The issue that stays."`
}

func closeAsDuplicate(ctx context.Context, in duplicateInput) (issue Issue, err error) {
	if in.Duplicate == in.Original {
		return issue, toolcatalog.Errorf("an issue cannot be a duplicate of itself")
	}
	for _, id := range []int64{in.Original, in.Duplicate} {
		if err := toolcatalog.Call(ctx, "GET /api/issues/{id}", issueRef{id}, &issue); err != nil {
			return issue, err
		}
		if issue.Status == "closed" && slices.Contains(issue.Labels, "duplicate") {
			return issue, toolcatalog.Errorf(
				"issue %d is already closed as a duplicate: its comments name the original", id)
		}
	}
	// Closing comes last, so that a call which fails part-way can be made again.
	for _, comment := range []addCommentInput{
		{issueRef{in.Duplicate}, newComment{fmt.Sprintf("Duplicate of #%d.", in.Original)}},
		{issueRef{in.Original}, newComment{fmt.Sprintf("Also reported in #%d.", in.Duplicate)}},
	} {
		if err := toolcatalog.Call(ctx, "POST /api/issues/{id}/comments", comment, nil); err != nil {
			return issue, err
		}
	}
	patch := issuePatch{Status: new("closed"), AddLabels: []string{"duplicate"}}
	err = toolcatalog.Call(ctx, "PATCH /api/issues/{id}", updateIssueInput{issueRef{in.Duplicate}, patch}, &issue)
	return issue, err
}

// A selection is the first ten issues that match.
type selection struct {
	Total  int     `json:"total" doc:"How many there are. At most ten are shown."`
	Issues []Issue `json:"issues"`
}

func (s *selection) fill(ctx context.Context, filter listIssuesInput) error {
	filter.Limit = 10
	return toolcatalog.Call(ctx, "GET /api/issues", filter, s)
}

type myWork struct {
	User       string    `json:"user"`
	InProgress selection `json:"in_progress"`
	ToStart    selection `json:"to_start"`
}

func getMyWork(ctx context.Context, _ struct{}) (work myWork, err error) {
	work.User = who(ctx).User
	err = work.InProgress.fill(ctx, listIssuesInput{Assignee: "me", Status: []string{"in_progress"}, Sort: "priority"})
	if err == nil {
		err = work.ToStart.fill(ctx, listIssuesInput{Assignee: "me", Status: []string{"open"}, Sort: "priority"})
	}
	return work, err
}

type healthInput struct {
	Project  string `json:"project" minLength:"1" doc:"The project's key, such as WEB."`
	IdleDays int    `json:"idle_days" minimum:"1" maximum:"10000" default:"30" doc:"The days without a change after which work has stalled."`
}

type health struct {
	Stats   Stats     `json:"stats"`
	Unowned selection `json:"unowned" doc:"Unfinished urgent and high issues that nobody has."`
	Stalled selection `json:"stalled" doc:"In progress but idle, longest first."`
}

func checkProjectHealth(ctx context.Context, in healthInput) (h health, err error) {
	err = toolcatalog.Call(ctx, "GET /api/projects/{project}/stats", projectRef{in.Project}, &h.Stats)
	if err == nil {
		err = h.Unowned.fill(ctx, listIssuesInput{
			Project: in.Project, Status: unfinished, Priority: []string{"urgent", "high"},
			Assignee: "none", Sort: "priority",
		})
	}
	if err == nil {
		err = h.Stalled.fill(ctx, listIssuesInput{
			Project: in.Project, Status: []string{"in_progress"}, IdleDays: in.IdleDays, Sort: "idlest",
		})
	}
	return h, err
}

func diagnoseProject(_ context.Context, in healthInput) (string, error) {
	return fmt.Sprintf(`Find out why the project %q is falling behind. Change nothing.

1. Read the project-review skill with get_skill.
2. Call check_project_health with idle_days %d.
3. Read the three longest-stalled issues with get_issue: their comments may say what blocks them.
4. Name the likeliest cause, the issues that show it, and up to three changes for me to approve.`,
		in.Project, in.IdleDays), nil
}
