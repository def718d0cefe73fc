// Package redisstore lets replicas share rate limits and a cache of API keys,
// through Redis 5 or later. A [Store] is both an [apikey.Cache] and a
// [caller.Limiter]:
//
//	shared, err := redisstore.New(redisClient, redisstore.Config{})
//	...
//	defer shared.Close()
//	keys, err := apikey.New(apikey.Config{..., Cache: shared})
//	...
//	server, err := mcpapi.New(mcpapi.Config{..., Limiter: shared})
//
// Nothing depends on Redis being up. After one failure, keys are read from the
// database and limits are kept in process memory, with no further wait, until a
// check in the background finds that Redis works again. If Redis refuses only
// the cache or only the limiter, the other keeps using Redis.
package redisstore

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/go-redis/redis_rate/v10"
	"github.com/redis/go-redis/v9"

	"github.com/portico/portico/apikey"
	"github.com/portico/portico/caller"
	"github.com/portico/portico/internal/ratelimit"
	"github.com/portico/portico/internal/startup"
)

const maxTTL = 5 * time.Minute

// Config configures a [Store]. The zero value is ready to use.
type Config struct {
	// Prefix keeps apart deployments that share a Redis, and must be the same on
	// all replicas. Every Redis key starts with Prefix, or with "rate:" followed
	// by Prefix. Default: "portico:".
	Prefix string
	// TTL is how long a key's record is cached, and so the longest that a key
	// can outlive a Revoke that returned [apikey.ErrCacheUnreachable]. At most
	// 5 minutes. Default: 30 seconds.
	TTL time.Duration
	// Timeout is the longest that a request waits for one reply from Redis,
	// whatever the Redis client's own settings. Default: 250 milliseconds.
	Timeout time.Duration
	// Logger is told when Redis goes down and when it comes back. Default: slog.Default().
	Logger *slog.Logger
}

// Store is a cache and limiter in Redis. It is safe for concurrent use.
type Store struct {
	client  redis.UniversalClient
	prefix  string
	ttl     time.Duration
	timeout time.Duration
	log     *slog.Logger
	shared  *redis_rate.Limiter
	local   *ratelimit.Local

	connection     breaker
	cache, limiter feature

	mu       sync.Mutex
	owed     map[string]time.Time // invalidations that failed, by key id, and when
	lifetime context.Context
	stop     context.CancelFunc
	watcher  sync.WaitGroup
}

var (
	_ apikey.Cache   = (*Store)(nil)
	_ caller.Limiter = (*Store)(nil)
)

// New returns a store that uses the host's Redis client, which may be for one
// server, Sentinel or Cluster. Redis need not be reachable yet. Its user must be
// allowed to run scripts and, for the cache, INFO.
func New(client redis.UniversalClient, c Config) (*Store, error) {
	var faults startup.Faults
	fault := func(text string) { faults.Add(errors.New("redisstore: " + text)) }
	switch client.(type) {
	case nil:
		fault("the client is nil: pass the result of redis.NewClient")
	case *redis.Ring:
		fault("replicas can disagree on which server of a Ring holds a key, and miss its revocation: " +
			"use one server, Sentinel or Cluster")
	}
	if c.TTL != 0 && (c.TTL < time.Millisecond || c.TTL > maxTTL) {
		fault("TTL is not between a millisecond and 5 minutes: leave it zero for 30 seconds")
	}
	if c.Timeout != 0 && c.Timeout < time.Millisecond {
		fault("Timeout is under a millisecond: leave it zero for 250 milliseconds")
	}
	if len(faults) > 0 {
		return nil, faults.Err()
	}
	s := &Store{
		client:  client,
		prefix:  cmp.Or(c.Prefix, "portico:"),
		ttl:     cmp.Or(c.TTL, 30*time.Second),
		timeout: cmp.Or(c.Timeout, 250*time.Millisecond),
		log:     cmp.Or(c.Logger, slog.Default()),
		shared:  redis_rate.NewLimiter(client),
		local:   ratelimit.New(),
		owed:    map[string]time.Time{},
	}
	s.connection = breaker{
		lost:     "Redis is unavailable: API keys are read from the database, and rate limits are local",
		regained: "Redis is available again",
	}
	s.cache = feature{probe: s.probeCache, breaker: breaker{
		lost:     "the cache in Redis cannot be used: API keys are read from the database",
		regained: "the cache in Redis is in use again",
	}}
	s.limiter = feature{probe: s.probeLimiter, breaker: breaker{
		lost:     "the limiter in Redis cannot be used: rate limits are local",
		regained: "the limiter in Redis is in use again",
	}}
	s.lifetime, s.stop = context.WithCancel(context.Background())
	return s, nil
}

// Close stops checking on a Redis that is down. It leaves the Redis client
// open, and always returns nil.
func (s *Store) Close() error {
	s.mu.Lock()
	s.stop()
	s.mu.Unlock()
	s.watcher.Wait()
	return nil
}
