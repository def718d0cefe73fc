//go:build linux

package soak

import (
	"context"
	"crypto/rand"
	"database/sql"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/portico/portico/apikey"
	"github.com/portico/portico/caller"
	"github.com/portico/portico/internal/dbtest"
	"github.com/portico/portico/internal/e2e/daemon"
	"github.com/portico/portico/mcpapi"
	"github.com/portico/portico/oauthas"
	"github.com/portico/portico/store/sqlstore"
)

var quiet = slog.New(slog.DiscardHandler)

// host has its users, notes, keys and sessions in one PostgreSQL.
type host struct {
	url      string
	postgres *daemon.Postgres
	db       *sql.DB
	keys     *apikey.Manager

	connections, handlers atomic.Int64 // open and running now
	outageEnd             atomic.Pointer[time.Time]
	tally                 tally
}

func newHost(t *testing.T) *host {
	h := &host{postgres: daemon.NewPostgres(t)}
	h.outageEnd.Store(new(time.Time))
	h.db = dbtest.Open(t, "pgx", h.postgres.URL)
	store := sqlstore.New(h.db, sqlstore.Postgres)
	check(t, store.Migrate(t.Context()))
	_, err := h.db.Exec(`CREATE TABLE users (name text PRIMARY KEY, role text); CREATE TABLE notes (worker int, author text)`)
	check(t, err)
	users := caller.DirectoryFunc(func(ctx context.Context, _, user string) (caller.Account, error) {
		var role string
		err := h.db.QueryRowContext(ctx, `SELECT role FROM users WHERE name = $1`, user).Scan(&role)
		return caller.Account{Active: true, Permissions: []string{role}}, err
	})

	site := httptest.NewUnstartedServer(nil)
	h.url = "http://" + site.Listener.Addr().String()
	secrets := rand.Text() + rand.Text()
	h.keys, err = apikey.New(apikey.Config{Store: store, Secrets: secrets, Directory: users, LastUseInterval: 10 * time.Second, Logger: quiet})
	check(t, err)
	oauth, err := oauthas.New(oauthas.Config{
		PublicURL: h.url, Secrets: secrets, Store: store, Directory: users, LoginURL: "/login", Registration: true, Logger: quiet,
		Limits: oauthas.Limits{Authorize: connections, Refreshes: 100_000},
		SignedIn: func(r *http.Request) (caller.Identity, error) {
			login, err := r.Cookie("user")
			if err != nil {
				return caller.Identity{}, err
			}
			return caller.Identity{Kind: caller.Session, User: login.Value}, nil
		},
	})
	check(t, err)
	cat, mux := newAPI(h.db)
	server, err := mcpapi.New(mcpapi.Config{
		Name: "soak", PublicURL: h.url, Catalog: cat, Mux: mux, Auth: []caller.Authenticator{h.keys, oauth},
		Limits: mcpapi.Limits{Timeout: callTimeout}, Logger: quiet,
		API: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			h.handlers.Add(1)
			defer h.handlers.Add(-1)
			mux.ServeHTTP(w, r)
		}),
	})
	check(t, err)

	site.Config.Handler = server.Wrap(oauth)
	site.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		h.connections.Add(map[http.ConnState]int64{http.StateNew: 1, http.StateClosed: -1}[state])
	}
	site.Start()
	t.Cleanup(func() {
		site.Close()
		check(t, server.Close())
		check(t, h.keys.Close())
	})
	return h
}

// restartDatabase keeps PostgreSQL down until callers have noticed.
func (h *host) restartDatabase(t *testing.T, signal syscall.Signal) {
	h.outageEnd.Store(new(time.Now().Add(time.Hour)))
	before := h.tally.of(unavailable)
	h.postgres.Stop(signal)
	daemon.Eventually(t, "callers get 503", func() bool { return h.tally.of(unavailable) >= before+connections })
	h.postgres.Start()
	// The driver tests a pooled connection only once it has been idle for a second.
	h.outageEnd.Store(new(time.Now().Add(2 * time.Second)))
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
