package dbtest

import (
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/portico/portico/apikey"
	"github.com/portico/portico/internal/testredis"
	"github.com/portico/portico/store/redisstore"
)

func cachedManager(t *testing.T, store apikey.Store, addr string) *apikey.Manager {
	client := redis.NewClient(&redis.Options{Addr: addr})
	// The long timeout keeps a busy machine from looking like an outage.
	cache := must(redisstore.New(client, redisstore.Config{Timeout: 2 * time.Second, Logger: quiet}))
	t.Cleanup(func() { cache.Close(); client.Close() })
	return newManager(t, apikey.Config{Store: store, Cache: cache})
}

func TestUnderLoadNoEndedKeyIsAcceptedAndNoLiveOneRefused(t *testing.T) {
	t.Parallel()
	forDatabases(t, func(t *testing.T, d database) {
		store, server := d.store(t, d.source(t)), testredis.Start(t)
		replicas := []*apikey.Manager{cachedManager(t, store, server.Addr), cachedManager(t, store, server.Addr)}
		untilCached := func(token, id string) {
			for deadline := time.Now().Add(20 * time.Second); !server.HoldsRecord(id); time.Sleep(time.Millisecond) {
				wantKey(t, replicas[1], token, accepted)
				check(t, "the key is cached in time", time.Now().Before(deadline), true)
			}
		}
		wantEnded := func(m *apikey.Manager, token string) {
			if accepts(t, m, withKey(token)) {
				t.Error("an ended key was accepted")
			}
		}
		live, _ := createKey(t, replicas[0])
		var ended []string
		for round := range 30 {
			token, id := createKey(t, replicas[0])
			var returned atomic.Bool
			var readers sync.WaitGroup
			for i := range 4 {
				readers.Go(func() {
					for m, late := replicas[i%2], 0; late < 3; {
						wantKey(t, m, live, accepted)
						if returned.Load() {
							wantEnded(m, token)
							late++
						} else {
							accepts(t, m, withKey(token))
						}
					}
				})
			}
			if round%10 == 5 {
				untilCached(token, id)
				server.Do("SAVE")
			}
			end := replicas[round/2%2].Revoke
			if round%2 == 1 {
				end = replicas[round/2%2].Delete
			}
			err := end(signedIn(""), id)
			returned.Store(true)
			if round%10 == 5 {
				server.Kill()
				server.Restart()
			}
			readers.Wait()
			check(t, "ending the key", err, nil)
			ended = append(ended, token)
		}
		untilCached(createKey(t, replicas[0])) // so the cache is in use again
		for _, token := range ended {
			wantEnded(replicas[1], token)
		}
	})
}
