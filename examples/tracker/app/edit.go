package app

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"
)

type newIssue struct {
	Title    string   `json:"title" minLength:"1" maxLength:"200"`
	Body     string   `json:"body,omitempty" maxLength:"10000" doc:"What happens, how to repeat it, and what was expected."`
	Priority *string  `json:"priority,omitempty" enum:"urgent,high,normal,low" default:"normal"`
	Assignee string   `json:"assignee,omitempty" doc:"A user's name, or \"me\"."`
	Labels   []string `json:"labels,omitempty" maxItems:"20" pattern:"^[a-z0-9-]{1,30}$"`
}

type updateIssueInput struct {
	issueRef
	Body issuePatch
}

// Labels are added and removed, not replaced, so that two edits cannot undo each other.
type issuePatch struct {
	Title        *string  `json:"title,omitempty" minLength:"1" maxLength:"200"`
	Body         *string  `json:"body,omitempty" maxLength:"10000" doc:"Replaces the whole description."`
	Status       *string  `json:"status,omitempty" enum:"open,in_progress,closed"`
	Priority     *string  `json:"priority,omitempty" enum:"urgent,high,normal,low"`
	Assignee     *string  `json:"assignee,omitempty" doc:"A user's name, \"me\", or \"\" for nobody."`
	AddLabels    []string `json:"add_labels,omitempty" maxItems:"20" pattern:"^[a-z0-9-]{1,30}$"`
	RemoveLabels []string `json:"remove_labels,omitempty" maxItems:"20" pattern:"^[a-z0-9-]{1,30}$"`
}

func (a *App) createIssue(r *http.Request) (issue IssueDetail, err error) {
	var in newIssue
	if err := decodeBody(r, &in); err != nil {
		return issue, err
	}
	ctx := r.Context()
	project, err := a.projectKey(ctx, r.PathValue("project"))
	if err != nil {
		return issue, err
	}
	err = a.transact(ctx, func(tx *sql.Tx) error {
		var id int64
		err := tx.QueryRowContext(ctx, `INSERT INTO issues (project, title, body, status, priority, author, assignee,
			created_at, updated_at)
			VALUES ($1, '', '', 'open', 'normal', $2, '', $3, $3) RETURNING id`,
			project, who(ctx).User, time.Now().Unix()).Scan(&id)
		if err != nil {
			return err
		}
		patch := issuePatch{
			Title: &in.Title, Body: &in.Body, Priority: in.Priority, Assignee: &in.Assignee, AddLabels: in.Labels,
		}
		issue, err = patch.apply(ctx, tx, id)
		if err != nil {
			return err
		}
		return record(ctx, tx, id, "opened the issue")
	})
	return issue, err
}

func (a *App) updateIssue(r *http.Request) (issue IssueDetail, err error) {
	var patch issuePatch
	if err := decodeBody(r, &patch); err != nil {
		return issue, err
	}
	err = a.changeIssue(r, func(tx *sql.Tx, id int64) (string, error) {
		before, err := readIssue(r.Context(), tx, id)
		if err == nil {
			issue, err = patch.apply(r.Context(), tx, id)
		}
		return describeChange(before, issue), err
	})
	return issue, err
}

var labelName = regexp.MustCompile(`^[a-z0-9-]{1,30}$`)

// check repeats the tags' rules, since Portico applies those only to tool calls.
func (p issuePatch) check() error {
	err := errors.Join(
		checkText("title", p.Title, 1, 200), checkText("body", p.Body, 0, 10000),
		checkText("assignee", p.Assignee, 0, 100),
		checkOneOf("status", p.Status, statuses), checkOneOf("priority", p.Priority, priorities))
	for _, labels := range [][]string{p.AddLabels, p.RemoveLabels} {
		if len(labels) > 20 ||
			slices.ContainsFunc(labels, func(label string) bool { return !labelName.MatchString(label) }) {
			return errors.Join(err,
				invalid("give at most 20 labels, each of 1 to 30 lower-case letters, digits and hyphens"))
		}
	}
	return err
}

func (p issuePatch) apply(ctx context.Context, tx *sql.Tx, id int64) (none IssueDetail, _ error) {
	if err := p.check(); err != nil {
		return none, err
	}
	if p.Assignee != nil && *p.Assignee != "" {
		name := userNamed(ctx, *p.Assignee)
		err := tx.QueryRowContext(ctx, `SELECT name FROM users WHERE name = lower($1) AND active`,
			name).Scan(p.Assignee)
		if err != nil {
			return none, orNotFound(err, "there is no user %q to assign it to: list the users", name)
		}
	}
	_, err := tx.ExecContext(ctx, `UPDATE issues SET title = COALESCE($1, title), body = COALESCE($2, body),
		status = COALESCE($3, status),
		priority = COALESCE($4, priority), assignee = COALESCE($5, assignee) WHERE id = $6`,
		p.Title, p.Body, p.Status, p.Priority, p.Assignee, id)
	if err != nil {
		return none, err
	}
	for _, label := range p.RemoveLabels {
		if _, err := tx.ExecContext(ctx, `DELETE FROM labels WHERE issue = $1 AND name = $2`, id, label); err != nil {
			return none, err
		}
	}
	for _, label := range p.AddLabels {
		_, err := tx.ExecContext(ctx, `INSERT INTO labels (issue, name) VALUES ($1, $2) ON CONFLICT DO NOTHING`,
			id, label)
		if err != nil {
			return none, err
		}
	}
	issue, err := readIssue(ctx, tx, id)
	if err != nil {
		return none, err
	}
	return issue, index(ctx, tx, issue)
}

func describeChange(before, after IssueDetail) string {
	var changes []string
	for _, field := range [][3]string{
		{"title", before.Title, after.Title},
		{"status", before.Status, after.Status},
		{"priority", before.Priority, after.Priority},
		{"assignee", before.Assignee, after.Assignee},
		{"labels", strings.Join(before.Labels, " "), strings.Join(after.Labels, " ")},
	} {
		if field[1] != field[2] {
			changes = append(changes, fmt.Sprintf("the %s from %q to %q", field[0], field[1], field[2]))
		}
	}
	if before.Body != after.Body {
		changes = append(changes, "the description")
	}
	if changes == nil {
		return "changed nothing"
	}
	return "changed " + strings.Join(changes, ", ")
}
