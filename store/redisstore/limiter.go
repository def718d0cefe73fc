package redisstore

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"time"

	"github.com/go-redis/redis_rate/v10"
)

// The script counts in floating-point seconds, and needs each bucket to expire.
const (
	minSharedRate = 1e-7
	maxSharedRate = 1e6
)

// Allow implements [caller.Limiter] with one bucket for all replicas. While
// Redis is down, each replica has a bucket of its own.
func (s *Store) Allow(ctx context.Context, key string, perSecond float64, burst int) (time.Duration, bool) {
	if perSecond >= minSharedRate && perSecond <= maxSharedRate {
		result, ok := try(ctx, s, &s.limiter, func(ctx context.Context) (*redis_rate.Result, error) {
			sum := sha256.Sum256([]byte(key)) // of one size, and shows no address or user
			limit := redis_rate.Limit{Rate: 1, Period: time.Duration(float64(time.Second) / perSecond), Burst: burst}
			return s.shared.Allow(ctx, s.prefix+hex.EncodeToString(sum[:16]), limit)
		})
		if ok {
			return max(result.RetryAfter, 0), result.Allowed > 0
		}
	}
	return s.local.Allow(ctx, key, perSecond, burst)
}

func (s *Store) probeLimiter(ctx context.Context) error {
	_, err := s.shared.Allow(ctx, s.prefix+"probe", redis_rate.PerSecond(1000))
	return err
}
