package sqlstore

import (
	"context"
	"database/sql"
	"errors"
	"math/rand/v2"
	"strings"
	"time"
)

// A pool from a plain sql.Open has no busy timeout: a statement that meets a
// lock fails at once. The pool's settings are the host's, so the store queues
// its own statements and waits out everyone else's.

// busyTimeout is how long a statement waits for a lock that others hold.
const busyTimeout = 10 * time.Second

// exclusively runs f, which writes.
func (s *Store) exclusively(ctx context.Context, f func() error) error {
	if s.dialect != SQLite {
		return withFix(f())
	}
	return whenFree(ctx, func() error {
		s.file.Lock()
		defer s.file.Unlock()
		return f()
	})
}

// shared runs f, which only reads.
func (s *Store) shared(ctx context.Context, f func() error) error {
	if s.dialect != SQLite {
		return withFix(f())
	}
	return whenFree(ctx, func() error {
		if !s.wal.Load() { // with a write-ahead log, readers and the writer do not meet
			s.file.RLock()
			defer s.file.RUnlock()
		}
		return f()
	})
}

func whenFree(ctx context.Context, f func() error) error {
	deadline := time.Now().Add(busyTimeout)
	for pause := time.Millisecond; ; pause = min(2*pause, 32*time.Millisecond) {
		err := f()
		// The text is SQLite's own, and all that its drivers have in common.
		if err == nil || !strings.Contains(err.Error(), "database is locked") || time.Now().After(deadline) {
			return withFix(err)
		}
		select {
		case <-ctx.Done():
			return errors.Join(err, ctx.Err())
		case <-time.After(rand.N(pause)):
		}
	}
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
		if statement, ok = s.statements.LoadOrStore(query, prepared); ok {
			prepared.Close()
		}
	}
	return statement.(*sql.Stmt).QueryRowContext(ctx, args...), nil
}

// inspectSQLite notes the journal mode, and refuses a pool that cannot work.
func (s *Store) inspectSQLite(ctx context.Context) error {
	var path, journal string
	err := s.shared(ctx, func() error {
		return s.db.QueryRowContext(ctx, `SELECT file, journal_mode FROM pragma_database_list, pragma_journal_mode WHERE name = 'main'`).Scan(&path, &journal)
	})
	if err != nil {
		return err
	}
	if path == "" && s.db.Stats().MaxOpenConnections != 1 {
		return errors.New("each connection to an in-memory database gets its own: call db.SetMaxOpenConns(1), or open a file")
	}
	s.wal.Store(journal == "wal")
	return nil
}
