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
	// SQL runs unchanged on both databases, and can safely run twice. It ends by
	// recording its version, so that [Store.Migrate] knows that it has run.
	SQL string
}

const recordVersion = `
CREATE TABLE IF NOT EXISTS portico_migrations (version BIGINT NOT NULL PRIMARY KEY);
INSERT INTO portico_migrations (version) VALUES (%d) ON CONFLICT DO NOTHING;
`

// Migrations returns the schema's steps in order, for a host that applies
// them with its own tool in place of [Store.Migrate].
func Migrations() []Migration {
	// Neither read can fail, because the files are embedded.
	files, _ := migrationFiles.ReadDir("migrations")
	steps := make([]Migration, len(files))
	for i, file := range files {
		text, _ := migrationFiles.ReadFile("migrations/" + file.Name())
		steps[i] = Migration{
			Version: i + 1, Name: strings.TrimSuffix(file.Name(), ".sql"),
			SQL: string(text) + fmt.Sprintf(recordVersion, i+1),
		}
	}
	return steps
}

// migrationLock is the PostgreSQL advisory lock that Migrate holds: "portico" in ASCII.
const migrationLock = 0x706f727469636f

// Migrate applies the steps that the database lacks, all or none, and records
// them in portico_migrations. Replicas may call it at the same moment. A
// database that is current, or that a newer release has migrated, is only read,
// so a role that cannot create tables may call it too.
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
	applied, err := s.version(ctx, tx)
	if err != nil {
		return err
	}
	for _, step := range Migrations() {
		if step.Version <= applied {
			continue
		}
		_, err := tx.ExecContext(ctx, step.SQL)
		if hasState(err, insufficientPrivilege) {
			err = fmt.Errorf("%w: run Migrate once as the role that owns the tables, "+
				"or apply sqlstore.Migrations with your own tool", err)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", step.Name, err)
		}
	}
	return nil
}

// version returns the last step that was applied, or 0. It creates nothing:
// PostgreSQL wants the right to create a table even if the table exists.
func (s *Store) version(ctx context.Context, tx *sql.Tx) (applied int, err error) {
	tables := `SELECT COUNT(*) FROM sqlite_master WHERE name = 'portico_migrations'`
	if s.dialect == Postgres {
		// A role that can create tables in its first schema keeps its tables there. Any other role
		// uses the tables that it can see.
		tables = `SELECT COUNT(*) FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
			WHERE c.oid = to_regclass('portico_migrations')
			AND (n.nspname = current_schema() OR NOT has_schema_privilege(current_schema(), 'CREATE'))`
	}
	var n int
	if err := tx.QueryRowContext(ctx, tables).Scan(&n); err != nil || n == 0 {
		return 0, err
	}
	err = tx.QueryRowContext(ctx, `SELECT COALESCE(MAX(version), 0) FROM portico_migrations`).Scan(&applied)
	return applied, err
}
