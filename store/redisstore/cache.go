package redisstore

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/portico/portico/apikey"
)

// An entry is a hash of three fields, and invalidation deletes it.
//
//   - lease is set on a miss, before the database is read, and a record is saved
//     only under the lease that its reader saw. A reader that loses the race to
//     Revoke finds its lease gone. So does one whose entry Redis evicted or lost,
//     which is why this is not a tombstone.
//   - history is the server's replication id, which changes at each restart and
//     promotion. An entry that comes back from a snapshot, or from a replica
//     that missed its deletion, has another and is void.
//   - record is the JSON. The entry's expiry was set with the lease, so a record
//     is never older than the TTL, however slow its reader.
//
// The time in a lease keeps a command that the client retries from setting the
// same lease twice.
var lookupScript = redis.NewScript(`
local info = redis.call('INFO', 'replication')
local history = string.match(info, 'master_replid:(%x+)')
if not history or not string.find(info, 'role:master', 1, true) then
	return redis.error_reply('ERR the server is not a primary with a replication id')
end
local entry = redis.call('HMGET', KEYS[1], 'history', 'lease', 'record')
if entry[1] == history then
	return {entry[2], entry[3] or ''}
end
local now = redis.call('TIME')
local lease = ARGV[1] .. now[1] .. '.' .. now[2]
redis.call('DEL', KEYS[1])
redis.call('HSET', KEYS[1], 'history', history, 'lease', lease)
redis.call('PEXPIRE', KEYS[1], ARGV[2])
return {lease, ''}
`)

var fillScript = redis.NewScript(`
if redis.call('HGET', KEYS[1], 'lease') == ARGV[1] then
	redis.call('HSET', KEYS[1], 'record', ARGV[2])
end
return 0
`)

// Revoke is rare and its answer matters, so it waits longer than a request.
const invalidateTimeout = 2 * time.Second

func (s *Store) entry(id string) string { return s.prefix + "apikey:" + id }

func (s *Store) lookup(ctx context.Context, id string) ([]string, error) {
	return lookupScript.Run(ctx, s.client, []string{s.entry(id)}, rand.Text(), s.ttl.Milliseconds()).StringSlice()
}

func (s *Store) fill(ctx context.Context, id, lease string, record apikey.Record) error {
	encoded, err := json.Marshal(record)
	if err != nil {
		return err
	}
	return fillScript.Run(ctx, s.client, []string{s.entry(id)}, lease, encoded).Err()
}

// probeCache looks up, fills and deletes an entry. A lookup alone would not do:
// a server that is out of memory accepts it, because its script begins by
// deleting, and refuses only the fill.
func (s *Store) probeCache(ctx context.Context) error {
	id := "probe-" + rand.Text() // a new id, so that the script writes
	reply, err := s.lookup(ctx, id)
	if err != nil || len(reply) == 0 {
		return err
	}
	return errors.Join(s.fill(ctx, id, reply[0], apikey.Record{}), s.remove(ctx, id))
}

// LoadKey implements [apikey.Cache].
func (s *Store) LoadKey(
	ctx context.Context, id string, load func(context.Context, string) (apikey.Record, error),
) (apikey.Record, error) {
	reply, ok := try(ctx, s, &s.cache, func(ctx context.Context) ([]string, error) {
		return s.lookup(ctx, id)
	})
	if !ok || len(reply) != 2 {
		return load(ctx, id)
	}
	lease, cached := reply[0], reply[1]
	var record apikey.Record
	if cached != "" && json.Unmarshal([]byte(cached), &record) == nil && record.ID == id {
		return record, nil
	}
	record, err := load(ctx, id)
	if err != nil {
		return record, err
	}
	try(ctx, s, &s.cache, func(ctx context.Context) (struct{}, error) {
		return struct{}{}, s.fill(ctx, id, lease, record)
	})
	return record, nil
}

// InvalidateKey implements [apikey.Cache]. It tries Redis even during an outage,
// since other replicas may still reach it. If that fails, the store keeps
// trying, and reads nothing from the cache until it has succeeded.
func (s *Store) InvalidateKey(ctx context.Context, id string) error {
	err := s.remove(ctx, id)
	if err != nil {
		s.lose(&s.cache, err, id)
	}
	return err
}

func (s *Store) remove(ctx context.Context, id string) error {
	_, err := within(ctx, max(s.timeout, invalidateTimeout), func(ctx context.Context) (int64, error) {
		return s.client.Del(ctx, s.entry(id)).Result()
	})
	return err
}
