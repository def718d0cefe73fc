package sqlstore

import (
	"context"
	"database/sql"
	"errors"

	"github.com/portico/portico/oauthas"
)

// sessionClient is the JSON in a session's column client. It also holds the
// details that have no column of their own. SQLite cannot add a column in a step
// that may run twice, and a second table would cost every request a join.
type sessionClient struct {
	oauthas.Client
	Details sessionDetails `json:"session,omitzero"`
}

type sessionDetails struct {
	Provider    string `json:"provider,omitempty"`
	Destination string `json:"destination,omitempty"`
	Loopback    bool   `json:"loopback,omitempty"`
	AuthMethod  string `json:"auth_method,omitempty"`
	LastUsedAt  int64  `json:"last_used_at,omitempty"` // as a column would have it
}

func sessionClientOf(v *oauthas.Session) *sessionClient {
	return &sessionClient{v.Client, sessionDetails{
		Provider: v.Provider, Destination: v.Destination, Loopback: v.Loopback, AuthMethod: v.AuthMethod,
		LastUsedAt: toMillis(v.LastUsedAt),
	}}
}

func (c *sessionClient) copyTo(v *oauthas.Session) {
	d := c.Details
	v.Client, v.Provider, v.Destination, v.Loopback = c.Client, d.Provider, d.Destination, d.Loopback
	v.AuthMethod, v.LastUsedAt = d.AuthMethod, fromMillis(d.LastUsedAt)
}

// amend changes the details of a session, if it exists. It saves nothing if they stay the same.
func (s *Store) amend(ctx context.Context, tx *sql.Tx, id string, change func(*sessionDetails)) error {
	query := `SELECT client FROM portico_oauth_sessions WHERE id = $1`
	if s.dialect == Postgres { // on SQLite the loser of a race starts again
		query += ` FOR UPDATE`
	}
	var c sessionClient
	err := tx.QueryRowContext(ctx, query, id).Scan(asJSON{&c})
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	}
	if err != nil {
		return err
	}
	before := c.Details
	change(&c.Details)
	if c.Details == before {
		return nil
	}
	_, err = tx.ExecContext(ctx, `UPDATE portico_oauth_sessions SET client = $1 WHERE id = $2`, asJSON{&c}, id)
	return err
}
