package caller

import (
	"context"
	"time"
)

// A Limiter decides how often a caller may act. The default keeps its counts
// in process memory; package redisstore has one that replicas share.
type Limiter interface {
	// Allow takes one token from key's bucket, which holds burst tokens and
	// refills at perSecond. If the bucket is empty, it takes nothing and says
	// how long to wait. It returns no error: a limiter that cannot reach its
	// store must decide without it.
	Allow(ctx context.Context, key string, perSecond float64, burst int) (wait time.Duration, ok bool)
}
