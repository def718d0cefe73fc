package app

import (
	"context"
	"database/sql"
	"net/http"
	"strconv"
	"strings"
	"time"
)

var (
	statuses   = []string{"open", "in_progress", "closed"}
	unfinished = statuses[:2]
	priorities = []string{"urgent", "high", "normal", "low"}
)

// Issue is an issue as a list shows it.
type Issue struct {
	ID        int64     `json:"id"`
	Project   string    `json:"project"`
	Title     string    `json:"title"`
	Status    string    `json:"status" enum:"open,in_progress,closed"`
	Priority  string    `json:"priority" enum:"urgent,high,normal,low"`
	Assignee  string    `json:"assignee,omitempty" doc:"Absent if nobody has it."`
	Labels    []string  `json:"labels"`
	UpdatedAt time.Time `json:"updated_at"`
}

const issueColumns = `id, project, title, status, priority, assignee, updated_at,
	(SELECT string_agg(name, ' ' ORDER BY name) FROM labels WHERE issue = issues.id)`

func (i *Issue) columns() []any {
	return []any{&i.ID, &i.Project, &i.Title, &i.Status, &i.Priority, &i.Assignee,
		(*unixTime)(&i.UpdatedAt), (*words)(&i.Labels)}
}

// words scans a list that is joined by spaces.
type words []string

func (w *words) Scan(column any) error {
	var joined sql.NullString
	err := joined.Scan(column)
	*w = strings.Fields(joined.String)
	return err
}

// IssueDetail is the whole of an issue.
type IssueDetail struct {
	Issue
	Body      string    `json:"body"`
	Author    string    `json:"author"`
	CreatedAt time.Time `json:"created_at"`
	Comments  []Comment `json:"comments" doc:"Oldest first."`
}

// Comment is a remark on an issue.
type Comment struct {
	Author    string    `json:"author"`
	Body      string    `json:"body"`
	CreatedAt time.Time `json:"created_at"`
}

type issueRef struct {
	ID int64 `path:"id" minimum:"1" doc:"The issue's number."`
}

func issueID(r *http.Request) (int64, error) {
	id, err := strconv.ParseInt(r.PathValue("id"), 10, 64)
	if err != nil {
		return 0, invalid("an issue's id is a whole number")
	}
	return id, nil
}

func (a *App) getIssue(r *http.Request) (IssueDetail, error) {
	id, err := issueID(r)
	if err != nil {
		return IssueDetail{}, err
	}
	return readIssue(r.Context(), a.db, id)
}

func readIssue(ctx context.Context, db querier, id int64) (issue IssueDetail, err error) {
	err = db.QueryRowContext(ctx, `SELECT `+issueColumns+`, body, author, created_at FROM issues WHERE id = $1`, id).
		Scan(append(issue.columns(), &issue.Body, &issue.Author, (*unixTime)(&issue.CreatedAt))...)
	if err != nil {
		return issue, orNotFound(err, "there is no issue %d", id)
	}
	issue.Comments, err = queryAll(ctx, db, func(c *Comment) []any {
		return []any{&c.Author, &c.Body, (*unixTime)(&c.CreatedAt)}
	},
		`SELECT author, body, created_at FROM comments WHERE issue = $1 ORDER BY id`, id)
	return issue, err
}

// changeIssue runs change while it holds the issue in r's path, and logs the
// action that it returns in the same transaction.
func (a *App) changeIssue(r *http.Request, change func(*sql.Tx, int64) (action string, err error)) error {
	id, err := issueID(r)
	if err != nil {
		return err
	}
	ctx := r.Context()
	return a.transact(ctx, func(tx *sql.Tx) error {
		err := tx.QueryRowContext(ctx, `UPDATE issues SET updated_at = $1 WHERE id = $2 RETURNING id`,
			time.Now().Unix(), id).Scan(&id)
		if err != nil {
			return orNotFound(err, "there is no issue %d", id)
		}
		action, err := change(tx, id)
		if err != nil {
			return err
		}
		return record(ctx, tx, id, action)
	})
}

func (a *App) deleteIssue(r *http.Request) (struct{}, error) {
	return struct{}{}, a.changeIssue(r, func(tx *sql.Tx, id int64) (string, error) {
		var title string
		err := tx.QueryRowContext(r.Context(), `DELETE FROM issues WHERE id = $1 RETURNING title`, id).Scan(&title)
		return "deleted the issue: " + title, err
	})
}

type addCommentInput struct {
	issueRef
	Body newComment
}

type newComment struct {
	Body string `json:"body" minLength:"1" maxLength:"10000"`
}

func (a *App) addComment(r *http.Request) (Comment, error) {
	var in newComment
	if err := decodeBody(r, &in); err != nil {
		return Comment{}, err
	}
	if err := checkText("body", &in.Body, 1, 10000); err != nil {
		return Comment{}, err
	}
	comment := Comment{Author: who(r.Context()).User, Body: in.Body, CreatedAt: time.Now().UTC().Truncate(time.Second)}
	return comment, a.changeIssue(r, func(tx *sql.Tx, id int64) (string, error) {
		_, err := tx.ExecContext(r.Context(),
			`INSERT INTO comments (issue, author, body, created_at) VALUES ($1, $2, $3, $4)`,
			id, comment.Author, comment.Body, comment.CreatedAt.Unix())
		return "commented", err
	})
}
