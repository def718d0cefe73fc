package redisstore

import (
	"context"
	"errors"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/redis/go-redis/v9"

	"github.com/portico/portico/apikey"
	"github.com/portico/portico/internal/testdb"
	"github.com/portico/portico/store/memstore"
	"github.com/portico/portico/store/sqlstore"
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
	a, b := pair(t, startServer(t).addr)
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
	s := startServer(t)
	for name, end := range ends {
		for after, meanwhile := range map[string]func(*replica, key){
			"nothing":         func(*replica, key) {},
			"another reader":  func(r *replica, k key) { r.expect(k, false) },
			"an empty server": func(*replica, key) { s.do("FLUSHALL") },
		} {
			a, slow := pair(t, s.addr)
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
	s := startServer(t)
	a, b := pair(t, s.addr)
	k, live := a.create(), a.create()
	b.warm(k)
	s.do("SAVE")
	must(t, a.Revoke(signedIn, k.id))
	s.kill()
	s.start()
	b.warm(live)
	if !s.holdsRecord(k.id) {
		t.Fatal("the snapshot did not bring the entry back")
	}
	b.expect(k, false)
}

func TestAnEntryThatOutlivesAnOutageIsVoid(t *testing.T) {
	t.Parallel()
	s := startServer(t, "--appendonly", "yes", "--appendfsync", "always")
	a, b := pair(t, s.addr)
	k, live := a.create(), a.create()
	b.warm(k)
	s.kill()
	if err := a.Revoke(signedIn, k.id); !errors.Is(err, apikey.ErrCacheUnreachable) {
		t.Errorf("Revoke = %v", err)
	}
	a.cache.Close() // the revoker dies, and nobody repeats its invalidation
	b.expect(k, false)
	b.expect(live, true)
	s.start()
	b.warm(live)
	if !s.holdsRecord(k.id) {
		t.Fatal("the log did not bring the entry back")
	}
	b.expect(k, false)
}

func TestAnEntryOnAPromotedServerIsVoid(t *testing.T) {
	t.Parallel()
	primary := startServer(t)
	host, port, _ := net.SplitHostPort(primary.addr)
	standby := startServer(t, "--replicaof", host, port)
	network := newLink(t, primary.addr)
	a, b := pair(t, network.addr)
	k, live := a.create(), a.create()
	b.warm(k)
	eventually(t, "the entry is replicated", func() bool { return standby.holdsRecord(k.id) })

	misdirected := newReplica(t, b.db, standby.addr, patient)
	misdirected.expect(k, true)
	if misdirected.db.reads.Load() != 1 {
		t.Error("a server that may lag was trusted")
	}

	standby.do("REPLICAOF", "NO", "ONE") // so it misses the deletion
	must(t, a.Revoke(signedIn, k.id))
	network.point(standby.addr)
	b.warm(live)
	if !standby.holdsRecord(k.id) {
		t.Fatal("the promoted server has no stale entry")
	}
	b.expect(k, false)
}

func TestADamagedEntryIsReadAgain(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	a, _ := pair(t, s.addr)
	k := a.create()
	for _, damage := range []string{"{", "{}", `{"id":"` + k.id + `","permissions":7}`} {
		a.warm(k)
		s.do("HSET", "portico:apikey:"+k.id, "record", damage)
		a.expect(k, true)
	}
}

func TestUnderLoadNoEndedKeyIsAcceptedAndNoLiveOneRefused(t *testing.T) {
	t.Parallel()
	for dialect, source := range map[sqlstore.Dialect]func(testing.TB) string{sqlstore.SQLite: testdb.SQLitePath,
		sqlstore.Postgres: testdb.PostgresURL} {
		t.Run(string(dialect), func(t *testing.T) {
			t.Parallel()
			driver := map[sqlstore.Dialect]string{sqlstore.SQLite: "sqlite", sqlstore.Postgres: "pgx"}[dialect]
			db, s := sqlstore.New(testdb.Open(t, driver, source(t)), dialect), startServer(t)
			must(t, db.Migrate(t.Context()))
			replicas := []*replica{newReplica(t, db, s.addr, patient), newReplica(t, db, s.addr, patient)}
			live := replicas[0].create()
			var ended []key
			for round := range 30 {
				k := replicas[0].create()
				var (
					returned atomic.Bool
					readers  sync.WaitGroup
				)
				for i := range 4 {
					readers.Go(func() {
						for r, late := replicas[i%2], 0; late < 3; {
							r.expect(live, true)
							if returned.Load() {
								r.expect(k, false)
								late++
							} else {
								r.accepts(k)
							}
						}
					})
				}
				if round%10 == 5 {
					eventually(t, "the key is cached", func() bool { return s.holdsRecord(k.id) })
					s.do("SAVE")
				}
				err := ends[[]string{"Revoke", "Delete"}[round%2]](replicas[round/2%2].Manager, signedIn, k.id)
				returned.Store(true)
				if round%10 == 5 {
					s.kill()
					s.start()
				}
				readers.Wait()
				must(t, err)
				ended = append(ended, k)
			}
			replicas[1].warm(live)
			for _, k := range ended {
				replicas[1].expect(k, false)
			}
		})
	}
}

func BenchmarkAuthenticate(b *testing.B) {
	r, _ := pair(b, startServer(b).addr)
	k := r.create()
	r.warm(k)
	b.ReportAllocs()
	for b.Loop() {
		r.expect(k, true)
	}
}
