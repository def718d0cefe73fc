//go:build linux

package soak

import (
	"flag"
	"runtime"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/portico/portico/internal/e2e/daemon"
)

var length = flag.Duration("soak", 4*time.Second, "how long TestSoak's traffic lasts, after a warm-up")

const connections = 256

// The clients share the server's process, and hold nothing that grows. Memory
// is compared between rounds, with every connection open and idle, because
// under load it depends on how many floods are in flight at that moment.
func TestSoak(t *testing.T) {
	if testing.Short() {
		t.Skip("a load test")
	}
	h := newHost(t)
	workers := make([]*worker, connections)
	for n := range workers {
		workers[n] = newWorker(t, h, n)
	}

	const rounds = 4
	round(t, h, workers, func() { time.Sleep(min(*length/rounds, 10*time.Second)) })
	first := rest(t, h, 0)
	for n := 1; n <= rounds && !t.Failed(); n++ {
		round(t, h, workers, func() {
			time.Sleep(*length / rounds / 2)
			if signal, ok := map[int]syscall.Signal{1: syscall.SIGINT, 2: syscall.SIGQUIT}[n]; ok {
				h.restartDatabase(t, signal)
			}
			time.Sleep(*length / rounds / 2)
		})
		// The slack is for the database's pool and the runtime's own caches. It does not grow with the run.
		if now := rest(t, h, first.goroutines+32); now.heap > first.heap+2<<20 {
			t.Errorf("the heap grew from %d to %d KiB", first.heap>>10, now.heap>>10)
		}
	}

	t.Log(h.tally.counts)
	for _, s := range steps {
		// A starved machine can time a flood out before it reaches the limit.
		if h.tally.of(s.name) == 0 && s.share > 1 {
			t.Errorf("no %q request got its answer", s.name)
		}
	}
	for _, w := range workers {
		var own, all int
		check(t, h.db.QueryRow(`SELECT count(*) FILTER (WHERE author = $1), count(*) FROM notes WHERE worker = $2`, w.user, w.number).Scan(&own, &all))
		if own != all || all < w.added || all > w.added+w.maybeAdded {
			t.Errorf("%s was told of %d notes and unsure of %d, but made %d, of which %d in their own name", w.user, w.added, w.maybeAdded, all, own)
		}
	}
}

// round keeps every worker busy while meanwhile runs. Each then goes on until
// it gets a plain answer, which shows that its credential still works.
func round(t *testing.T, h *host, workers []*worker, meanwhile func()) {
	var over atomic.Bool
	var running sync.WaitGroup
	defer running.Wait()
	defer over.Store(true)
	for _, w := range workers {
		running.Go(func() {
			s := w.pick()
			if w.number < 4*len(steps) { // so that the shortest round has every step
				s = steps[w.number%len(steps)]
			}
			for ; !t.Failed(); s = w.pick() {
				last := over.Load()
				if last {
					s = steps[0]
				}
				outcome, err := w.do(t.Context(), s)
				if err != nil {
					t.Errorf("%s, %s: %v", w.user, s.name, err)
				}
				h.tally.add(outcome)
				if last && outcome == s.name {
					return
				}
			}
		})
	}
	meanwhile()
}

type usage struct {
	goroutines int
	heap       uint64
}

// rest waits for the stragglers, until there are at most so many goroutines if
// that is given, and measures what is left.
func rest(t *testing.T, h *host, goroutines int) usage {
	if t.Failed() {
		t.FailNow()
	}
	daemon.Eventually(t, "every handler has returned, and each worker has one connection", func() bool {
		return h.handlers.Load() == 0 && h.connections.Load() == connections
	})
	daemon.Eventually(t, "the goroutines are as few as after the warm-up", func() bool { return goroutines == 0 || runtime.NumGoroutine() <= goroutines })
	runtime.GC()
	runtime.GC() // which empties the pools
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	now := usage{runtime.NumGoroutine(), memory.HeapAlloc}
	t.Logf("at rest: %d goroutines, %d KiB of heap", now.goroutines, now.heap>>10)
	return now
}
