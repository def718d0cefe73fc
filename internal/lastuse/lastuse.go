// Package lastuse records when an API key or a session was last used, off the
// request's path and at most once in each interval.
package lastuse

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// DefaultInterval is the least time between two writes for one credential, unless the host sets another.
const DefaultInterval = 5 * time.Minute

const (
	maxRemembered = 10_000
	maxQueued     = 1024
	writeTimeout  = 5 * time.Second
)

// Touch sets a credential's last use to at, unless the stored one is after stale.
type Touch func(ctx context.Context, id string, at, stale time.Time) error

// Writer saves last-use times. Its goroutine runs only while there is something
// to write, and uses at most one connection. Writer only spares the store
// needless attempts: it is the condition in Touch that limits all replicas
// together to one write per interval.
type Writer struct {
	kind     string
	touch    Touch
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

// New returns a writer for one kind of credential, such as "key", which names it in the log.
func New(kind string, touch Touch, interval time.Duration, log *slog.Logger) *Writer {
	tried, _ := simplelru.NewLRU[string, time.Time](maxRemembered, nil) // fails only on a size below 1
	return &Writer{kind: kind, touch: touch, interval: interval, log: log, tried: tried}
}

// Note records a use of a credential. saved is its stored last use. Note never
// waits: if the queue is full, a later request records the use.
func (w *Writer) Note(id string, saved, now time.Time) {
	if now.Sub(saved) < w.interval {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if tried, _ := w.tried.Get(id); now.Sub(tried) < w.interval || w.closed || len(w.queue) >= maxQueued {
		return
	}
	w.tried.Add(id, now)
	w.queue = append(w.queue, use{id, now.Truncate(time.Second).UTC()})
	if !w.running {
		w.running = true
		w.worker.Go(w.drain)
	}
}

func (w *Writer) drain() {
	for batch := w.take(); len(batch) > 0; batch = w.take() {
		for _, u := range batch {
			ctx, cancel := context.WithTimeout(context.Background(), writeTimeout)
			err := w.touch(ctx, u.id, u.at, u.at.Add(-w.interval))
			stuck := ctx.Err() != nil
			cancel()
			if err != nil {
				w.log.Warn("a "+w.kind+"'s last use could not be saved", w.kind, u.id, "error", err)
			}
			if stuck { // the rest would wait as long, and Close with them
				break
			}
		}
	}
}

func (w *Writer) take() []use {
	w.mu.Lock()
	defer w.mu.Unlock()
	batch := w.queue
	w.queue, w.running = nil, len(batch) > 0
	return batch
}

// Close waits for the writes that are under way, and starts no more.
func (w *Writer) Close() {
	w.mu.Lock()
	w.closed = true
	w.mu.Unlock()
	w.worker.Wait()
}
