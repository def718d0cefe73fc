package toolcatalog_test

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/portico/portico/toolcatalog"
)

type Issue struct {
	ID     int64  `json:"id"`
	Title  string `json:"title"`
	Status string `json:"status" enum:"open,closed"`
}

type listIssuesInput struct {
	Project string   `path:"project" doc:"The project's key, such as WEB."`
	Status  string   `query:"status" enum:"open,closed"`
	Labels  []string `query:"label" doc:"Only issues with all of these labels."`
	Limit   int      `query:"limit" minimum:"1" maximum:"100" default:"20"`
}

type issuePatch struct {
	Title  *string `json:"title,omitempty" maxLength:"200"`
	Status *string `json:"status,omitempty" enum:"open,closed"`
}

type updateIssueInput struct {
	ID   int64 `path:"id"`
	Body issuePatch
}

func listIssues(http.ResponseWriter, *http.Request) {}

func Example() {
	mux := http.NewServeMux()
	cat := toolcatalog.New()
	issues := cat.Toolset("issues")

	mux.HandleFunc(issues.HandleFunc("GET /api/projects/{project}/issues", listIssues, toolcatalog.Tool{
		Name:        "list_issues",
		Description: "Lists a project's issues, newest first. Use it to find an issue's id.",
		Input:       listIssuesInput{},
		Output:      []Issue{},
		Permissions: []string{"issues:read"},
	}))

	fmt.Println(cat.Check())
	// Output: <nil>
}

func ExampleCatalog_Check() {
	cat := toolcatalog.New()
	cat.Toolset("issues").Describe("GET /api/issues/{id}", toolcatalog.Tool{Name: "get_issue"})
	fmt.Println(cat.Check())
	// Output:
	// tool "get_issue": it has no description; set Description to what it does and when to use it
	// tool "get_issue": the wildcard "id" in /api/issues/{id} has no field; add one to Input with the tag path:"id"
}

func ExampleAddFunc() {
	cat := toolcatalog.New()
	issues := cat.Toolset("issues")

	type closeInput struct {
		ID int64 `json:"id" doc:"The issue to close."`
	}
	toolcatalog.AddFunc(issues, func(ctx context.Context, in closeInput) (Issue, error) {
		var issue Issue
		patch := updateIssueInput{ID: in.ID, Body: issuePatch{Status: new("closed")}}
		err := toolcatalog.Call(ctx, "PATCH /api/issues/{id}", patch, &issue)
		if toolcatalog.Status(err) == http.StatusNotFound {
			return issue, toolcatalog.Errorf("no issue %d; find its id with list_issues", in.ID)
		}
		return issue, err
	}, toolcatalog.Tool{
		Name:        "close_issue",
		Description: "Closes an issue. Prefer this to deleting one.",
		Permissions: []string{"issues:write"},
		Idempotent:  new(true),
	})

	fmt.Println(cat.Check())
	// Output: <nil>
}

func ExampleAddPrompt() {
	cat := toolcatalog.New()

	type triageInput struct {
		Project string `json:"project" doc:"The project's key."`
		Days    int    `json:"days" default:"7" minimum:"1"`
	}
	toolcatalog.AddPrompt(cat, func(_ context.Context, in triageInput) (string, error) {
		return fmt.Sprintf("Label the issues opened in %s in the last %d days.", in.Project, in.Days), nil
	}, toolcatalog.Prompt{Name: "triage", Description: "Sorts a project's new issues."})

	fmt.Println(cat.Check())
	// Output: <nil>
}

func ExampleRegisterSchema() {
	type Shape interface{ Area() float64 }
	cat := toolcatalog.New()
	toolcatalog.RegisterSchema[Shape](cat, `{"type": "object", "properties": {"kind": {"enum": ["circle", "square"]}}}`)
	fmt.Println(cat.Check())
	// Output: <nil>
}

func ExampleLint() {
	snapshot := toolcatalog.Snapshot{Tools: []toolcatalog.ToolInfo{{
		Name:        "tag_issue",
		Description: "Tags an issue.",
		InputSchema: []byte(`{"type":"object","properties":{"tags":{"type":"array"}}}`),
	}}}
	for _, fault := range toolcatalog.Lint(snapshot).Faults() {
		fmt.Println(fault)
	}
	// Output:
	// fault: tag_issue: the input schema has an array without items at #/properties/tags; add them [array-items, OpenAI, VS Code]
}

func ExampleDiff() {
	released := toolcatalog.Snapshot{Tools: []toolcatalog.ToolInfo{{
		Name:        "list_issues",
		InputSchema: []byte(`{"type":"object","properties":{"status":{"type":"string","enum":["open","closed"]}}}`),
	}}}
	current := toolcatalog.Snapshot{Tools: []toolcatalog.ToolInfo{{
		Name:        "list_issues",
		InputSchema: []byte(`{"type":"object","properties":{"status":{"type":"string","enum":["open","done"]}}}`),
	}}}
	fmt.Print(toolcatalog.Diff(released, current))
	// Output:
	// Breaking changes:
	// - list_issues: argument `status` no longer accepts "closed"
	//
	// Compatible changes:
	// - list_issues: argument `status` now also accepts "done"
}

func ExampleProgress() {
	issues := []string{"Export stops half way", "Dark mode"}
	export := func(w http.ResponseWriter, r *http.Request) {
		for i, issue := range issues {
			toolcatalog.Progress(r.Context(), float64(i), float64(len(issues)), "Exporting issues")
			fmt.Fprintln(w, issue)
		}
	}
	cat := toolcatalog.New()
	http.NewServeMux().HandleFunc(cat.Toolset("issues").HandleFunc("GET /export", export, toolcatalog.Tool{
		Name: "export_issues", Description: "Exports every issue's title.", Output: "", Timeout: 10 * time.Minute,
	}))
	fmt.Println(cat.Check())
	// Output: <nil>
}
