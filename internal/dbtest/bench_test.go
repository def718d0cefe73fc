package dbtest

import (
	"flag"
	"fmt"
	"testing"

	"github.com/portico/portico/internal/plainclient"
	"github.com/portico/portico/oauthas"
	"github.com/portico/portico/store/sqlstore"
)

var sessionCount = flag.Int("sessions", 10_000, "how many sessions the benchmarks' databases hold")

// BenchmarkSessions measures token checks and refreshes, spread over 1,000 of
// the sessions, whose random ids lie all over the index:
//
//	go test ./internal/dbtest -run '^$' -bench Sessions -sessions 1000000
func BenchmarkSessions(b *testing.B) {
	for _, d := range databases {
		b.Run(d.name, func(b *testing.B) {
			h, sample := crowdedHost(b, d)
			b.Run("check", func(b *testing.B) {
				r := withBearer("")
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
					sample[i%len(sample)] = h.tokens(h.token(refreshing("cli", sample[i%len(sample)].Refresh)))
				}
			})
		})
	}
}

// crowdedHost signs in a sample of sessions, and fills the table with copies of one.
func crowdedHost(b *testing.B, d database) (*host, []plainclient.Session) {
	db := Open(b, d.driver, d.source(b))
	h := newHost(b, migrated(b, db, d.dialect), func(c *oauthas.Config) {
		c.Limits = oauthas.Limits{Authorize: 1e9, Failures: 1e9, Refreshes: 1e9}
		c.RefreshGrace = -1 // so a refresh that did not rotate would fail the next round
	})
	sample := make([]plainclient.Session, 1000)
	for i := range sample {
		h.browser = h.browser.Browser()
		sample[i] = h.signIn("cli")
	}
	id := map[sqlstore.Dialect]string{sqlstore.SQLite: `hex(randomblob(16))`, sqlstore.Postgres: `md5(i::text)`}
	const rest = `tenant, client, resource, access, salt, created_at, generation, secret_version, retired, refreshed_at`
	must(db.Exec(fmt.Sprintf(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < %d)
		INSERT INTO portico_oauth_sessions (id, user_id, expires_at, %s)
		SELECT %s, 'user' || i, expires_at - i, %s FROM n, (SELECT * FROM portico_oauth_sessions LIMIT 1) AS first`,
		*sessionCount-len(sample), rest, id[d.dialect], rest)))
	must(db.Exec(`ANALYZE portico_oauth_sessions`))
	return h, sample
}
