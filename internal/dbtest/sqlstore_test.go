package dbtest

import (
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/portico/portico/oauthas"
	"github.com/portico/portico/store/sqlstore"
	"github.com/portico/portico/store/storetest"
)

type database struct {
	name, driver string
	dialect      sqlstore.Dialect
	source       func(testing.TB) string
	objects      string // lists the names of tables and indexes
}

const sqliteObjects = `SELECT name FROM sqlite_schema WHERE name NOT LIKE 'sqlite_%'`

var databases = []database{
	{"sqlite", "sqlite", sqlstore.SQLite, SQLitePath, sqliteObjects},
	{"sqlite-wal", "sqlite", sqlstore.SQLite, func(t testing.TB) string {
		path := SQLitePath(t)
		if _, err := Open(t, "sqlite", path).Exec(`PRAGMA journal_mode = WAL`); err != nil {
			t.Fatal(err)
		}
		return path
	}, sqliteObjects},
	{"postgres", "pgx", sqlstore.Postgres, PostgresURL,
		`SELECT relname FROM pg_class WHERE relnamespace = current_schema()::regnamespace`},
}

// store returns a new pool on the database at source.
func (d database) store(t testing.TB, source string) *sqlstore.Store {
	return migrated(t, Open(t, d.driver, source), d.dialect)
}

func forDatabases(t *testing.T, f func(*testing.T, database)) {
	for _, d := range databases {
		t.Run(d.name, func(t *testing.T) {
			t.Parallel()
			f(t, d)
		})
	}
}

// eachDatabase runs f for each kind of database. open returns an empty, migrated store.
func eachDatabase(t *testing.T, f func(t *testing.T, open func(*testing.T) *sqlstore.Store)) {
	forDatabases(t, func(t *testing.T, d database) {
		f(t, func(t *testing.T) *sqlstore.Store {
			return d.store(t, d.source(t))
		})
	})
}

func migrated(t testing.TB, db *sql.DB, dialect sqlstore.Dialect) *sqlstore.Store {
	t.Helper()
	store := sqlstore.New(db, dialect)
	if err := store.Migrate(t.Context()); err != nil {
		t.Fatal(err)
	}
	return store
}

func TestOAuth(t *testing.T) {
	eachDatabase(t, func(t *testing.T, open func(*testing.T) *sqlstore.Store) {
		storetest.OAuth(t, func(t *testing.T) oauthas.Store { return open(t) })
	})
}

// At these levels PostgreSQL fails a statement whose row changed while it waited.
func TestAWriteThatWaitedSeesTheWinnerAtAnyDefaultIsolation(t *testing.T) {
	ctx := t.Context()
	db := Open(t, "pgx", PostgresURL(t)+"&default_transaction_isolation=serializable")
	store := migrated(t, db, sqlstore.Postgres)
	ok := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	ok(errors.Join(store.CreateRequest(ctx, oauthas.Request{ID: "r"}),
		store.AnswerRequest(ctx, "r", &oauthas.Code{ID: "c"}),
		store.SpendCode(ctx, "c", &oauthas.Session{ID: "s"})))
	afterARefresh := func(write func() error) error {
		winner, err := db.Begin()
		ok(err)
		var pid int
		ok(winner.QueryRow(
			`UPDATE portico_oauth_sessions SET generation = generation + 1 RETURNING pg_backend_pid()`).Scan(&pid))
		result := make(chan error, 1)
		go func() { result <- write() }()
		for waiting := false; !waiting && len(result) == 0; time.Sleep(time.Millisecond) {
			ok(db.QueryRow(`SELECT EXISTS (SELECT FROM pg_locks WHERE NOT granted AND $1 = ANY(pg_blocking_pids(pid)))`,
				pid).Scan(&waiting))
		}
		ok(winner.Commit())
		return <-result
	}
	if err := afterARefresh(func() error {
		return store.RotateSession(ctx, "s",
			oauthas.Rotation{Generation: 1})
	}); !errors.Is(err, oauthas.ErrConflict) {
		t.Errorf("RotateSession: %v", err)
	}
	if err := afterARefresh(func() error { return store.DeleteSession(ctx, "s") }); err != nil {
		t.Errorf("DeleteSession: %v", err)
	}
}

// A stranger's document goes into a request's row, so escaping must not multiply its size.
func TestARowIsNoLargerThanItsContent(t *testing.T) {
	db := Open(t, "sqlite", SQLitePath(t))
	var r oauthas.Request
	r.Client.JWKS = []byte(`{"keys":[],"x":"` + strings.Repeat("<", 5000) + `"}`)
	var size int
	err := errors.Join(migrated(t, db, sqlstore.SQLite).CreateRequest(t.Context(), r),
		db.QueryRow(`SELECT length(client) FROM portico_oauth_requests`).Scan(&size))
	if err != nil || size > 5100 {
		t.Errorf("%d bytes, %v", size, err)
	}
}

// Each replica has its own pool and Store, so only the database orders them.
func TestReplicasStartAndWriteTogether(t *testing.T) {
	forDatabases(t, func(t *testing.T, d database) {
		source := d.source(t)
		errs := make([]error, 8)
		var wg sync.WaitGroup
		for i := range errs {
			store := sqlstore.New(Open(t, d.driver, source), d.dialect)
			wg.Go(func() {
				errs[i] = store.Migrate(t.Context())
				for n := range 5 {
					id := fmt.Sprint(i, "-", n)
					errs[i] = errors.Join(errs[i], store.CreateRequest(t.Context(), oauthas.Request{ID: id}),
						store.AnswerRequest(t.Context(), id, &oauthas.Code{ID: id}),
						store.SpendCode(t.Context(), id, &oauthas.Session{ID: id}))
					_, err := store.Session(t.Context(), id)
					errs[i] = errors.Join(errs[i], err)
				}
			})
		}
		wg.Wait()
		if err := errors.Join(errs...); err != nil {
			t.Fatal(err)
		}
	})
}

func TestExportedSQLAndNames(t *testing.T) {
	forDatabases(t, func(t *testing.T, d database) {
		db := Open(t, d.driver, d.source(t))
		for i, step := range sqlstore.Migrations() {
			if want := fmt.Sprintf("%04d_", i+1); step.Version != i+1 || !strings.HasPrefix(step.Name, want) {
				t.Errorf("step %d is %d %s", i+1, step.Version, step.Name)
			}
			for range 2 {
				if _, err := db.Exec(step.SQL); err != nil {
					t.Fatal(err)
				}
			}
		}
		if err := sqlstore.New(db, d.dialect).UseAssertion(t.Context(), "a", time.Now()); err != nil {
			t.Fatalf("without Migrate: %v", err)
		}
		migrated(t, db, d.dialect)
		if _, err := db.Exec(`INSERT INTO portico_migrations VALUES (999)`); err != nil {
			t.Fatal(err)
		}
		if err := migrated(t, db, d.dialect).UseAssertion(t.Context(), "a", time.Now()); !errors.Is(err,
			oauthas.ErrConflict) {
			t.Errorf("a row did not survive Migrate: %v", err)
		}
		var foreign int
		if err := db.QueryRow(`WITH objects(name) AS (` + d.objects +
			`) SELECT COUNT(*) FROM objects WHERE name NOT LIKE 'portico%'`).Scan(&foreign); err != nil || foreign > 0 {
			t.Errorf("%d names lack the prefix (%v)", foreign, err)
		}
	})
}

func TestSQLiteWaitsForTheHost(t *testing.T) {
	for _, statement := range []string{`SELECT COUNT(*) FROM portico_migrations`,
		`INSERT INTO portico_migrations VALUES (999)`} {
		db := Open(t, "sqlite", SQLitePath(t))
		store := migrated(t, db, sqlstore.SQLite)
		if err := store.CreateRequest(t.Context(), oauthas.Request{ID: "r"}); err != nil {
			t.Fatal(err)
		}
		tx, err := db.Begin()
		if err == nil {
			_, err = tx.Exec(statement)
		}
		if err != nil {
			t.Fatal(err)
		}
		time.AfterFunc(100*time.Millisecond, func() { _ = tx.Rollback() })
		if err := store.AnswerRequest(t.Context(), "r", &oauthas.Code{ID: "c"}); err != nil {
			t.Errorf("while the host held a lock by %s: %v", statement, err)
		}
	}
}

func TestMigrateNamesTheFix(t *testing.T) {
	db := Open(t, "sqlite", ":memory:")
	for dialect, want := range map[sqlstore.Dialect]string{sqlstore.SQLite: "db.SetMaxOpenConns(1)",
		"mysql": "use sqlstore.SQLite or", sqlstore.Postgres: "postgres database"} {
		if err := sqlstore.New(db, dialect).Migrate(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", dialect, err, want)
		}
	}
	db.SetMaxOpenConns(1)
	migrated(t, db, sqlstore.SQLite)
}

func TestAMissingTableNamesMigrate(t *testing.T) {
	forDatabases(t, func(t *testing.T, d database) {
		store := sqlstore.New(Open(t, d.driver, d.source(t)), d.dialect)
		_, readErr := store.Session(t.Context(), "id")
		for _, err := range []error{readErr, store.DeleteSession(t.Context(), "id")} {
			if !strings.Contains(fmt.Sprint(err), "Migrate") {
				t.Errorf("got %v", err)
			}
		}
	})
}

// The pool's own timeout outlasts the test, so a writer that waited for it, or for the writers before it, would hang.
func TestSQLiteWritersGiveUpWhateverThePoolsTimeout(t *testing.T) {
	t.Parallel() // it waits out the store's 10 seconds
	db := Open(t, "sqlite", SQLitePath(t)+"?_pragma=journal_mode(WAL)&_pragma=busy_timeout(3600000)")
	store := migrated(t, db, sqlstore.SQLite)
	host, err := db.Begin()
	if err != nil {
		t.Fatal(err)
	}
	if _, err := host.Exec(`INSERT INTO portico_migrations VALUES (999)`); err != nil {
		t.Fatal(err)
	}
	defer time.AfterFunc(40*time.Second, func() { _ = host.Rollback() }).Stop()
	var writers sync.WaitGroup
	for range 4 {
		for _, write := range []func() error{
			func() error { return store.DeleteSession(t.Context(), "s") },
			func() error { return store.DeleteSessions(t.Context(), "", "u") },
		} {
			writers.Go(func() {
				if err := write(); !strings.Contains(fmt.Sprint(err), "database is locked") {
					t.Errorf("a writer did not give up: %v", err)
				}
			})
		}
	}
	writers.Wait()

	// The host's transaction still has its connection, so this is one that a writer used.
	var timeout int
	if err := db.QueryRow(`PRAGMA busy_timeout`).Scan(&timeout); err != nil || timeout != 3600000 {
		t.Errorf("the host's timeout is now %d (%v)", timeout, err)
	}
	_ = host.Rollback()
}
