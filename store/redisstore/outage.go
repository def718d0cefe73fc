package redisstore

import (
	"context"
	"maps"
	"time"
)

const checkInterval = 250 * time.Millisecond

// A probe runs the kind of script that failed, since a server that is full,
// read-only or short of a permission still answers PING.
type probe func(*Store, context.Context) error

// try runs a request's command unless Redis is known to be down.
func try[T any](
	ctx context.Context, s *Store, check probe, command func(context.Context) (T, error),
) (reply T, ok bool) {
	if s.down.Load() {
		return reply, false
	}
	// The command outlasts its caller. One who hangs up must still be counted,
	// and callers with short deadlines must still find out that Redis hangs.
	reply, err := within(context.WithoutCancel(ctx), s.timeout, command)
	if err != nil {
		s.lose(err, check)
	}
	return reply, err == nil
}

// within stops waiting after timeout. The context alone would not do: unless the
// host has set ContextTimeoutEnabled, the client reads on past its deadline.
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

// lose marks Redis as down, so that requests skip it, and notes the keys whose cache entries must still be
// deleted.
func (s *Store) lose(cause error, check probe, owed ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, id := range owed {
		s.owed[id] = time.Now()
	}
	if !s.down.Swap(true) && s.lifetime.Err() == nil {
		s.log.Warn("Redis is unavailable: API keys are read from the database, and rate limits are local",
			"error", cause)
		s.watcher.Go(func() { s.watch(check) })
	}
}

// watch probes Redis in the background while it is down, so that no request waits to learn whether it is back.
func (s *Store) watch(check probe) {
	ticker := time.NewTicker(checkInterval)
	defer ticker.Stop()
	for {
		select {
		case <-s.lifetime.Done():
			return
		case <-ticker.C:
			if s.settle() && s.passes(check) && s.regain() {
				s.log.Info("Redis is available again")
				return
			}
		}
	}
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

func (s *Store) passes(check probe) bool {
	_, err := within(s.lifetime, s.timeout, func(ctx context.Context) (struct{}, error) {
		return struct{}{}, check(s, ctx)
	})
	return err == nil
}

func (s *Store) regain() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.down.Store(len(s.owed) > 0)
	return len(s.owed) == 0
}
