package redisstore

import (
	"context"
	"errors"
	"maps"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"
)

const checkInterval = 250 * time.Millisecond

// A breaker makes requests skip something that has failed. The connection, the
// cache and the limiter each have one, because a server that is full or lacks a
// permission may refuse the cache and serve the limiter, or the reverse.
type breaker struct {
	lost, regained string      // for the log
	open           atomic.Bool // written under Store.mu
}

// A feature is the cache or the limiter.
type feature struct {
	breaker
	// probe makes every kind of write that the feature makes, since a server that
	// is full, read-only or short of a permission still answers PING.
	probe func(context.Context) error
}

func (s *Store) usable(f *feature) bool { return !s.connection.open.Load() && !f.open.Load() }

// try runs a request's command unless it is known to fail.
func try[T any](
	ctx context.Context, s *Store, f *feature, command func(context.Context) (T, error),
) (reply T, ok bool) {
	if !s.usable(f) {
		return reply, false
	}
	// The command is not cancelled with its caller. A caller who hangs up must
	// still be counted, and we must find out that Redis hangs even if every
	// caller has a short deadline.
	reply, err := within(context.WithoutCancel(ctx), s.timeout, command)
	if err != nil {
		s.lose(f, err)
	}
	return reply, err == nil
}

// within stops waiting after timeout. The context alone would not do: unless the
// host has set ContextTimeoutEnabled, the Redis client keeps reading past its
// deadline.
func within[T any](
	ctx context.Context, timeout time.Duration, command func(context.Context) (T, error),
) (reply T, err error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	type result struct {
		reply T
		err   error
	}
	done := make(chan result, 1)
	go func() {
		reply, err := command(ctx)
		done <- result{reply, err}
	}()
	select {
	case r := <-done:
		return r.reply, r.err
	case <-ctx.Done():
		return reply, ctx.Err()
	}
}

// answered reports whether Redis replied, if only to refuse.
func answered(err error) bool {
	_, refused := errors.AsType[redis.Error](err)
	return err == nil || refused
}

// lose makes requests skip what has failed: the feature if Redis refused it, and otherwise the connection. It also
// notes the keys whose cache entries must still be deleted.
func (s *Store) lose(f *feature, cause error, owed ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, id := range owed {
		s.owed[id] = time.Now()
	}
	if !answered(cause) {
		s.trip(&s.connection, cause, func() bool { return answered(s.probe(f)) })
	}
	if answered(cause) || len(owed) > 0 {
		s.trip(&f.breaker, cause, func() bool { return (f != &s.cache || s.settle()) && s.probe(f) == nil })
	}
}

// trip opens b, and checks in the background until well returns true, so that no request has to wait for that
// check. The caller holds s.mu.
func (s *Store) trip(b *breaker, cause error, well func() bool) {
	if b.open.Swap(true) || s.lifetime.Err() != nil {
		return
	}
	s.log.Warn(b.lost, "error", cause)
	s.watcher.Go(func() {
		ticker := time.NewTicker(checkInterval)
		defer ticker.Stop()
		for {
			select {
			case <-s.lifetime.Done():
				return
			case <-ticker.C:
			}
			if !well() {
				continue
			}
			if regained := s.regain(b); regained {
				return
			}
		}
	})
}

// settle repeats the invalidations that failed.
func (s *Store) settle() bool {
	s.mu.Lock()
	// These entries have expired by now, so they need no deleting.
	maps.DeleteFunc(s.owed, func(_ string, since time.Time) bool { return time.Since(since) > maxTTL })
	owed := maps.Clone(s.owed)
	s.mu.Unlock()
	for id, since := range owed {
		if s.remove(s.lifetime, id) != nil {
			return false
		}
		s.mu.Lock()
		if s.owed[id].Equal(since) { // else it was owed again meanwhile
			delete(s.owed, id)
		}
		s.mu.Unlock()
	}
	return true
}

func (s *Store) probe(f *feature) error {
	_, err := within(s.lifetime, s.timeout, func(ctx context.Context) (struct{}, error) {
		return struct{}{}, f.probe(ctx)
	})
	return err
}

// regain closes b, unless it is the cache's and an invalidation has failed meanwhile.
func (s *Store) regain(b *breaker) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if b == &s.cache.breaker && len(s.owed) > 0 {
		return false
	}
	b.open.Store(false)
	s.log.Info(b.regained)
	return true
}
