package sqlstore

import (
	"context"
	"database/sql"
	"errors"

	"github.com/portico/portico/oauthas"
)

var _ oauthas.Store = (*Store)(nil)

const (
	grantColumns   = `tenant, user_id, client, resource, access`
	requestColumns = `id, ` + grantColumns + `, redirect_uri, state, challenge, browser, expires_at`
	codeColumns    = `id, ` + grantColumns + `, redirect_uri, challenge, session_id, spent, expires_at`
)

// CreateRequest implements [oauthas.Store].
func (s *Store) CreateRequest(ctx context.Context, r oauthas.Request) error {
	_, err := s.exec(ctx,
		`INSERT INTO portico_oauth_requests (`+requestColumns+`) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)`,
		r.ID, r.Tenant, r.User, asJSON{&r.Client}, r.Resource, string(r.Access), r.RedirectURI,
		r.State, r.Challenge, r.Browser, millis{&r.ExpiresAt})
	return err
}

// Request implements [oauthas.Store].
func (s *Store) Request(ctx context.Context, id string) (oauthas.Request, error) {
	return found(queryRow(ctx, s, func(row scanner) (r oauthas.Request, err error) {
		err = row.Scan(&r.ID, &r.Tenant, &r.User, asJSON{&r.Client}, &r.Resource, &r.Access,
			&r.RedirectURI, &r.State, &r.Challenge, &r.Browser, millis{&r.ExpiresAt})
		return r, err
	}, `SELECT `+requestColumns+` FROM portico_oauth_requests WHERE id = $1`, id))
}

// AnswerRequest implements [oauthas.Store].
func (s *Store) AnswerRequest(ctx context.Context, id string, c *oauthas.Code) error {
	return s.transact(ctx, func(tx *sql.Tx) error {
		err := won(changed(tx.ExecContext(ctx, `DELETE FROM portico_oauth_requests WHERE id = $1`, id)))
		if err != nil || c == nil {
			return err
		}
		_, err = tx.ExecContext(ctx,
			`INSERT INTO portico_oauth_codes (`+codeColumns+`) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)`,
			c.ID, c.Tenant, c.User, asJSON{&c.Client}, c.Resource, string(c.Access), c.RedirectURI,
			c.Challenge, c.SessionID, c.Spent, millis{&c.ExpiresAt})
		return err
	})
}

// Code implements [oauthas.Store].
func (s *Store) Code(ctx context.Context, id string) (oauthas.Code, error) {
	return found(queryRow(ctx, s, func(row scanner) (c oauthas.Code, err error) {
		err = row.Scan(&c.ID, &c.Tenant, &c.User, asJSON{&c.Client}, &c.Resource, &c.Access,
			&c.RedirectURI, &c.Challenge, &c.SessionID, &c.Spent, millis{&c.ExpiresAt})
		return c, err
	}, `SELECT `+codeColumns+` FROM portico_oauth_codes WHERE id = $1`, id))
}

// SpendCode implements [oauthas.Store].
func (s *Store) SpendCode(ctx context.Context, id string, session *oauthas.Session) error {
	return s.transact(ctx, func(tx *sql.Tx) error {
		// The row's lock holds a racing call back until the session is committed.
		err := won(changed(tx.ExecContext(ctx,
			`UPDATE portico_oauth_codes SET spent = TRUE WHERE id = $1 AND NOT spent`, id)))
		if err != nil || session == nil {
			return err
		}
		return insertSession(ctx, tx, session)
	})
}

// found gives a missing row the error that oauthas expects.
func found[T any](v T, err error) (T, error) {
	if errors.Is(err, sql.ErrNoRows) {
		err = oauthas.ErrNotFound
	}
	return v, err
}

// won returns oauthas.ErrConflict if a conditional write changed no row, and otherwise the write's error.
func won(rows int64, err error) error {
	if err == nil && rows == 0 {
		return oauthas.ErrConflict
	}
	return err
}
