package app

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"time"

	_ "github.com/jackc/pgx/v5/stdlib" // the "pgx" driver
	_ "modernc.org/sqlite"             // the "sqlite" driver

	"github.com/portico/portico/store/sqlstore"
)

func openDatabase(c Config) (*sql.DB, sqlstore.Dialect, error) {
	driver, source, dialect := "pgx", c.Postgres, sqlstore.Postgres
	if c.Postgres == "" {
		path := filepath.Join(c.DataDir, "tracker.db")
		if err := createPrivate(path); err != nil {
			return nil, "", fmt.Errorf("the data folder cannot be used: %w", err)
		}
		driver, dialect = "sqlite", sqlstore.SQLite
		source = "file:" + url.PathEscape(path) +
			"?_txlock=immediate&_pragma=busy_timeout(10000)&_pragma=journal_mode(wal)&_pragma=foreign_keys(on)"
	}
	db, err := sql.Open(driver, source)
	if err != nil {
		return nil, "", err
	}
	db.SetMaxOpenConns(16)
	db.SetMaxIdleConns(16)
	return db, dialect, nil
}

// createPrivate makes the file before SQLite can, which would let every user read it.
func createPrivate(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if errors.Is(err, os.ErrExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return file.Close()
}

// transact commits what f does, unless it fails.
func (a *App) transact(ctx context.Context, f func(*sql.Tx) error) error {
	tx, err := a.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // does nothing after a commit
	if err := f(tx); err != nil {
		return err
	}
	return tx.Commit()
}

// A querier is a *sql.DB or a *sql.Tx.
type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

// queryAll returns a T for each row, scanned into the fields that columns picks.
func queryAll[T any](ctx context.Context, db querier, columns func(*T) []any, query string, args ...any) ([]T, error) {
	rows, err := db.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	all := []T{}
	for rows.Next() {
		var row T
		if err := rows.Scan(columns(&row)...); err != nil {
			return nil, err
		}
		all = append(all, row)
	}
	return all, rows.Err()
}

// changed reports whether a statement changed a row.
func changed(result sql.Result, err error) (bool, error) {
	if err != nil {
		return false, err
	}
	n, err := result.RowsAffected()
	return n > 0, err
}

// unixTime scans a column of Unix seconds.
type unixTime time.Time

func (t *unixTime) Scan(column any) error {
	var seconds sql.NullInt64
	err := seconds.Scan(column)
	*t = unixTime(time.Unix(seconds.Int64, 0).UTC())
	return err
}
