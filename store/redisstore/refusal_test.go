package redisstore

import (
	"log/slog"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/portico/portico/internal/testredis"
)

func (r *replica) limitsShared() bool { return r.cache.usable(&r.cache.limiter) }

// lineCounter is a log that counts its lines.
type lineCounter struct{ atomic.Int32 }

func (c *lineCounter) Write(p []byte) (int, error) {
	c.Add(1)
	return len(p), nil
}

func TestAFullServerIsLeftAloneUntilItHasRoom(t *testing.T) {
	t.Parallel()
	s := testredis.Start(t, "--maxmemory", "3mb", "--maxmemory-policy", "noeviction")
	a, _ := pair(t, s.Addr)
	var log lineCounter
	a.cache.log = slog.New(slog.NewTextHandler(&log, nil))
	// The last write that a server accepts takes it past its limit, here by far.
	other := connect(t, s.Addr)
	must(t, other.SetRange(t.Context(), "ballast", 4<<20, "x").Err())
	if err := other.Set(t.Context(), "more", "x", 0).Err(); !redis.HasErrorPrefix(err, "OOM") {
		t.Fatalf("the server is not full: %v", err)
	}

	k := a.create()
	for start := time.Now(); time.Since(start) < 4*checkInterval; time.Sleep(5 * time.Millisecond) {
		a.expect(k, true)
		a.cache.Allow(t.Context(), "k", 1000, 1000)
	}
	if n := log.Load(); n != 2 {
		t.Errorf("%d lines were logged, want one for the cache and one for the limiter", n)
	}
	if keys := other.Keys(t.Context(), "*probe*").Val(); len(keys) > 1 {
		t.Errorf("the checks left %v behind", keys)
	}
	s.Do("DEL", "ballast")
	a.warm(k)
	eventually(t, "limits are shared again", a.limitsShared)
}

func TestARestrictedUserKeepsWhatItIsAllowed(t *testing.T) {
	for rule, want := range map[string]struct{ cached, shared bool }{
		"~* +@all -info":       {false, true},
		"~* +@all -@dangerous": {false, true},
		"~portico:* +@all":     {true, false},
		// This is the rule in docs/replicas.md.
		"~portico:* ~rate:portico:* +evalsha +eval +info +time +get +set +del " +
			"+hget +hmget +hset +pexpire": {true, true},
	} {
		t.Run(rule, func(t *testing.T) {
			t.Parallel()
			s := testredis.Start(t)
			command := []any{"ACL", "SETUSER", "default", "resetkeys", "-@all"}
			for word := range strings.FieldsSeq(rule) {
				command = append(command, word)
			}
			s.Do(command...)
			a, b := pair(t, s.Addr)
			k := a.create()
			for i := range 2 {
				a.expect(k, true)
				b.expect(k, true)
				if n := allowed(t, strconv.Itoa(i), a, b); (n == 5) != want.shared {
					t.Errorf("%d requests were allowed on two replicas; want a shared bucket: %v", n, want.shared)
				}
			}
			if reads := b.db.reads.Load(); (reads == 0) != want.cached {
				t.Errorf("%d reads of the database; want a cache: %v", reads, want.cached)
			}
			must(t, a.Revoke(signedIn, k.id))
			b.expect(k, false)
		})
	}
}
