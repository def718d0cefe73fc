package apikey_test

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/portico/portico/apikey"
	"github.com/portico/portico/caller"
	"github.com/portico/portico/store/memstore"
)

const (
	secret    = "the-first-secret-AAAAAAAAAAAAAAAA"
	newSecret = "the-second-secret-BBBBBBBBBBBBBBB"
)

var errDown = errors.New("connection refused")

// users is a directory in which "flaky" cannot be looked up.
type users map[string][]string

func (u users) Lookup(_ context.Context, _, user string) (caller.Account, error) {
	if _, flaky := u["flaky"]; flaky {
		return caller.Account{}, errDown
	}
	permissions, ok := u[user]
	return caller.Account{Active: ok, Permissions: permissions}, nil
}

func staff() users {
	return users{"user-1": {"read", "write"}, "user-2": {"read"}, "root": {caller.All},
		"ops": {"apikeys:manage", "read"}}
}

// newManager fills in what c leaves out.
func newManager(t testing.TB, c apikey.Config) *apikey.Manager {
	t.Helper()
	if c.Store == nil {
		c.Store = memstore.New()
	}
	if c.Secrets == "" {
		c.Secrets = secret
	}
	if c.Directory == nil {
		c.Directory = staff()
	}
	c.Logger = slog.New(slog.DiscardHandler)
	m, err := apikey.New(c)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { m.Close() })
	return m
}

// as signs in "user" or "user@tenant".
func as(who string) context.Context {
	user, tenant, _ := strings.Cut(who, "@")
	return caller.NewContext(context.Background(), caller.Identity{Kind: caller.Session, User: user, Tenant: tenant})
}

func create(t testing.TB, m *apikey.Manager, who string, s apikey.Spec) (string, apikey.Key) {
	t.Helper()
	if s.Name == "" {
		s.Name = "CI"
	}
	if s.Permissions == nil {
		s.Permissions = []string{caller.All}
	}
	token, key, err := m.Create(as(who), s)
	if err != nil {
		t.Fatal(err)
	}
	return token, key
}

func request(token string) *http.Request {
	r := httptest.NewRequest(http.MethodGet, "/", nil)
	r.Header.Set("X-API-Key", token)
	return r
}

// verdict names which of its four answers the manager gives.
func verdict(m *apikey.Manager, r *http.Request) string {
	_, err := m.Authenticate(r)
	if refused, ok := errors.AsType[*caller.RefusedError](err); ok {
		return refused.Reason
	}
	switch {
	case err == nil:
		return accepted
	case errors.Is(err, caller.ErrNotMine):
		return notMine
	}
	return outage
}

const (
	accepted = "accepted"
	notMine  = "not mine"
	outage   = "outage"
	invalid  = "the API key is not valid"
	revoked  = "the API key has been revoked"
	deleted  = "the API key has been deleted"
	expired  = "the API key has expired"
	retired  = "the API key was signed with a retired secret; create a new key"
)

func expect(t testing.TB, m *apikey.Manager, token, want string) {
	t.Helper()
	if got := verdict(m, request(token)); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// brokenStore fails every read.
type brokenStore struct{ apikey.Store }

func (brokenStore) GetKey(context.Context, string) (apikey.Record, error) {
	return apikey.Record{}, errDown
}
