// Package ratelimit is the limiter that keeps its counts in process memory.
package ratelimit

import (
	"context"
	"hash/maphash"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"golang.org/x/time/rate"
)

// MaxKeys is how many buckets are kept. Past it, the one that has been idle
// longest is forgotten, and so starts full if its caller returns.
const MaxKeys = 100_000

// Local is a caller.Limiter of bounded size. Keys are hashed, so that a long
// one costs no more than a short one.
type Local struct {
	seed    maphash.Seed
	mu      sync.Mutex
	buckets *simplelru.LRU[uint64, *rate.Limiter]
}

// New returns an empty limiter.
func New() *Local {
	buckets, _ := simplelru.NewLRU[uint64, *rate.Limiter](MaxKeys, nil) // fails only on a size below 1
	return &Local{seed: maphash.MakeSeed(), buckets: buckets}
}

// Allow implements caller.Limiter.
func (l *Local) Allow(_ context.Context, key string, perSecond float64, burst int) (time.Duration, bool) {
	hash := maphash.String(l.seed, key)
	l.mu.Lock()
	bucket, ok := l.buckets.Get(hash)
	if !ok {
		bucket = rate.NewLimiter(rate.Limit(perSecond), burst)
		l.buckets.Add(hash, bucket)
	}
	l.mu.Unlock()

	now := time.Now()
	if bucket.AllowN(now, 1) {
		return 0, true
	}
	return time.Duration((1 - bucket.TokensAt(now)) / perSecond * float64(time.Second)), false
}
