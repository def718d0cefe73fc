package sqlstore

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"
)

// SQLite lets one connection write at a time. The store queues its own statements, and retries those that meet
// someone else's lock. One deadline covers both waits.

const (
	lockWait = 10 * time.Second

	// A reader takes one share of Store.file, and a writer takes them all.
	allShares = math.MaxInt32
)

// errLocked has SQLite's own message, because the errors of its drivers have only that text in
// common.
var errLocked = errors.New("database is locked")

// A writer is a *sql.DB or a *sql.Conn.
type writer interface {
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
	BeginTx(ctx context.Context, options *sql.TxOptions) (*sql.Tx, error)
}

// exclusively runs f, which writes.
func (s *Store) exclusively(ctx context.Context, f func(writer) error) error {
	if s.dialect != SQLite {
		return withFix(f(s.db))
	}
	return s.whenFree(ctx, allShares, func(deadline time.Time) error { return s.withoutWaiting(ctx, deadline, f) })
}

// shared runs f, which only reads.
func (s *Store) shared(ctx context.Context, f func() error) error {
	if s.dialect != SQLite {
		return withFix(f())
	}
	shares := int64(1)
	if s.wal.Load() { // with a write-ahead log, readers and the writer do not block each other
		shares = 0
	}
	return s.whenFree(ctx, shares, func(time.Time) error { return f() })
}

// whenFree runs f until it meets no lock or the deadline has passed.
func (s *Store) whenFree(ctx context.Context, shares int64, f func(deadline time.Time) error) error {
	deadline := time.Now().Add(lockWait)
	for pause := time.Millisecond; ; pause = min(2*pause, 32*time.Millisecond) {
		err := s.inTurn(ctx, shares, deadline, f)
		if err == nil || !strings.Contains(err.Error(), errLocked.Error()) || time.Now().After(deadline) {
			return withFix(err)
		}
		select {
		case <-ctx.Done():
			return errors.Join(err, ctx.Err())
		case <-time.After(rand.N(pause)):
		}
	}
}

// inTurn runs f while it holds shares of the file.
func (s *Store) inTurn(ctx context.Context, shares int64, deadline time.Time, f func(time.Time) error) error {
	if shares == 0 {
		return f(deadline)
	}
	if !s.file.TryAcquire(shares) {
		waiting, cancel := context.WithDeadlineCause(ctx, deadline, errLocked)
		defer cancel()
		if s.file.Acquire(waiting, shares) != nil {
			return context.Cause(waiting)
		}
	}
	defer s.file.Release(shares)
	return f(deadline)
}

// withoutWaiting runs f on a connection whose busy_timeout is off for the moment. Nothing can interrupt SQLite's own
// wait, so it would overrun the deadline and hold up the queue.
func (s *Store) withoutWaiting(ctx context.Context, deadline time.Time, f func(writer) error) error {
	waiting, cancel := context.WithDeadlineCause(ctx, deadline, errLocked)
	defer cancel()
	conn, err := s.db.Conn(waiting)
	if err != nil {
		return cmp.Or(context.Cause(waiting), err)
	}
	defer conn.Close()

	always := context.WithoutCancel(ctx) // the host's setting is put back even if the caller has gone
	var timeout int
	if err := conn.QueryRowContext(always, `PRAGMA busy_timeout`).Scan(&timeout); err != nil {
		return err
	}
	if timeout == 0 {
		return f(conn)
	}
	if _, err := conn.ExecContext(always, `PRAGMA busy_timeout = 0`); err != nil {
		return err
	}
	// This fails only on a broken connection, which the pool discards.
	defer func() { _, _ = conn.ExecContext(always, `PRAGMA busy_timeout = `+strconv.Itoa(timeout)) }()
	return f(conn)
}

// row runs a query that is on the path of every authenticated request. SQLite
// would spend a third of its time parsing it, so it is prepared once. PostgreSQL
// is left to its driver, which the host has set up to suit any pooler.
func (s *Store) row(ctx context.Context, query string, args ...any) (*sql.Row, error) {
	if s.dialect != SQLite {
		return s.db.QueryRowContext(ctx, query, args...), nil
	}
	statement, ok := s.statements.Load(query)
	if !ok {
		prepared, err := s.db.PrepareContext(ctx, query) // closed with the pool
		if err != nil {
			return nil, err
		}
		statement, ok = s.statements.LoadOrStore(query, prepared)
		if ok {
			prepared.Close()
		}
	}
	return statement.(*sql.Stmt).QueryRowContext(ctx, args...), nil
}

// inspectSQLite notes the journal mode, and refuses a pool that cannot work.
func (s *Store) inspectSQLite(ctx context.Context) error {
	var path, journal string
	err := s.shared(ctx, func() error {
		const query = `SELECT file, journal_mode FROM pragma_database_list, pragma_journal_mode WHERE name = 'main'`
		return s.db.QueryRowContext(ctx, query).Scan(&path, &journal)
	})
	if err != nil {
		return err
	}
	if path == "" && s.db.Stats().MaxOpenConnections != 1 {
		return errors.New(
			"each connection to an in-memory database gets its own: call db.SetMaxOpenConns(1), or open a file")
	}
	s.wal.Store(journal == "wal")
	return nil
}
