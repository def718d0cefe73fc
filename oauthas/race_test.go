package oauthas_test

import (
	"database/sql"
	"net/http"
	"sync"
	"testing"

	"github.com/portico/portico/internal/testdb"
	"github.com/portico/portico/oauthas"
	"github.com/portico/portico/store/sqlstore"
)

func together(n int, f func(i int) reply) []reply {
	replies := make([]reply, n)
	start := make(chan struct{})
	var wg sync.WaitGroup
	for i := range replies {
		wg.Go(func() {
			<-start
			replies[i] = f(i)
		})
	}
	close(start)
	wg.Wait()
	return replies
}

type database struct {
	driver  string
	dialect sqlstore.Dialect
	source  func(testing.TB) string
}

var databases = []database{{"sqlite", sqlstore.SQLite, testdb.SQLitePath},
	{"pgx", sqlstore.Postgres, testdb.PostgresURL}}

func (d database) on(t testing.TB, db *sql.DB) func(*oauthas.Config) {
	store := sqlstore.New(db, d.dialect)
	if err := store.Migrate(t.Context()); err != nil {
		t.Fatal(err)
	}
	return func(c *oauthas.Config) { c.Store = store }
}

// onTwoReplicas runs f with two servers that share a database and no pool.
func onTwoReplicas(t *testing.T, f func(*testing.T, [2]*host)) {
	for _, d := range databases {
		t.Run(string(d.dialect), func(t *testing.T) {
			source := d.source(t)
			for range 3 { // with new limiters each time
				a := newHost(t, d.on(t, testdb.Open(t, d.driver, source)))
				f(t, [2]*host{a, a.replica(d.on(t, testdb.Open(t, d.driver, source)))})
			}
		})
	}
}

func TestRacingRedemptionsLeaveNoSession(t *testing.T) {
	onTwoReplicas(t, func(t *testing.T, replicas [2]*host) {
		code := replicas[0].approve(authorization())
		var winners []tokens
		for _, r := range together(64, func(i int) reply { return replicas[i%2].token(code) }) {
			if r.Code == http.StatusOK {
				winners = append(winners, r.tokens())
			} else {
				r.want(http.StatusBadRequest, "invalid_grant")
			}
		}
		check(t, "redemptions that succeeded", len(winners), 1)
		for _, h := range replicas {
			h.wantSessions(0)
			h.wantToken(winners[0].Access, refused)
			h.refresh(winners[0].Refresh).want(http.StatusBadRequest, "invalid_grant")
		}
	})
}

func TestRacingRefreshesEndOnOneToken(t *testing.T) {
	onTwoReplicas(t, func(t *testing.T, replicas [2]*host) {
		first := replicas[0].signIn()
		replies := together(64, func(i int) reply { return replicas[i%2].refresh(first.Refresh) })
		current := replies[0].tokens().Refresh
		check(t, "it rotated", current != first.Refresh, true)
		for i, r := range replies {
			check(t, "refresh token", r.tokens().Refresh, current)
			replicas[(i+1)%2].wantToken(r.tokens().Access, accepted)
		}
		check(t, "the shared token is current", replicas[1].refresh(current).tokens().Refresh != current, true)
	})
}

func TestTextThatADatabaseRefusesIsNoOutage(t *testing.T) {
	onTwoReplicas(t, func(t *testing.T, replicas [2]*host) {
		h := replicas[0]
		for _, text := range []string{"a\x00b", "a\xffb"} {
			h.browser("user-1").authorize(authorization("state", text)).want(http.StatusBadRequest)
			h.browser("user-1").get("/oauth/consent?" + with(nil, "request", text).Encode()).want(http.StatusNotFound)
			check(t, "Revoke", h.Revoke(t.Context(), "", "user-1", text), oauthas.ErrNotFound)
		}
		h.signIn("client_id", h.register(object{"client_name": "a\x00'b", "redirect_uris": []string{appReturn}}),
			"state", "'; -- $1 é+&=\n")
	})
}
