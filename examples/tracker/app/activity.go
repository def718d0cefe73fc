package app

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"math"
	"net/http"
	"time"
)

// Activity is one change: who made it, and what acted for them.
type Activity struct {
	ID        int64     `json:"id"`
	At        time.Time `json:"at"`
	User      string    `json:"user"`
	Via       string    `json:"via" doc:"session for a browser, oauth for a connected app, or api_key."`
	AgentName string    `json:"agent,omitempty" doc:"What the app or key is called."`
	Issue     int64     `json:"issue,omitempty"`
	Action    string    `json:"action"`
}

// record logs a change in the transaction that makes it.
func record(ctx context.Context, tx *sql.Tx, issue int64, action string) error {
	id := who(ctx)
	_, err := tx.ExecContext(ctx,
		`INSERT INTO activity (at, user_name, via, agent_id, agent_name, issue, action)
		VALUES ($1, $2, $3, $4, $5, $6, $7)`,
		time.Now().Unix(), id.User, string(id.Kind), cmp.Or(id.Client, id.Key), id.Label, issue, action)
	return err
}

type listActivityInput struct {
	Issue  int64 `query:"issue" minimum:"1" doc:"Only changes to this issue."`
	Before int64 `query:"before" minimum:"1" doc:"The id of the last entry seen, to get older ones."`
	Limit  int   `query:"limit" minimum:"1" maximum:"100" default:"50"`
}

type activityQuery struct{ issue, before, limit int }

func readActivityQuery(r *http.Request) (activityQuery, error) {
	issue, issueErr := queryInt(r, "issue", 0, 1, math.MaxInt)
	before, beforeErr := queryInt(r, "before", math.MaxInt, 1, math.MaxInt)
	limit, limitErr := queryInt(r, "limit", 50, 1, 100)
	return activityQuery{issue, before, limit}, errors.Join(issueErr, beforeErr, limitErr)
}

func (a *App) listActivity(r *http.Request) ([]Activity, error) {
	q, err := readActivityQuery(r)
	if err != nil {
		return nil, err
	}
	return a.activity(r.Context(), q)
}

func (a *App) activity(ctx context.Context, q activityQuery) ([]Activity, error) {
	return queryAll(ctx, a.db,
		func(e *Activity) []any {
			return []any{&e.ID, (*unixTime)(&e.At), &e.User, &e.Via, &e.AgentName, &e.Issue, &e.Action}
		},
		`SELECT id, at, user_name, via, agent_name, issue, action FROM activity
			WHERE (issue = $1 OR $1 = 0) AND id < $2 ORDER BY id DESC LIMIT $3`, q.issue, q.before, q.limit)
}

// newestOfPreviousPage returns the id of the first entry on the page before q's, or 0 if q's is the first page.
func (a *App) newestOfPreviousPage(ctx context.Context, q activityQuery) (id int64, err error) {
	err = a.db.QueryRowContext(ctx, `SELECT COALESCE(MAX(id), 0) FROM (SELECT id FROM activity
		WHERE (issue = $1 OR $1 = 0) AND id >= $2 ORDER BY id LIMIT $3) AS newer`, q.issue, q.before, q.limit).Scan(&id)
	return id, err
}
