package sqlstore

import (
	"context"
	"database/sql"
	"embed"
	"fmt"
	"strings"
)

//go:embed migrations/*.sql
var migrationFiles embed.FS

// Migration is one step of the schema.
type Migration struct {
	// Version counts from 1.
	Version int
	// Name is like "0001_oauth".
	Name string
	// SQL runs unchanged on both databases, and can safely run twice.
	SQL string
}

// Migrations returns the schema's steps in order, for a host that applies
// them with its own tool in place of [Store.Migrate].
func Migrations() []Migration {
	// Neither read can fail, because the files are embedded.
	files, _ := migrationFiles.ReadDir("migrations")
	steps := make([]Migration, len(files))
	for i, file := range files {
		text, _ := migrationFiles.ReadFile("migrations/" + file.Name())
		steps[i] = Migration{Version: i + 1, Name: strings.TrimSuffix(file.Name(), ".sql"), SQL: string(text)}
	}
	return steps
}

// migrationLock is the PostgreSQL advisory lock that Migrate holds: "portico" in ASCII.
const migrationLock = 0x706f727469636f

// Migrate applies the steps that the database lacks, all or none, and records
// them in portico_migrations. Replicas may call it at the same moment. A
// database that a newer release has migrated is left as it is.
func (s *Store) Migrate(ctx context.Context) error {
	if s.dialect != SQLite && s.dialect != Postgres {
		return fmt.Errorf("sqlstore: unknown dialect %q: use sqlstore.SQLite or sqlstore.Postgres", s.dialect)
	}
	var err error
	if s.dialect == SQLite {
		err = s.inspectSQLite(ctx)
	}
	if err == nil {
		err = s.transact(ctx, func(tx *sql.Tx) error { return s.migrate(ctx, tx) })
	}
	if err != nil {
		return fmt.Errorf("sqlstore: migrating a %s database: %w", s.dialect, err)
	}
	return nil
}

func (s *Store) migrate(ctx context.Context, tx *sql.Tx) error {
	// SQLite needs no lock: the loser of a race finds the file busy and starts again.
	if s.dialect == Postgres {
		if _, err := tx.ExecContext(ctx, `SELECT pg_advisory_xact_lock($1)`, int64(migrationLock)); err != nil {
			return err
		}
	}
	_, err := tx.ExecContext(ctx,
		`CREATE TABLE IF NOT EXISTS portico_migrations (version BIGINT NOT NULL PRIMARY KEY)`)
	if err != nil {
		return err
	}
	var applied int
	err = tx.QueryRowContext(ctx, `SELECT COALESCE(MAX(version), 0) FROM portico_migrations`).Scan(&applied)
	if err != nil {
		return err
	}
	for _, step := range Migrations() {
		if step.Version <= applied {
			continue
		}
		if _, err := tx.ExecContext(ctx, step.SQL); err != nil {
			return fmt.Errorf("%s: %w", step.Name, err)
		}
		_, err := tx.ExecContext(ctx, `INSERT INTO portico_migrations (version) VALUES ($1)`, step.Version)
		if err != nil {
			return err
		}
	}
	return nil
}
