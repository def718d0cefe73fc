package cimd

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/semaphore"
	"golang.org/x/sync/singleflight"
)

const (
	maxEntries = 1000
	maxFetches = 64
	holdOff    = time.Minute
)

// cache keeps what was fetched, failures included, so that repeated requests cause no repeated fetches.
type cache[T any] struct {
	log   *slog.Logger
	load  loader
	parse func(url string, body []byte) (T, error)

	// Failures are free to cause, so they are kept apart from good entries. Among
	// those, 2Q keeps a flood of clients seen once from displacing those in use.
	good    *lru.TwoQueueCache[string, entry[T]]
	failed  *lru.Cache[string, entry[T]]
	flights singleflight.Group
	slots   *semaphore.Weighted
}

type entry[T any] struct {
	value    T
	err      error
	fetched  time.Time
	lifetime time.Duration
}

func newCache[T any](log *slog.Logger, load loader, parse func(string, []byte) (T, error)) *cache[T] {
	good, _ := lru.New2Q[string, entry[T]](maxEntries) // both fail only on a size below 1
	failed, _ := lru.New[string, entry[T]](maxEntries)
	return &cache[T]{
		log: log, load: load, parse: parse, good: good, failed: failed, slots: semaphore.NewWeighted(maxFetches),
	}
}

// get returns what is at url, as fetched no longer than maxAge ago.
func (c *cache[T]) get(ctx context.Context, url string, maxAge time.Duration) entry[T] {
	if e, ok := c.lookup(url, maxAge); ok {
		return e
	}
	flight := c.flights.DoChan(url, func() (any, error) {
		if e, ok := c.lookup(url, maxAge); ok { // a flight landed since we looked
			return e, nil
		}
		// Others may be waiting for this fetch, so its first caller cannot cancel it.
		return c.fetch(context.WithoutCancel(ctx), url), nil
	})
	select {
	case result := <-flight:
		return result.Val.(entry[T])
	case <-ctx.Done():
		return entry[T]{err: fmt.Errorf("%w; %w", ctx.Err(), ErrUnavailable)}
	}
}

func (c *cache[T]) lookup(url string, maxAge time.Duration) (entry[T], bool) {
	if e, ok := c.good.Get(url); ok && time.Since(e.fetched) < min(e.lifetime, maxAge) {
		return e, true
	}
	e, ok := c.failed.Get(url)
	return e, ok && time.Since(e.fetched) < holdOff
}

func (c *cache[T]) fetch(ctx context.Context, url string) (e entry[T]) {
	if !c.slots.TryAcquire(1) {
		// Not held against url, or a flood could lock a good client out for a minute.
		e.err = fmt.Errorf("too many clients are being looked up; %w", ErrUnavailable)
		return e
	}
	defer c.slots.Release(1)

	var body []byte
	body, e.lifetime, e.err = c.load(ctx, url)
	if e.err == nil {
		e.value, e.err = c.parse(url, body)
	}
	e.fetched = time.Now()
	if e.err == nil {
		c.good.Add(url, e)
		return e
	}
	c.failed.Add(url, e)
	cause := e.err
	if hidden, ok := errors.AsType[*fetchError](e.err); ok {
		cause = hidden.cause
	}
	c.log.WarnContext(ctx, "an OAuth client's document could not be used", "url", url, "error", cause)
	return e
}
