// Package dbtest holds the tests that need a database driver, and gives each an
// empty database. It is a module of its own, so that Portico's go.mod names no
// driver and a host's driver stays at the version that the host chose.
package dbtest

import (
	"crypto/rand"
	"database/sql"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	_ "github.com/jackc/pgx/v5/stdlib" // the "pgx" driver
	_ "modernc.org/sqlite"             // the "sqlite" driver
)

// SQLitePath returns the path of a database file that does not exist yet.
func SQLitePath(t testing.TB) string { return filepath.Join(t.TempDir(), "test.db") }

// PostgresURL returns a URL for a new schema on the server in
// PORTICO_POSTGRES. Without one the test is skipped, or fails if CI is true.
func PostgresURL(t testing.TB) string {
	t.Helper()
	server := os.Getenv("PORTICO_POSTGRES")
	if server == "" {
		if os.Getenv("CI") == "true" {
			t.Fatal("PORTICO_POSTGRES is not set")
		}
		t.Skip("set PORTICO_POSTGRES to a PostgreSQL URL to run this test")
	}
	u, err := url.Parse(server)
	if err != nil {
		t.Fatal("PORTICO_POSTGRES is not a URL")
	}
	schema := "test_" + strings.ToLower(rand.Text())
	admin := Open(t, "pgx", server)
	if _, err := admin.Exec("CREATE SCHEMA " + schema); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if _, err := admin.Exec("DROP SCHEMA " + schema + " CASCADE"); err != nil {
			t.Error(err)
		}
	})
	query := u.Query()
	query.Set("search_path", schema)
	u.RawQuery = query.Encode()
	return u.String()
}

// Open opens a pool of the driver "sqlite" or "pgx", and closes it when the test ends.
func Open(t testing.TB, driver, source string) *sql.DB {
	t.Helper()
	db, err := sql.Open(driver, source)
	if err != nil {
		t.Fatal(err)
	}
	if driver == "pgx" { // packages are tested in parallel, and a server allows 100 connections
		db.SetMaxOpenConns(8)
		db.SetMaxIdleConns(8)
	}
	t.Cleanup(func() { db.Close() })
	return db
}
