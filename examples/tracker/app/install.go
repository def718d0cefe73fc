package app

import (
	"context"
	"crypto/rand"
	"database/sql"
	_ "embed"
	"strings"

	"golang.org/x/crypto/bcrypt"

	"github.com/portico/portico/apikey"
	"github.com/portico/portico/caller"
	"github.com/portico/portico/store/sqlstore"
)

//go:embed schema.sql
var schema string

// install makes and fills the tables if they are new, and returns the secrets
// to use. Replicas take turns, so they find the same generated secret.
func (a *App) install(ctx context.Context, dialect sqlstore.Dialect, secrets string) (string, error) {
	script := strings.ReplaceAll(schema, "{{serial}}", "INTEGER PRIMARY KEY AUTOINCREMENT")
	if dialect == sqlstore.Postgres {
		script = "SELECT pg_advisory_xact_lock(hashtext('tracker'));\n" +
			strings.ReplaceAll(schema, "{{serial}}", "BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY")
	}
	err := a.transact(ctx, func(tx *sql.Tx) error {
		if _, err := tx.ExecContext(ctx, script); err != nil {
			return err
		}
		const setOnce = `INSERT INTO settings (name, value) VALUES ($1, $2) ON CONFLICT DO NOTHING`
		empty, err := changed(tx.ExecContext(ctx, setOnce, "seeded", "yes"))
		if err == nil && empty {
			err = seed(ctx, tx)
		}
		if err == nil {
			err = indexMissing(ctx, tx)
		}
		if err != nil || secrets != "" {
			return err
		}
		if _, err := tx.ExecContext(ctx, setOnce, "secret", rand.Text()+rand.Text()); err != nil {
			return err
		}
		return tx.QueryRowContext(ctx, `SELECT value FROM settings WHERE name = 'secret'`).Scan(&secrets)
	})
	return secrets, err
}

// Credentials are available only once, because the database keeps only their hashes.
type Credentials struct {
	// Passwords holds each account's password, by account name.
	Passwords map[string]string
	// APIKey acts as admin. It is empty after a password was reset.
	APIKey string
}

// endResetAccounts ends the logins, connected apps and keys of each account whose
// password was emptied. Any of them may belong to whoever knew the old password.
func (a *App) endResetAccounts(ctx context.Context) error {
	users, err := queryAll(ctx, a.db, func(name *string) []any { return []any{name} },
		`SELECT name FROM users WHERE password = '' AND NOT EXISTS (SELECT 1 FROM settings WHERE name = 'new')`)
	if err != nil {
		return err
	}
	for _, user := range users {
		// The logins go first, since one could make a new key.
		if _, err := a.db.ExecContext(ctx, `DELETE FROM sessions WHERE user_name = $1`, user); err != nil {
			return err
		}
		if err := a.RevokeAll(ctx, "", user); err != nil {
			return err
		}
	}
	return nil
}

// issueCredentials gives a password to each account that has none. If replicas
// start together, the one that claims the first account does them all.
func (a *App) issueCredentials(ctx context.Context) (*Credentials, error) {
	issued, first := &Credentials{Passwords: map[string]string{}}, false
	err := a.transact(ctx, func(tx *sql.Tx) error {
		users, err := queryAll(ctx, tx, func(name *string) []any { return []any{name} },
			`SELECT name FROM users WHERE password = '' ORDER BY name`)
		if err != nil {
			return err
		}
		for _, user := range users {
			password := rand.Text()
			hash, err := bcrypt.GenerateFromPassword([]byte(password), bcrypt.DefaultCost)
			if err != nil {
				return err
			}
			won, err := changed(tx.ExecContext(ctx, `UPDATE users SET password = $1 WHERE name = $2 AND password = ''`,
				string(hash), user))
			if !won {
				return err
			}
			issued.Passwords[user] = password
		}
		first, err = changed(tx.ExecContext(ctx, `DELETE FROM settings WHERE name = 'new'`))
		return err
	})
	if err != nil || len(issued.Passwords) == 0 {
		return nil, err
	}
	if !first {
		return issued, nil
	}
	admin := caller.NewContext(ctx, caller.Identity{Kind: caller.Session, User: "admin"})
	issued.APIKey, _, err = a.Keys().Create(admin, apikey.Spec{Name: "First start", Permissions: []string{caller.All}})
	return issued, err
}
