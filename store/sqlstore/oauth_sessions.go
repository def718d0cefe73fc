package sqlstore

import (
	"context"
	"database/sql"
	"slices"
	"time"

	"github.com/portico/portico/oauthas"
)

const sessionColumns = `id, ` + grantColumns + `, salt, created_at,
	generation, secret_version, retired, refreshed_at, expires_at`

func insertSession(ctx context.Context, tx *sql.Tx, v *oauthas.Session) error {
	_, err := tx.ExecContext(ctx, `INSERT INTO portico_oauth_sessions (`+sessionColumns+
		`) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13)`,
		v.ID, v.Tenant, v.User, asJSON{sessionClientOf(v)}, v.Resource, string(v.Access), v.Salt, millis{&v.CreatedAt},
		v.Generation, v.SecretVersion, asJSON{&v.Retired}, millis{&v.RefreshedAt}, millis{&v.ExpiresAt})
	return err
}

func scanSession(row scanner) (v oauthas.Session, err error) {
	var client sessionClient
	err = row.Scan(&v.ID, &v.Tenant, &v.User, asJSON{&client}, &v.Resource, &v.Access, &v.Salt, millis{&v.CreatedAt},
		&v.Generation, &v.SecretVersion, asJSON{&v.Retired}, millis{&v.RefreshedAt}, millis{&v.ExpiresAt})
	client.copyTo(&v)
	return v, err
}

// Session implements [oauthas.Store].
func (s *Store) Session(ctx context.Context, id string) (oauthas.Session, error) {
	v, err := s.sessions.get(ctx, s, id)
	v.Retired, v.Client.JWKS = slices.Clone(v.Retired), slices.Clone(v.Client.JWKS)
	return found(v, err)
}

// Sessions implements [oauthas.Store].
func (s *Store) Sessions(ctx context.Context, tenant, user string) ([]oauthas.Session, error) {
	return queryAll(ctx, s, scanSession,
		`SELECT `+sessionColumns+` FROM portico_oauth_sessions WHERE tenant = $1 AND user_id = $2`, tenant, user)
}

// RotateSession implements [oauthas.Store].
func (s *Store) RotateSession(ctx context.Context, id string, next oauthas.Rotation) error {
	return s.transact(ctx, func(tx *sql.Tx) error {
		err := won(changed(tx.ExecContext(ctx, `UPDATE portico_oauth_sessions
			SET generation = $1, secret_version = $2, retired = $3, refreshed_at = $4, expires_at = $5
			WHERE id = $6 AND generation = $7`,
			next.Generation, next.SecretVersion, asJSON{&next.Retired}, millis{&next.RefreshedAt},
			millis{&next.ExpiresAt}, id, next.Generation-1)))
		if err != nil {
			return err
		}
		return s.amend(ctx, tx, id, func(d *sessionDetails) { d.AuthMethod = next.AuthMethod })
	})
}

// TouchSession implements [oauthas.Store].
func (s *Store) TouchSession(ctx context.Context, id string, at, stale time.Time) error {
	return s.transact(ctx, func(tx *sql.Tx) error {
		return s.amend(ctx, tx, id, func(d *sessionDetails) {
			if !fromMillis(d.LastUsedAt).After(stale) {
				d.LastUsedAt = toMillis(at)
			}
		})
	})
}

// DeleteSession implements [oauthas.Store].
func (s *Store) DeleteSession(ctx context.Context, id string) error {
	_, err := s.exec(ctx, `DELETE FROM portico_oauth_sessions WHERE id = $1`, id)
	return err
}

// DeleteSessions implements [oauthas.Store].
func (s *Store) DeleteSessions(ctx context.Context, tenant, user string) error {
	return s.transact(ctx, func(tx *sql.Tx) error {
		// Codes go first: that waits for a redemption under way, whose session is then seen.
		_, err := tx.ExecContext(ctx, `DELETE FROM portico_oauth_codes WHERE tenant = $1 AND user_id = $2`,
			tenant, user)
		if err != nil {
			return err
		}
		_, err = tx.ExecContext(ctx, `DELETE FROM portico_oauth_sessions WHERE tenant = $1 AND user_id = $2`,
			tenant, user)
		return err
	})
}

const insertAssertion = `INSERT INTO portico_oauth_assertions (id, expires_at) VALUES ($1, $2) ON CONFLICT DO NOTHING`

// UseAssertion implements [oauthas.Store].
func (s *Store) UseAssertion(ctx context.Context, id string, expires time.Time) error {
	return won(s.exec(ctx, insertAssertion, id, millis{&expires}))
}

// OpenSession implements [oauthas.Store].
func (s *Store) OpenSession(ctx context.Context, assertionID string, expires time.Time, session oauthas.Session) error {
	return s.transact(ctx, func(tx *sql.Tx) error {
		// The new row holds a racing call back until the session is committed.
		if err := won(changed(tx.ExecContext(ctx, insertAssertion, assertionID, millis{&expires}))); err != nil {
			return err
		}
		return insertSession(ctx, tx, &session)
	})
}

// Purge implements [oauthas.Store].
func (s *Store) Purge(ctx context.Context, before time.Time, limit int) (int, error) {
	expired := ` WHERE expires_at < $1 ORDER BY expires_at LIMIT $2`
	if s.dialect == Postgres {
		expired += ` FOR UPDATE SKIP LOCKED` // replicas take different rows, and so cannot deadlock
	}
	total := 0
	for _, table := range []string{"portico_oauth_requests", "portico_oauth_codes",
		"portico_oauth_sessions", "portico_oauth_assertions"} {
		n, err := s.exec(ctx, `WITH expired AS MATERIALIZED (SELECT id FROM `+table+expired+
			`) DELETE FROM `+table+` WHERE id IN (SELECT id FROM expired)`, millis{&before}, limit)
		total += int(n)
		if err != nil {
			return total, err
		}
	}
	return total, nil
}
