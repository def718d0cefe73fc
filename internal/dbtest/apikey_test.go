package dbtest

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"github.com/portico/portico/apikey"
	"github.com/portico/portico/caller"
	"github.com/portico/portico/store/memstore"
)

func newManager(t testing.TB, c apikey.Config) *apikey.Manager {
	c.Secrets, c.Directory, c.Logger = cmp.Or(c.Secrets, secret), users, quiet
	m := must(apikey.New(c))
	t.Cleanup(func() { m.Close() })
	return m
}

func signedIn(tenant string) context.Context {
	id := caller.Identity{Kind: caller.Session, User: "user-1", Tenant: tenant}
	return caller.NewContext(context.Background(), id)
}

func createKey(t testing.TB, m *apikey.Manager) (token, id string) {
	token, key, err := m.Create(signedIn(""), apikey.Spec{Name: "CI", Permissions: []string{"read", "write"}})
	check(t, "Create", err, nil)
	return token, key.ID
}

func withKey(token string) *http.Request {
	r := httptest.NewRequest(http.MethodGet, "/", nil)
	r.Header.Set("X-API-Key", token)
	return r
}

const (
	accepted = "accepted"
	invalid  = "the API key is not valid"
	revoked  = "the API key has been revoked"
	deleted  = "the API key has been deleted"
)

// verdict returns accepted, the reason for a refusal, or the text of an outage.
func verdict(a caller.Authenticator, r *http.Request) string {
	_, err := a.Authenticate(r)
	if refused, ok := errors.AsType[*caller.RefusedError](err); ok {
		return refused.Reason
	}
	if err != nil {
		return "outage: " + err.Error()
	}
	return accepted
}

func wantKey(t testing.TB, m *apikey.Manager, token, want string) {
	t.Helper()
	if got := verdict(m, withKey(token)); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// Last use is written all the time here, since on SQLite a write can lock readers out.
func TestAKeyWorksUntilAnotherReplicaEndsIt(t *testing.T) {
	run := func(t *testing.T, storeA, storeB apikey.Store) {
		a := newManager(t, apikey.Config{Store: storeA, LastUseInterval: time.Nanosecond})
		b := newManager(t, apikey.Config{Store: storeB, LastUseInterval: time.Nanosecond})
		var wg sync.WaitGroup
		for i := range 8 {
			token, id := createKey(t, a)
			end, want := a.Revoke, revoked
			if i%2 == 0 {
				end, want = a.Delete, deleted
			}
			wg.Go(func() {
				for range 5 {
					wantKey(t, b, token, accepted)
				}
				if err := end(signedIn(""), id); err != nil {
					t.Error(err)
				}
				wantKey(t, b, token, want)
			})
		}
		wg.Wait()
	}
	memory := memstore.New()
	t.Run("memory", func(t *testing.T) { run(t, memory, memory) })
	forDatabases(t, func(t *testing.T, d database) {
		source := d.source(t)
		run(t, d.store(t, source), d.store(t, source))
	})
}

func BenchmarkKeys(b *testing.B) {
	run := func(b *testing.B, store apikey.Store, suffix, want string) {
		m := newManager(b, apikey.Config{Store: store})
		token, _ := createKey(b, m)
		r := withKey(token + suffix)
		b.ReportAllocs()
		for b.Loop() {
			if got := verdict(m, r); got != want {
				b.Fatal(got)
			}
		}
	}
	for _, d := range databases {
		b.Run(d.name, func(b *testing.B) { run(b, d.store(b, d.source(b)), "", accepted) })
	}
	b.Run("memory", func(b *testing.B) { run(b, memstore.New(), "", accepted) })
	b.Run("forged", func(b *testing.B) { run(b, memstore.New(), "A", invalid) })
}
