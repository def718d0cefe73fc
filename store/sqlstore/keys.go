package sqlstore

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"time"

	"github.com/portico/portico/apikey"
)

var _ apikey.Store = (*Store)(nil)

const (
	keyColumns = `id, hash, name, masked, tenant, owner_id, created_by, permissions, read_only,
		secret_version, created_at, expires_at, revoked_at, last_used_at`
	selectKeys = `SELECT ` + keyColumns + ` FROM portico_api_keys `
	keyOrder   = ` ORDER BY created_at DESC, id`
)

func scanKey(row scanner) (r apikey.Record, err error) {
	err = row.Scan(&r.ID, &r.Hash, &r.Name, &r.Masked, &r.Tenant, &r.Owner, &r.CreatedBy,
		asJSON{&r.Permissions}, &r.ReadOnly, &r.SecretVersion,
		millis{&r.CreatedAt}, millis{&r.ExpiresAt}, millis{&r.RevokedAt}, millis{&r.LastUsedAt})
	return r, err
}

// CreateKey implements [apikey.Store].
func (s *Store) CreateKey(ctx context.Context, r apikey.Record) error {
	_, err := s.exec(ctx, `INSERT INTO portico_api_keys (`+keyColumns+
		`) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14)`,
		r.ID, r.Hash, r.Name, r.Masked, r.Tenant, r.Owner, r.CreatedBy, asJSON{&r.Permissions},
		r.ReadOnly, r.SecretVersion,
		millis{&r.CreatedAt}, millis{&r.ExpiresAt}, millis{&r.RevokedAt}, millis{&r.LastUsedAt})
	return err
}

// GetKey implements [apikey.Store].
func (s *Store) GetKey(ctx context.Context, id string) (apikey.Record, error) {
	r, err := s.keys.get(ctx, s, id)
	r.Permissions = slices.Clone(r.Permissions)
	if errors.Is(err, sql.ErrNoRows) {
		err = apikey.ErrNotFound
	}
	return r, err
}

// ListKeys implements [apikey.Store].
func (s *Store) ListKeys(ctx context.Context, tenant, owner string) ([]apikey.Record, error) {
	return queryAll(ctx, s, scanKey, selectKeys+`WHERE tenant = $1 AND owner_id = $2`+keyOrder, tenant, owner)
}

// ListTenantKeys implements [apikey.Store].
func (s *Store) ListTenantKeys(ctx context.Context, tenant string) ([]apikey.Record, error) {
	return queryAll(ctx, s, scanKey, selectKeys+`WHERE tenant = $1`+keyOrder, tenant)
}

// RevokeKey implements [apikey.Store].
func (s *Store) RevokeKey(ctx context.Context, id string, at time.Time) error {
	_, err := s.exec(ctx, `UPDATE portico_api_keys SET revoked_at = $1 WHERE id = $2 AND revoked_at = 0`,
		millis{&at}, id)
	return err
}

// DeleteKey implements [apikey.Store].
func (s *Store) DeleteKey(ctx context.Context, id string) error {
	_, err := s.exec(ctx, `DELETE FROM portico_api_keys WHERE id = $1`, id)
	return err
}

// TouchKey implements [apikey.Store].
func (s *Store) TouchKey(ctx context.Context, id string, at, stale time.Time) error {
	_, err := s.exec(ctx, `UPDATE portico_api_keys SET last_used_at = $1 WHERE id = $2 AND last_used_at <= $3`,
		millis{&at}, id, millis{&stale})
	return err
}
