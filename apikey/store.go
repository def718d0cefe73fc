package apikey

import (
	"context"
	"time"
)

// Record is what is stored of a key.
type Record struct {
	Key
	// Hash is the key's SHA-256, in hexadecimal.
	Hash string `json:"hash"`
}

// A Store keeps records. Ids, tenants and owners are compared byte for byte,
// and a read sees every write that has returned, so it must not go to a lagging
// copy of the database. storetest.Keys checks an implementation.
type Store interface {
	// CreateKey adds a record, and fails if its id is taken.
	CreateKey(ctx context.Context, r Record) error
	// GetKey returns a record, or [ErrNotFound].
	GetKey(ctx context.Context, id string) (Record, error)
	// ListKeys returns an owner's records in a tenant, newest first, then by id.
	ListKeys(ctx context.Context, tenant, owner string) ([]Record, error)
	// ListTenantKeys returns all of a tenant's records, in the same order.
	ListTenantKeys(ctx context.Context, tenant string) ([]Record, error)
	// RevokeKey sets RevokedAt, unless it is set or there is no such record.
	RevokeKey(ctx context.Context, id string, at time.Time) error
	// DeleteKey removes a record, if there is one.
	DeleteKey(ctx context.Context, id string) error
	// TouchKey sets LastUsedAt, and nothing else, if there is such a record and its
	// LastUsedAt is zero or no later than stale. The test and the write are one step.
	TouchKey(ctx context.Context, id string, at, stale time.Time) error
}

// A Cache keeps records where all replicas see them.
type Cache interface {
	// LoadKey returns the cached record. If there is none, it calls load and may
	// cache the result. A cache that is not working also calls load, so the only
	// errors are those of load.
	LoadKey(ctx context.Context, id string, load func(context.Context, string) (Record, error)) (Record, error)
	// InvalidateKey drops a key's cached record. Once it has returned nil, no
	// later LoadKey on any replica may use a record from before the call. That
	// includes the result of a load that is still running.
	InvalidateKey(ctx context.Context, id string) error
}
