package apikey

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/internal/inproc"
)

// List returns the keys of the user who is signed in, newest first.
func (m *Manager) List(ctx context.Context) ([]Key, error) {
	who, err := m.person(ctx)
	if err != nil {
		return nil, err
	}
	if who.User == "" { // the keys without an owner are the service keys
		return nil, fmt.Errorf("%w: no user is signed in", ErrForbidden)
	}
	return m.describe(m.store.ListKeys(ctx, who.Tenant, who.User))
}

// ListAll returns every key of the tenant, service keys included, newest first.
// It needs Config.ManagePermission.
func (m *Manager) ListAll(ctx context.Context) ([]Key, error) {
	who, err := m.person(ctx)
	if err != nil {
		return nil, err
	}
	if err := require(who, m.manage); err != nil {
		return nil, err
	}
	return m.describe(m.store.ListTenantKeys(ctx, who.Tenant))
}

func (m *Manager) describe(records []Record, err error) ([]Key, error) {
	if err != nil {
		return nil, fmt.Errorf("apikey: listing keys: %w", err)
	}
	keys, now := make([]Key, len(records)), time.Now()
	for i, r := range records {
		keys[i] = r.Key
		keys[i].Status = m.status(&r.Key, now)
	}
	return keys, nil
}

// Revoke stops a key for good and keeps its record. Users revoke their own keys;
// any other needs Config.ManagePermission. Once it has returned nil, no replica
// accepts the key. After [ErrCacheUnreachable], call it again.
func (m *Manager) Revoke(ctx context.Context, id string) error {
	return m.end(ctx, id, func() error { return m.store.RevokeKey(ctx, id, wholeSeconds(time.Now())) })
}

// Delete revokes a key as [Manager.Revoke] does, and then removes its record.
// After [ErrCacheUnreachable], call it again. On that second call, both nil and
// [ErrNotFound] mean success.
func (m *Manager) Delete(ctx context.Context, id string) error {
	// The record stays until the cache has dropped the key, so that RevokeAll can still find it.
	if err := m.Revoke(ctx, id); err != nil {
		return err
	}
	return m.end(ctx, id, func() error { return m.store.DeleteKey(ctx, id) })
}

// RevokeAll revokes every key that acts for a user. Call it when a password changes or an
// account is recovered. The host calls it on its own authority, so ctx needs no identity, but
// it is refused inside a tool call. Service keys have no user, and keep working. After an
// error, call it again.
func (m *Manager) RevokeAll(ctx context.Context, tenant, user string) error {
	if caller.InToolCall(ctx) {
		return fmt.Errorf("%w: API keys cannot be revoked from a tool call", ErrForbidden)
	}
	if user == "" { // the keys without an owner are the service keys
		return errors.New("apikey: RevokeAll was given no user")
	}
	if tenant != "" && m.sites == nil && !m.tenantFromKey {
		return fmt.Errorf(`apikey: the manager has no tenants, so no key belongs to %q: pass ""`, tenant)
	}
	records, err := m.store.ListKeys(ctx, tenant, user)
	if err != nil {
		return fmt.Errorf("apikey: listing keys: %w", err)
	}
	var failed error
	var invalidations errgroup.Group // each may wait for a cache that is down
	for _, r := range records {
		if r.RevokedAt.IsZero() {
			failed = cmp.Or(failed, m.store.RevokeKey(ctx, r.ID, wholeSeconds(time.Now())))
		}
		invalidations.Go(func() error { return m.invalidate(ctx, r.ID) }) // an earlier try may have failed here
	}
	cacheErr := invalidations.Wait()
	if failed != nil {
		return fmt.Errorf("apikey: revoking keys: %w", failed)
	}
	return cacheErr
}

// invalidate removes a key from the cache, even if the caller has hung up. It returns nil or [ErrCacheUnreachable].
func (m *Manager) invalidate(ctx context.Context, id string) error {
	if m.cache == nil {
		return nil
	}
	if err := m.cache.InvalidateKey(context.WithoutCancel(ctx), id); err != nil {
		m.log.ErrorContext(ctx, "an API key could not be removed from the cache", "key", id, "error", err)
		return ErrCacheUnreachable
	}
	return nil
}

func (m *Manager) end(ctx context.Context, id string, write func() error) error {
	who, err := m.person(ctx)
	if err != nil {
		return err
	}
	if !validID(id) {
		return ErrNotFound
	}
	record, err := m.store.GetKey(ctx, id)
	if err == nil {
		owns := who.User != "" && record.Owner == who.User
		manages := who.Can(m.manage) && !inproc.OwnKeysOnly(ctx)
		if record.Tenant != who.Tenant || (!owns && !manages) {
			return ErrNotFound
		}
		err = write()
	}
	if err != nil && !errors.Is(err, ErrNotFound) {
		err = fmt.Errorf("apikey: ending the key: %w", err)
	}

	// The cache is cleared whatever happened above: a write that reported failure
	// may have been applied, and a record that is gone may be a Delete's second try.
	if cacheErr := m.invalidate(ctx, id); cacheErr != nil && (err == nil || errors.Is(err, ErrNotFound)) {
		return cacheErr
	}
	return err
}

// person returns who is managing keys, with what they may do now. It refuses keys and tokens, whose holder could
// otherwise make a new key and keep access after a revocation.
func (m *Manager) person(ctx context.Context) (caller.Identity, error) {
	who, ok := caller.FromContext(ctx)
	switch {
	case !ok:
		return who, fmt.Errorf("%w: nobody is signed in (the context has no caller.Identity)", ErrForbidden)
	case who.Kind != caller.Session || who.Narrowed || madeWithKey(ctx) || caller.InToolCall(ctx):
		return who, fmt.Errorf(
			"%w: API keys are managed from a browser login, not with a key, a token or a tool call", ErrForbidden)
	case who.User == "":
		return who, nil
	}
	account, err := m.directory.Lookup(ctx, who.Tenant, who.User)
	if err != nil {
		return who, fmt.Errorf("apikey: looking up the user: %w", err)
	}
	if !account.Active {
		return who, fmt.Errorf("%w: the user is not active", ErrForbidden)
	}
	who.Permissions = account.Permissions
	return who, nil
}

func require(who caller.Identity, permissions ...string) error {
	if missing := who.Missing(permissions...); len(missing) > 0 {
		return fmt.Errorf("%w: missing permission: %s", ErrForbidden, strings.Join(missing, ", "))
	}
	return nil
}
