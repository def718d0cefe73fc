// Package sqlstore keeps OAuth sessions, API keys and approvals in the host's
// SQLite or PostgreSQL database. It imports no driver: the host opens the
// *sql.DB and closes it. Every table and index is named portico_*.
//
//	import _ "github.com/jackc/pgx/v5/stdlib"
//	...
//	db, err := sql.Open("pgx", databaseURL)
//	...
//	store := sqlstore.New(db, sqlstore.Postgres)
//	err = store.Migrate(ctx)
//
// Then use store wherever a configuration asks for a Store.
package sqlstore

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"github.com/portico/portico/apikey"
	"github.com/portico/portico/oauthas"
)

// Dialect is the kind of database.
type Dialect string

// The supported databases.
const (
	SQLite   Dialect = "sqlite"
	Postgres Dialect = "postgres"
)

// Store is an oauthas.Store, an apikey.Store and an approval.Store.
//
// Its statements are written once, in SQL that both databases read alike:
// $1 placeholders, and times as Unix milliseconds.
type Store struct {
	db       *sql.DB
	dialect  Dialect
	sessions *hotRows[oauthas.Session]
	keys     *hotRows[apikey.Record]

	// SQLite only: see sqlite.go.
	statements sync.Map // query to *sql.Stmt
	file       *semaphore.Weighted
	wal        atomic.Bool
}

// New returns a store on db. Call [Store.Migrate] before using it, or apply
// [Migrations] with the host's own tool.
func New(db *sql.DB, dialect Dialect) *Store {
	return &Store{
		db: db, dialect: dialect, file: semaphore.NewWeighted(allShares),
		sessions: newHotRows(dialect, "portico_oauth_sessions", sessionColumns, scanSession),
		keys:     newHotRows(dialect, "portico_api_keys", keyColumns, scanKey),
	}
}

// A scanner is a *sql.Row or *sql.Rows.
type scanner interface{ Scan(dest ...any) error }

// queryRow returns the one row of a query that only reads, or sql.ErrNoRows.
func queryRow[T any](
	ctx context.Context, s *Store, scan func(scanner) (T, error), query string, args ...any,
) (v T, err error) {
	err = s.shared(ctx, func() error {
		row, err := s.row(ctx, query, args...)
		if err == nil {
			v, err = scan(row)
		}
		return err
	})
	return v, err
}

// exists reports whether a query, which only reads, selects a row.
func (s *Store) exists(ctx context.Context, query string, args ...any) (bool, error) {
	if s.dialect == Postgres {
		// PostgreSQL counts the rows of a SELECT too. Unlike a query, this starts no goroutine to watch ctx.
		n, err := changed(s.db.ExecContext(ctx, query, args...))
		return n > 0, withFix(err)
	}
	_, err := queryRow(ctx, s, func(row scanner) (n int64, err error) { return n, row.Scan(&n) }, query, args...)
	if errors.Is(err, sql.ErrNoRows) {
		return false, nil
	}
	return err == nil, err
}

// queryAll returns the rows of a query that only reads.
func queryAll[T any](
	ctx context.Context, s *Store, scan func(scanner) (T, error), query string, args ...any,
) (all []T, err error) {
	err = s.shared(ctx, func() error {
		all = nil
		rows, err := s.db.QueryContext(ctx, query, args...)
		if err != nil {
			return err
		}
		defer rows.Close()
		for rows.Next() {
			v, err := scan(rows)
			if err != nil {
				return err
			}
			all = append(all, v)
		}
		return rows.Err()
	})
	return all, err
}

// A stateError is an error of pgx or lib/pq.
type stateError interface {
	error
	SQLState() string
}

// PostgreSQL's error codes.
const (
	serializationFailure  = "40001"
	insufficientPrivilege = "42501"
	undefinedTable        = "42P01"
	duplicateStatement    = "42P05"
	unknownStatement      = "26000"
)

// hasState reports whether err is PostgreSQL's, with one of the codes.
func hasState(err error, codes ...string) bool {
	failure, ok := errors.AsType[stateError](err)
	return ok && slices.Contains(codes, failure.SQLState())
}

// exec runs one statement and returns how many rows it changed.
func (s *Store) exec(ctx context.Context, query string, args ...any) (n int64, err error) {
	err = s.exclusively(ctx, func(db writer) error {
		n, err = changed(db.ExecContext(ctx, query, args...))
		return err
	})
	// Under a stricter default isolation, PostgreSQL fails the loser of a race.
	if hasState(err, serializationFailure) {
		err = s.transact(ctx, func(tx *sql.Tx) error {
			n, err = changed(tx.ExecContext(ctx, query, args...))
			return err
		})
	}
	return n, err
}

func changed(result sql.Result, err error) (int64, error) {
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

// transact commits what f does, unless it fails. On SQLite f may run again.
func (s *Store) transact(ctx context.Context, f func(*sql.Tx) error) error {
	var options sql.TxOptions
	if s.dialect == Postgres {
		// A statement that waited for a lock must see what the holder committed,
		// whatever the host's default level is.
		options.Isolation = sql.LevelReadCommitted
	}
	return s.exclusively(ctx, func(db writer) error {
		tx, err := db.BeginTx(ctx, &options)
		if err != nil {
			return err
		}
		defer func() { _ = tx.Rollback() }() // does nothing after a commit
		if err := f(tx); err != nil {
			return err
		}
		return tx.Commit()
	})
}

// withFix adds the fix to an error that comes from how the database was set up.
func withFix(err error) error {
	if err == nil {
		return nil
	}
	if hasState(err, undefinedTable) || strings.Contains(err.Error(), "no such table") { // SQLite has no code for it
		return fmt.Errorf("%w: call sqlstore's Migrate at start-up", err)
	}
	if hasState(err, duplicateStatement, unknownStatement) {
		return fmt.Errorf("%w: behind PgBouncer in transaction mode, "+
			"add default_query_exec_mode=cache_describe to pgx's URL", err)
	}
	return err
}
