package redisstore

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/portico/portico/apikey"
	"github.com/portico/portico/internal/testredis"
	"github.com/portico/portico/store/memstore"
)

// partitioned returns two replicas, of which the first reaches Redis over a link.
func partitioned(t *testing.T, c Config) (a, b *replica, network *link, s *testredis.Server) {
	t.Parallel()
	s = testredis.Start(t)
	db, network := memstore.New(), newLink(t, s.Addr)
	return newReplica(t, db, network.addr, Config{}), newReplica(t, db, s.Addr, c), network, s
}

func TestAReaderCutOffWaitsOnceAndSeesRevocations(t *testing.T) {
	a, b, network, s := partitioned(t, patient)
	k, live := a.create(), a.create()
	a.warm(k)
	network.cut.Store(true)
	must(t, b.Revoke(signedIn, k.id))

	ctx := a.commands.mark(t.Context())
	for range 20 {
		a.expect(key{live.id, live.request.WithContext(ctx)}, true)
		a.expect(key{k.id, k.request.WithContext(ctx)}, false)
		a.cache.Allow(ctx, "k", 1, 1)
	}
	if n := a.commands.n.Load(); n != 1 {
		t.Errorf("%d requests waited for Redis, want 1", n)
	}
	network.point(s.Addr)
	a.warm(live)
	a.expect(k, false)
}

func TestARevokerCutOffSaysSoAndFinishesLater(t *testing.T) {
	a, b, network, s := partitioned(t, Config{Timeout: patient.Timeout, TTL: maxTTL})
	k := a.create()
	b.warm(k)
	network.cut.Store(true)
	if err := a.Revoke(signedIn, k.id); !errors.Is(err, apikey.ErrCacheUnreachable) {
		t.Errorf("Revoke = %v", err)
	}
	a.expect(k, false)
	b.expect(k, true) // which is why Revoke must not return nil
	network.point(s.Addr)
	eventually(t, "the entry is removed", func() bool {
		a.expect(k, false)
		return !b.accepts(k)
	})
}

func TestAFailedDeleteCanBeRepeatedElsewhere(t *testing.T) {
	a, b, network, _ := partitioned(t, Config{Timeout: patient.Timeout, TTL: maxTTL})
	k := a.create()
	b.warm(k)
	network.cut.Store(true)
	if err := a.Delete(signedIn, k.id); !errors.Is(err, apikey.ErrCacheUnreachable) {
		t.Errorf("Delete = %v", err)
	}
	if err := b.Delete(signedIn, k.id); err != nil {
		t.Errorf("the second Delete = %v", err)
	}
	b.expect(k, false)
}

func TestAnEntryThatNobodyRemovesExpiresHoweverBusy(t *testing.T) {
	_, b, _, _ := partitioned(t, Config{Timeout: patient.Timeout, TTL: 300 * time.Millisecond})
	k := b.create()
	b.warm(k)
	must(t, b.db.RevokeKey(t.Context(), k.id, time.Now()))
	eventually(t, "the entry expires", func() bool { return !b.accepts(k) })
}

func TestACallerWhoHangsUpIsNoOutage(t *testing.T) {
	_, b, _, _ := partitioned(t, patient)
	k := b.create()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	b.accepts(key{k.id, k.request.WithContext(ctx)})
	if !b.cache.usable(&b.cache.cache) {
		t.Error("one cancelled request turned the cache off")
	}
}

func TestAServerThatRefusesTheScriptIsDoneWithout(t *testing.T) {
	for name, refuse := range map[string][]any{
		"no INFO": {"ACL", "SETUSER", "default", "-info"},
		"no DEL":  {"ACL", "SETUSER", "default", "-del"},
		"full":    {"CONFIG", "SET", "maxmemory", "1"},
	} {
		t.Run(name, func(t *testing.T) {
			_, b, _, s := partitioned(t, patient)
			s.Do(refuse...)
			k := b.create()
			b.expect(k, true)
			if err := b.Revoke(signedIn, k.id); err != nil && !errors.Is(err, apikey.ErrCacheUnreachable) {
				t.Error(err)
			}
			b.expect(k, false)
			b.expect(k, false)
		})
	}
}

// Each request here gives up before the store's own time-out does.
func TestImpatientCallersStillFindAnOutage(t *testing.T) {
	a, _, network, _ := partitioned(t, patient)
	k := a.create()
	a.warm(k)
	network.cut.Store(true)
	eventually(t, "requests stop waiting for Redis", func() bool {
		ctx, cancel := context.WithTimeout(a.commands.mark(t.Context()), 50*time.Millisecond)
		defer cancel()
		before := a.commands.n.Load()
		a.accepts(key{k.id, k.request.WithContext(ctx)})
		return a.commands.n.Load() == before && ctx.Err() == nil
	})
}
