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

	// The pause between two fetches of one URL doubles from firstPause to longestPause.
	firstPause   = time.Second
	longestPause = time.Minute
)

// cache keeps what was fetched. It remembers a failure only to delay the next
// fetch, so that repeated requests cause few fetches.
type cache[T any] struct {
	log   *slog.Logger
	name  string
	load  loader
	parse func(url string, body []byte) (T, error)

	// Anyone can cause failures, so they are kept apart from good entries and
	// cannot evict them. The good entries use 2Q, so that a flood of clients seen
	// once cannot evict those in use.
	good    *lru.TwoQueueCache[string, entry[T]]
	failed  *lru.Cache[string, entry[T]]
	flights singleflight.Group
	slots   *semaphore.Weighted
}

// An entry is the outcome of one fetch.
type entry[T any] struct {
	value    T
	err      error
	fetched  time.Time
	lifetime time.Duration
	pause    time.Duration // until the URL may be fetched again
}

func newCache[T any](log *slog.Logger, name string, load loader, parse func(string, []byte) (T, error)) *cache[T] {
	good, _ := lru.New2Q[string, entry[T]](maxEntries) // both fail only on a size below 1
	failed, _ := lru.New[string, entry[T]](maxEntries)
	return &cache[T]{
		log: log, name: name, load: load, parse: parse, good: good, failed: failed,
		slots: semaphore.NewWeighted(maxFetches),
	}
}

// get returns the cached value for url if it is fresh and willDo accepts it.
// Otherwise it fetches url.
func (c *cache[T]) get(ctx context.Context, url string, willDo func(T) bool) (value T, err error) {
	cached, ok := c.good.Get(url)
	if ok && time.Since(cached.fetched) < cached.lifetime && willDo(cached.value) {
		return cached.value, nil
	}
	flight := c.flights.DoChan(url, func() (any, error) {
		if e, ok := c.good.Peek(url); ok && e.fetched.After(cached.fetched) { // another fetch finished since we looked
			return e.value, nil
		}
		// Others may be waiting for this fetch, so its first caller cannot cancel it.
		return c.fetch(context.WithoutCancel(ctx), url)
	})
	select {
	case result := <-flight:
		return result.Val.(T), result.Err
	case <-ctx.Done():
		return value, fmt.Errorf("%w; %w", ctx.Err(), ErrUnavailable)
	}
}

// latest returns the last fetch of url, or the zero entry.
func (c *cache[T]) latest(url string) entry[T] {
	if e, ok := c.failed.Get(url); ok {
		return e
	}
	e, _ := c.good.Peek(url)
	return e
}

func (c *cache[T]) fetch(ctx context.Context, url string) (value T, err error) {
	last := c.latest(url)
	if wait := last.pause - time.Since(last.fetched); last.pause > 0 && wait > 0 {
		return value, &waitError{c.tooSoon(last), wait}
	}
	if !c.slots.TryAcquire(1) {
		// This does not count as a failure of url, or a flood could lock a good client out.
		return value, fmt.Errorf("too many clients are being looked up; %w", ErrUnavailable)
	}
	defer c.slots.Release(1)

	e := entry[T]{pause: firstPause}
	if time.Since(last.fetched) < 2*longestPause {
		e.pause = min(2*last.pause, longestPause)
	}
	var body []byte
	body, e.lifetime, e.err = c.load(ctx, url)
	if e.err == nil {
		e.value, e.err = c.parse(url, body)
	}
	e.fetched = time.Now()
	if e.err == nil {
		c.good.Add(url, e)
		c.failed.Remove(url)
		return e.value, nil
	}
	c.failed.Add(url, e)
	cause := e.err
	if hidden, ok := errors.AsType[*fetchError](e.err); ok {
		cause = hidden.cause
	}
	c.log.WarnContext(ctx, "an OAuth document or key set could not be used", "url", url, "error", cause)
	if errors.Is(e.err, ErrUnavailable) {
		return value, &waitError{e.err, e.pause}
	}
	return value, e.err
}

// tooSoon returns the error for a request during the pause after the last
// fetch. It is always an outage, because the content at the URL may have
// changed since.
func (c *cache[T]) tooSoon(last entry[T]) error {
	if last.err == nil {
		return fmt.Errorf("%s lacked what is needed a moment ago; %w", c.name, ErrUnavailable)
	}
	if errors.Is(last.err, ErrUnavailable) {
		return last.err
	}
	return fmt.Errorf("a moment ago, %w; %w", last.err, ErrUnavailable)
}

// A waitError is an outage that lasts for at least a known time.
type waitError struct {
	error
	wait time.Duration
}

func (e *waitError) Unwrap() error { return e.error }

// RetryAfter returns how long to wait before trying the fetch that gave err
// again, or 0 if there is no need to wait.
func RetryAfter(err error) time.Duration {
	if e, ok := errors.AsType[*waitError](err); ok {
		return e.wait
	}
	return 0
}
