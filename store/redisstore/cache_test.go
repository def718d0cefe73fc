package redisstore

import (
	"context"
	"errors"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/redis/go-redis/v9"

	"github.com/portico/portico/apikey"
	"github.com/portico/portico/internal/testredis"
	"github.com/portico/portico/store/memstore"
)

var ends = map[string]func(*apikey.Manager, context.Context, string) error{
	"Revoke": (*apikey.Manager).Revoke,
	"Delete": (*apikey.Manager).Delete,
}

func pair(t testing.TB, addr string) (a, b *replica) {
	db := memstore.New()
	return newReplica(t, db, addr, patient), newReplica(t, db, addr, patient)
}

func TestNewNamesEveryProblem(t *testing.T) {
	_, err := New(nil, Config{TTL: time.Hour, Timeout: 5})
	for _, want := range []string{"client", "TTL", "Timeout"} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s is not named in: %v", want, err)
		}
	}
	if _, err := New(new(redis.Ring), Config{}); err == nil {
		t.Error("a Ring was accepted")
	}
}

func TestOneReadServesAllReplicasUntilTheKeyEnds(t *testing.T) {
	t.Parallel()
	a, b := pair(t, testredis.Start(t).Addr)
	for name, end := range ends {
		k := a.create()
		want, err := a.Authenticate(k.request)
		must(t, err)
		before := b.db.reads.Load()
		got, err := b.Authenticate(k.request)
		if diff := cmp.Diff(want, got); err != nil || diff != "" || b.db.reads.Load() != before {
			t.Errorf("%s: the second replica was not served from the cache: %v\n%s", name, err, diff)
		}
		hungUp, cancel := context.WithCancel(signedIn)
		a.db.afterRead = cancel
		must(t, end(a.Manager, hungUp, k.id))
		for range 2 { // from the database, then from the cache
			b.expect(k, false)
			a.expect(k, false)
		}
	}
}

func TestAReaderThatLosesTheRaceFillsNothing(t *testing.T) {
	t.Parallel()
	s := testredis.Start(t)
	for name, end := range ends {
		for after, meanwhile := range map[string]func(*replica, key){
			"nothing":         func(*replica, key) {},
			"another reader":  func(r *replica, k key) { r.expect(k, false) },
			"an empty server": func(*replica, key) { s.Do("FLUSHALL") },
		} {
			a, slow := pair(t, s.Addr)
			k := a.create()
			slow.db.afterRead = func() { // it has the live row, and has not yet filled the cache
				slow.db.afterRead = nil
				must(t, end(a.Manager, signedIn, k.id))
				meanwhile(a, k)
			}
			slow.expect(k, true) // that request began before the key ended
			if a.accepts(k) || slow.accepts(k) {
				t.Errorf("%s, then %s: the slow reader brought the key back", name, after)
			}
		}
	}
}

func TestAnEntryRestoredFromASnapshotIsVoid(t *testing.T) {
	t.Parallel()
	s := testredis.Start(t)
	a, b := pair(t, s.Addr)
	k, live := a.create(), a.create()
	b.warm(k)
	s.Do("SAVE")
	must(t, a.Revoke(signedIn, k.id))
	s.Kill()
	s.Restart()
	b.warm(live)
	if !s.HoldsRecord(k.id) {
		t.Fatal("the snapshot did not bring the entry back")
	}
	b.expect(k, false)
}

func TestAnEntryThatOutlivesAnOutageIsVoid(t *testing.T) {
	t.Parallel()
	s := testredis.Start(t, "--appendonly", "yes", "--appendfsync", "always")
	a, b := pair(t, s.Addr)
	k, live := a.create(), a.create()
	b.warm(k)
	s.Kill()
	if err := a.Revoke(signedIn, k.id); !errors.Is(err, apikey.ErrCacheUnreachable) {
		t.Errorf("Revoke = %v", err)
	}
	a.cache.Close() // the revoker dies, and nobody repeats its invalidation
	b.expect(k, false)
	b.expect(live, true)
	s.Restart()
	b.warm(live)
	if !s.HoldsRecord(k.id) {
		t.Fatal("the log did not bring the entry back")
	}
	b.expect(k, false)
}

func TestAnEntryOnAPromotedServerIsVoid(t *testing.T) {
	t.Parallel()
	primary := testredis.Start(t)
	host, port, _ := net.SplitHostPort(primary.Addr)
	standby := testredis.Start(t, "--replicaof", host, port)
	network := newLink(t, primary.Addr)
	a, b := pair(t, network.addr)
	k, live := a.create(), a.create()
	b.warm(k)
	eventually(t, "the entry is replicated", func() bool { return standby.HoldsRecord(k.id) })

	misdirected := newReplica(t, b.db, standby.Addr, patient)
	misdirected.expect(k, true)
	if misdirected.db.reads.Load() != 1 {
		t.Error("a server that may lag was trusted")
	}

	standby.Do("REPLICAOF", "NO", "ONE") // so it misses the deletion
	must(t, a.Revoke(signedIn, k.id))
	network.point(standby.Addr)
	b.warm(live)
	if !standby.HoldsRecord(k.id) {
		t.Fatal("the promoted server has no stale entry")
	}
	b.expect(k, false)
}

func TestADamagedEntryIsReadAgain(t *testing.T) {
	t.Parallel()
	s := testredis.Start(t)
	a, _ := pair(t, s.Addr)
	k := a.create()
	for _, damage := range []string{"{", "{}", `{"id":"` + k.id + `","permissions":7}`} {
		a.warm(k)
		s.Do("HSET", "portico:apikey:"+k.id, "record", damage)
		a.expect(k, true)
	}
}

func BenchmarkAuthenticate(b *testing.B) {
	r, _ := pair(b, testredis.Start(b).Addr)
	k := r.create()
	r.warm(k)
	b.ReportAllocs()
	for b.Loop() {
		r.expect(k, true)
	}
}
