package app

import (
	"net/http"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/toolcatalog"
)

// addRoutes registers the REST API, and makes a tool of each route.
func (a *App) addRoutes(mux *http.ServeMux, catalog *toolcatalog.Catalog) {
	// A route and its tool share one list of permissions, so they cannot disagree.
	route := func(toolset *toolcatalog.Toolset, pattern string, handler http.Handler, tool toolcatalog.Tool) {
		mux.Handle(toolset.Handle(pattern, caller.Require(tool.Permissions...)(handler), tool))
	}

	issues := catalog.Toolset("issues").WithSkill("triage")
	route(issues, "GET /api/issues", serveJSON(a, a.listIssues), toolcatalog.Tool{
		Name: "list_issues", Title: "Search issues",
		Description: "Searches and filters issues, without their descriptions or comments. Use it to find an " +
			"issue's id, and to look for a duplicate before creating one.",
		Input: listIssuesInput{}, Output: IssueList{}, Permissions: []string{readIssues},
	})
	route(issues, "GET /api/issues/{id}", serveJSON(a, a.getIssue), toolcatalog.Tool{
		Name: "get_issue", Title: "Read an issue",
		Description: "Returns one issue with its description and comments.",
		Input:       issueRef{}, Output: IssueDetail{}, Permissions: []string{readIssues},
	})
	route(issues, "POST /api/projects/{project}/issues", serveJSON(a, a.createIssue), toolcatalog.Tool{
		Name: "create_issue", Title: "Create an issue",
		Description: "Opens an issue in a project. Search with list_issues first.",
		Input:       projectRef{}, Body: newIssue{}, Flat: true, Output: IssueDetail{},
		Permissions: []string{writeIssues}, Destructive: new(false),
	})
	route(issues, "PATCH /api/issues/{id}", serveJSON(a, a.updateIssue), toolcatalog.Tool{
		Name: "update_issue", Title: "Change an issue",
		Description: "Edits, assigns, labels, closes or reopens an issue. What is left out stays as it is.",
		Input:       updateIssueInput{}, Flat: true, Output: IssueDetail{},
		Permissions: []string{readIssues, writeIssues}, Idempotent: new(true),
	})
	route(issues, "POST /api/issues/{id}/comments", serveJSON(a, a.addComment), toolcatalog.Tool{
		Name: "add_comment", Title: "Comment on an issue",
		Description: "Adds a comment to an issue, in the user's name. It cannot be edited or removed.",
		Input:       addCommentInput{}, Flat: true, Output: Comment{}, Permissions: []string{writeIssues},
		Destructive: new(false),
	})
	route(issues, "DELETE /api/issues/{id}", serveJSON(a, a.deleteIssue), toolcatalog.Tool{
		Name: "delete_issue", Title: "Delete an issue",
		Description: "Deletes an issue and its comments for good. It is for spam and mistakes: " +
			"close anything else with update_issue.",
		Input: issueRef{}, Output: toolcatalog.NoContent{}, Permissions: []string{readIssues, deleteIssues},
		Confirm: &toolcatalog.Confirmation{Question: askBeforeDeleting},
	})

	projects := catalog.Toolset("projects")
	route(projects, "GET /api/projects", serveJSON(a, a.listProjects), toolcatalog.Tool{
		Name: "list_projects", Title: "List projects",
		Description: "Lists the projects, with the keys that other tools take.",
		Output:      []Project{}, Permissions: []string{readIssues},
	})
	route(projects, "POST /api/projects", serveJSON(a, a.createProject), toolcatalog.Tool{
		Name: "create_project", Title: "Create a project",
		Description: "Creates an empty project. It cannot be renamed or removed.",
		Body:        Project{}, Flat: true, Output: Project{}, Permissions: []string{writeProjects},
		Destructive: new(false),
	})
	route(projects, "GET /api/labels", serveJSON(a, a.listLabels), toolcatalog.Tool{
		Name: "list_labels", Title: "List labels",
		Description: "Lists the labels in use, commonest first. Prefer one of these to a new one.",
		Output:      []Count{}, Permissions: []string{readIssues},
	})
	route(projects, "GET /api/users", serveJSON(a, a.listUsers), toolcatalog.Tool{
		Name: "list_users", Title: "List users",
		Description: "Lists the users to whom an issue can be assigned.",
		Output:      []User{}, Permissions: []string{readIssues},
	})

	reports := catalog.Toolset("reports").WithSkill("project-review")
	route(reports, "GET /api/projects/{project}/stats", serveJSON(a, a.getStats), toolcatalog.Tool{
		Name: "get_project_stats", Title: "Count a project's issues",
		Description: "Counts a project's issues by status, and its unfinished ones by priority and assignee. Use it " +
			"in place of counting pages of list_issues.",
		Input: projectRef{}, Output: Stats{}, Permissions: []string{readIssues},
	})
	route(reports, "GET /api/activity", serveJSON(a, a.listActivity), toolcatalog.Tool{
		Name: "list_activity", Title: "Read the activity log",
		Description: "Lists changes, newest first, with who made each and the app or API key that acted for them.",
		Input:       listActivityInput{}, Output: []Activity{}, Permissions: []string{readActivity},
	})
}
