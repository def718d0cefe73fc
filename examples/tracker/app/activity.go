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

func (a *App) listActivity(r *http.Request) ([]Activity, error) {
	issue, issueErr := queryInt(r, "issue", 0, 1, math.MaxInt)
	before, beforeErr := queryInt(r, "before", math.MaxInt, 1, math.MaxInt)
	limit, limitErr := queryInt(r, "limit", 50, 1, 100)
	if err := errors.Join(issueErr, beforeErr, limitErr); err != nil {
		return nil, err
	}
	return queryAll(r.Context(), a.db,
		func(e *Activity) []any {
			return []any{&e.ID, (*unixTime)(&e.At), &e.User, &e.Via, &e.AgentName, &e.Issue, &e.Action}
		},
		`SELECT id, at, user_name, via, agent_name, issue, action FROM activity
			WHERE (issue = $1 OR $1 = 0) AND id < $2 ORDER BY id DESC LIMIT $3`, issue, before, limit)
}
