package app

import (
	"context"
	"fmt"

	"github.com/portico/portico/toolcatalog"
)

// askBeforeDeleting names the issue by its real title, in case the model has the wrong one in mind.
func askBeforeDeleting(ctx context.Context, args toolcatalog.Arguments) (string, error) {
	var ref issueRef
	if err := args.Get("id", &ref.ID); err != nil {
		return "", err
	}
	var issue IssueDetail
	if err := toolcatalog.Call(ctx, "GET /api/issues/{id}", ref, &issue); err != nil {
		return "", err
	}
	switch n := len(issue.Comments); n {
	case 0:
		return fmt.Sprintf("Delete issue %d, %q?", issue.ID, issue.Title), nil
	case 1:
		return fmt.Sprintf("Delete issue %d, %q, and its comment?", issue.ID, issue.Title), nil
	default:
		return fmt.Sprintf("Delete issue %d, %q, and its %d comments?", issue.ID, issue.Title, n), nil
	}
}
