package apikey_test

import (
	"sync"
	"testing"
	"time"

	"github.com/portico/portico/apikey"
	"github.com/portico/portico/internal/testdb"
	"github.com/portico/portico/store/memstore"
	"github.com/portico/portico/store/sqlstore"
)

// Each makes one database, and returns a function that gives a new pool on it.
var databases = map[string]func(testing.TB) func() apikey.Store{
	"memory": func(testing.TB) func() apikey.Store {
		store := memstore.New()
		return func() apikey.Store { return store }
	},
	"sqlite": func(t testing.TB) func() apikey.Store {
		return pools(t, "sqlite", testdb.SQLitePath(t), sqlstore.SQLite)
	},
	"postgres": func(t testing.TB) func() apikey.Store {
		return pools(t, "pgx", testdb.PostgresURL(t), sqlstore.Postgres)
	},
}

func pools(t testing.TB, driver, source string, dialect sqlstore.Dialect) func() apikey.Store {
	return func() apikey.Store {
		store := sqlstore.New(testdb.Open(t, driver, source), dialect)
		if err := store.Migrate(t.Context()); err != nil {
			t.Fatal(err)
		}
		return store
	}
}

// Last use is written all the time here, since on SQLite a write can lock readers out.
func TestAKeyWorksUntilAnotherReplicaEndsIt(t *testing.T) {
	for name, database := range databases {
		t.Run(name, func(t *testing.T) {
			pool := database(t)
			a := newManager(t, apikey.Config{Store: pool(), LastUseInterval: time.Nanosecond})
			b := newManager(t, apikey.Config{Store: pool(), LastUseInterval: time.Nanosecond})
			var wg sync.WaitGroup
			for i := range 8 {
				token, key := create(t, a, "user-1", apikey.Spec{})
				end, want := a.Revoke, revoked
				if i%2 == 0 {
					end, want = a.Delete, deleted
				}
				wg.Go(func() {
					for range 5 {
						expect(t, b, token, accepted)
					}
					if err := end(as("user-1"), key.ID); err != nil {
						t.Error(err)
					}
					expect(t, b, token, want)
				})
			}
			wg.Wait()
		})
	}
}

func BenchmarkAuthenticate(b *testing.B) {
	run := func(b *testing.B, store apikey.Store, suffix, want string) {
		m := newManager(b, apikey.Config{Store: store})
		token, _ := create(b, m, "user-1", apikey.Spec{Permissions: []string{"read", "write"}})
		r := request(token + suffix)
		b.ReportAllocs()
		for b.Loop() {
			if got := verdict(m, r); got != want {
				b.Fatal(got)
			}
		}
	}
	for name, database := range databases {
		b.Run(name, func(b *testing.B) { run(b, database(b)(), "", accepted) })
	}
	b.Run("forged", func(b *testing.B) { run(b, memstore.New(), "A", invalid) })
}
