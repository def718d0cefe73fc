package redisstore

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/portico/portico/apikey"
	"github.com/portico/portico/caller"
)

var signedIn = caller.NewContext(context.Background(), caller.Identity{Kind: caller.Session, User: "user-1"})

// patient keeps a busy machine from looking like an outage.
var patient = Config{Timeout: 2 * time.Second}

// replica is one process: a manager with its own client of the shared Redis.
type replica struct {
	*apikey.Manager
	t        testing.TB
	cache    *Store
	db       *watchedStore
	commands *counter
}

func newReplica(t testing.TB, db apikey.Store, addr string, c Config) *replica {
	t.Helper()
	r := &replica{t: t, db: &watchedStore{Store: db}, commands: &counter{}}
	client := connect(t, addr)
	client.AddHook(r.commands)
	c.Logger = slog.New(slog.DiscardHandler)
	var err error
	r.cache, err = New(client, c)
	must(t, err)
	r.Manager, err = apikey.New(apikey.Config{
		Store: r.db, Cache: r.cache, Logger: c.Logger, Secrets: "a-secret-for-the-tests-AAAAAAAAAAA",
		Directory: caller.DirectoryFunc(func(context.Context, string, string) (caller.Account, error) {
			return caller.Account{Active: true, Permissions: []string{caller.All}}, nil
		}),
	})
	must(t, err)
	t.Cleanup(func() { r.Close(); r.cache.Close() })
	return r
}

type key struct {
	id      string
	request *http.Request
}

func (r *replica) create() key {
	token, k, err := r.Create(signedIn, apikey.Spec{Name: "CI", Permissions: []string{"read"}, ReadOnly: true})
	must(r.t, err)
	request := httptest.NewRequest(http.MethodGet, "/", nil)
	request.Header.Set("X-API-Key", token)
	return key{k.ID, request}
}

// accepts fails the test on anything but an identity or a refusal.
func (r *replica) accepts(k key) bool {
	r.t.Helper()
	_, err := r.Authenticate(k.request)
	if _, refused := errors.AsType[*caller.RefusedError](err); err != nil && !refused {
		r.t.Errorf("the key could not be checked: %v", err)
	}
	return err == nil
}

func (r *replica) expect(k key, want bool) {
	r.t.Helper()
	if got := r.accepts(k); got != want {
		r.t.Errorf("accepted = %v, want %v", got, want)
	}
}

// warm returns once k is served from the cache.
func (r *replica) warm(k key) {
	r.t.Helper()
	eventually(r.t, "the key is cached", func() bool {
		before := r.db.reads.Load()
		r.expect(k, true)
		return r.db.reads.Load() == before
	})
}

type watchedStore struct {
	apikey.Store
	reads     atomic.Int32
	afterRead func()
}

func (s *watchedStore) GetKey(ctx context.Context, id string) (apikey.Record, error) {
	s.reads.Add(1)
	record, err := s.Store.GetKey(ctx, id)
	if s.afterRead != nil {
		s.afterRead()
	}
	return record, err
}

// counter counts the commands that are sent for requests that carry it.
type counter struct{ n atomic.Int32 }

func (c *counter) mark(ctx context.Context) context.Context { return context.WithValue(ctx, c, true) }

func (*counter) DialHook(next redis.DialHook) redis.DialHook { return next }
func (*counter) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return next
}

func (c *counter) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, cmd redis.Cmder) error {
		if ctx.Value(c) != nil && cmd.Name() == "evalsha" {
			c.n.Add(1)
		}
		return next(ctx, cmd)
	}
}
