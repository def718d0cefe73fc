package redisstore

import (
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/portico/portico/internal/testredis"
)

const hourly = 1.0 / 3600

// allowed counts how many of 40 racing requests, spread over the replicas, pass.
func allowed(t *testing.T, key string, replicas ...*replica) int32 {
	var (
		n  atomic.Int32
		wg sync.WaitGroup
	)
	for i := range 40 {
		wg.Go(func() {
			wait, ok := replicas[i%len(replicas)].cache.Allow(t.Context(), key, hourly, 5)
			if ok {
				n.Add(1)
			}
			if ok != (wait == 0) || (!ok && wait.Round(time.Hour) != time.Hour) {
				t.Errorf("Allow = %v, %v", wait, ok)
			}
		})
	}
	wg.Wait()
	return n.Load()
}

func TestReplicasShareABucketWhileRedisIsUp(t *testing.T) {
	t.Parallel()
	s := testredis.Start(t)
	a, b := pair(t, s.Addr)
	staging := newReplica(t, a.db, s.Addr, Config{Prefix: "staging:", Timeout: patient.Timeout})
	if got := [3]int32{allowed(t, "user-1", a, b), allowed(t, "user-2", a, b),
		allowed(t, "user-1", staging)}; got != [3]int32{5, 5, 5} {
		t.Errorf("allowed %v, want 5 from each bucket", got)
	}
	s.Kill()
	if got := allowed(t, "user-1", a, b); got != 10 {
		t.Errorf("without Redis, allowed %d, want 5 on each replica", got)
	}
	s.Args = append(s.Args, "--rename-command", "INFO", "") // the limiter alone does not need it
	s.Restart()
	eventually(t, "Redis is regained", func() bool { return a.limitsShared() && b.limitsShared() })
	if got := allowed(t, "user-3", a, b); got != 5 {
		t.Errorf("with Redis back, allowed %d, want 5", got)
	}
}

func TestABucketRefillsAndARefusalTakesNothing(t *testing.T) {
	t.Parallel()
	a, _ := pair(t, testredis.Start(t).Addr)
	for range 3 {
		eventually(t, "the bucket refills", func() bool {
			_, ok := a.cache.Allow(t.Context(), "k", 20, 1)
			return ok
		})
	}
	for i := range 300 { // rounding must not cost a bucket its only token
		if _, ok := a.cache.Allow(t.Context(), strconv.Itoa(i), float64(i+1)/7, 1); !ok {
			t.Fatalf("a new bucket at %d/7 a second was empty", i+1)
		}
	}
	if !a.limitsShared() {
		t.Error("the local limiter answered")
	}
}

func BenchmarkAllow(b *testing.B) {
	r, _ := pair(b, testredis.Start(b).Addr)
	b.ReportAllocs()
	for b.Loop() {
		if _, ok := r.cache.Allow(b.Context(), "k", 1e5, 1e5); !ok {
			b.Fatal("refused")
		}
	}
}
