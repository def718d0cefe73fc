package apikey

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

const (
	maxRememberedUses = 10_000
	maxQueuedUses     = 1024
	useWriteTimeout   = 5 * time.Second
)

// useWriter records last use off the request's path. Its goroutine runs only
// while there is something to write, and holds one connection at most. It only
// spares the store needless attempts: TouchKey's condition is what holds all
// replicas to one write per interval.
type useWriter struct {
	store    Store
	interval time.Duration
	log      *slog.Logger
	worker   sync.WaitGroup

	mu      sync.Mutex
	tried   *simplelru.LRU[string, time.Time]
	queue   []use
	running bool
	closed  bool
}

type use struct {
	id string
	at time.Time
}

func newUseWriter(store Store, interval time.Duration, log *slog.Logger) *useWriter {
	tried, _ := simplelru.NewLRU[string, time.Time](maxRememberedUses, nil) // fails only on a size below 1
	return &useWriter{store: store, interval: interval, log: log, tried: tried}
}

// note never waits. A use that finds the queue full is noted by a later request.
func (w *useWriter) note(k *Key, now time.Time) {
	if now.Sub(k.LastUsedAt) < w.interval {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if tried, _ := w.tried.Get(k.ID); now.Sub(tried) < w.interval || w.closed || len(w.queue) >= maxQueuedUses {
		return
	}
	w.tried.Add(k.ID, now)
	w.queue = append(w.queue, use{k.ID, wholeSeconds(now)})
	if !w.running {
		w.running = true
		w.worker.Go(w.drain)
	}
}

func (w *useWriter) drain() {
	for batch := w.take(); len(batch) > 0; batch = w.take() {
		for _, u := range batch {
			ctx, cancel := context.WithTimeout(context.Background(), useWriteTimeout)
			err := w.store.TouchKey(ctx, u.id, u.at, u.at.Add(-w.interval))
			stuck := ctx.Err() != nil
			cancel()
			if err != nil {
				w.log.Warn("an API key's last use could not be saved", "key", u.id, "error", err)
			}
			if stuck { // the rest would wait as long, and Close with them
				break
			}
		}
	}
}

func (w *useWriter) take() []use {
	w.mu.Lock()
	defer w.mu.Unlock()
	batch := w.queue
	w.queue, w.running = nil, len(batch) > 0
	return batch
}

func (w *useWriter) close() {
	w.mu.Lock()
	w.closed = true
	w.mu.Unlock()
	w.worker.Wait()
}
