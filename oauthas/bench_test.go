package oauthas_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"testing"

	"github.com/portico/portico/internal/testdb"
	"github.com/portico/portico/oauthas"
	"github.com/portico/portico/store/sqlstore"
)

var sessionCount = flag.Int("sessions", 10_000, "how many sessions the benchmarks' databases hold")

// BenchmarkSessions measures token checks and refreshes, spread over up to
// 10,000 of the sessions, chosen from the whole table:
//
//	go test ./oauthas -run '^$' -bench Sessions -sessions 1000000
func BenchmarkSessions(b *testing.B) {
	wal := databases[0]
	wal.source = func(t testing.TB) string {
		return testdb.SQLitePath(t) + "?_pragma=journal_mode(WAL)"
	}
	for _, c := range []struct {
		name string
		database
	}{{"sqlite", databases[0]}, {"sqlite-wal", wal}, {"postgres", databases[1]}} {
		b.Run(c.name, func(b *testing.B) {
			h, sample := crowdedHost(b, c.database)
			b.Run("check", func(b *testing.B) {
				r := h.request(http.MethodPost, "/mcp", nil)
				b.ReportAllocs()
				for i := 0; b.Loop(); i++ {
					r.Header.Set("Authorization", "Bearer "+sample[i%len(sample)].Access)
					if _, err := h.Authenticate(r); err != nil {
						b.Fatal(err)
					}
				}
			})
			b.Run("refresh", func(b *testing.B) {
				h.t = b
				b.ReportAllocs()
				for i := 0; b.Loop(); i++ {
					sample[i%len(sample)] = h.refresh(sample[i%len(sample)].Refresh).tokens()
				}
			})
		})
	}
}

// crowdedHost copies one real session's row, and returns tokens for a sample of the copies.
func crowdedHost(b *testing.B, d database) (*host, []tokens) {
	db := testdb.Open(b, d.driver, d.source(b))
	// With no grace, a refresh that did not rotate would fail the next round.
	h := newHost(b, d.on(b, db), unlimited, func(c *oauthas.Config) { c.RefreshGrace = -1 })
	h.signIn()
	id := map[sqlstore.Dialect]string{sqlstore.SQLite: `hex(randomblob(16))`,
		sqlstore.Postgres: `md5(i::text)`}[d.dialect]
	const rest = `tenant, client, resource, access, salt, created_at, generation, secret_version, retired, refreshed_at`
	must(db.Exec(fmt.Sprintf(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < %d)
		INSERT INTO portico_oauth_sessions (id, user_id, expires_at, %s)
		SELECT %s, 'user' || i, expires_at - i, %s FROM n, (SELECT * FROM portico_oauth_sessions LIMIT 1) AS first`, *sessionCount, rest, id, rest)))
	must(db.Exec(`ANALYZE portico_oauth_sessions`))

	sample := make([]tokens, min(*sessionCount, 10_000))
	for i, user := range rand.New(rand.NewPCG(1, 2)).Perm(*sessionCount)[:len(sample)] {
		session := must(h.config.Store.Sessions(b.Context(), "", fmt.Sprint("user", user+1)))[0]
		sample[i].Access, sample[i].Refresh = h.TokensOf(session)
	}
	return h, sample
}
