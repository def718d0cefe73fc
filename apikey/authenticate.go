package apikey

import (
	"context"
	"crypto/subtle"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/internal/keyring"
	"github.com/portico/portico/internal/site"
)

// The reasons for a refusal. A key with a bad signature is told only that it is invalid.
const (
	invalid       = "the API key is not valid"
	deleted       = "the API key has been deleted"
	ownerInactive = "the API key's owner is not active"
	ambiguous     = "the request has more than one API key"
)

var refusals = map[Status]string{
	Expired: "the API key has expired",
	Revoked: "the API key has been revoked",
	Retired: "the API key was signed with a retired secret; create a new key",
}

// Authenticate implements [caller.Authenticator]. It reads X-API-Key, X-ApiKey
// and "Authorization: Bearer", and never the URL. A value without [Prefix] is
// left to other authenticators.
func (m *Manager) Authenticate(r *http.Request) (caller.Identity, error) {
	token, err := presented(r)
	if err != nil {
		return caller.Identity{}, err
	}
	record, err := m.find(r.Context(), token)
	if err != nil {
		return caller.Identity{}, err
	}
	if err := m.checkTenant(r, record.Tenant); err != nil {
		return caller.Identity{}, err
	}
	now := time.Now()
	if status := m.status(&record.Key, now); status != Active {
		return caller.Identity{}, caller.Refuse(refusals[status])
	}
	id, err := m.identity(r.Context(), &record.Key)
	if err == nil {
		m.uses.Note(record.ID, record.LastUsedAt, now)
	}
	return id, err
}

// presented returns the key that r carries. It refuses two different keys,
// since a proxy or log in front of us might take the other one to be the
// caller.
func presented(r *http.Request) (string, error) {
	var token string
	for _, values := range [][]string{r.Header["X-Api-Key"], r.Header["X-Apikey"], {caller.BearerToken(r)}} {
		for _, value := range values {
			value = strings.TrimSpace(value)
			if !strings.HasPrefix(value, Prefix) {
				continue
			}
			if token != "" && token != value {
				return "", caller.Refuse(ambiguous)
			}
			token = value
		}
	}
	if token == "" {
		return "", caller.ErrNotMine
	}
	return token, nil
}

// find returns the record of a genuine key. It refuses a forged key without reading the store.
func (m *Manager) find(ctx context.Context, token string) (record Record, err error) {
	key, ok := m.open(token)
	switch {
	case !ok:
		return Record{}, caller.Refuse(invalid)
	case key.state == keyring.Retired: // it may have leaked, so do not read the store for it either
		return Record{}, caller.Refuse(refusals[Retired])
	case m.cache != nil:
		record, err = m.cache.LoadKey(ctx, key.id, m.store.GetKey)
	default:
		record, err = m.store.GetKey(ctx, key.id)
	}
	switch {
	case errors.Is(err, ErrNotFound):
		return Record{}, caller.Refuse(deleted)
	case err != nil:
		return Record{}, fmt.Errorf("apikey: reading the key: %w", err)
	case subtle.ConstantTimeCompare([]byte(record.Hash), []byte(key.hash)) != 1:
		return Record{}, caller.Refuse(invalid)
	}
	return record, nil
}

func (m *Manager) checkTenant(r *http.Request, tenant string) error {
	var here site.Site
	if m.sites != nil {
		var err error
		here, err = m.sites.Resolve(r)
		if errors.Is(err, site.ErrUnknown) {
			return caller.Refuse(invalid)
		}
		if err != nil {
			return fmt.Errorf("apikey: looking up the tenant: %w", err)
		}
	}
	if tenant != here.Tenant && !m.tenantFromKey {
		return caller.Refuse(invalid)
	}
	return nil
}

// identity returns the caller for a key. A user's key gets only the permissions that both it and
// the user hold now.
func (m *Manager) identity(ctx context.Context, k *Key) (caller.Identity, error) {
	id := caller.Identity{
		Kind:        caller.APIKey,
		User:        k.Owner,
		Tenant:      k.Tenant,
		Key:         k.ID,
		Label:       k.Name,
		Permissions: slices.Clone(k.Permissions),
		CanWrite:    !k.ReadOnly,
		Narrowed:    !slices.Contains(k.Permissions, caller.All),
	}
	if k.Owner == "" {
		return id, nil
	}
	account, err := m.directory.Lookup(ctx, k.Tenant, k.Owner)
	switch {
	case err != nil:
		return caller.Identity{}, fmt.Errorf("apikey: looking up the key's owner: %w", err)
	case !account.Active:
		return caller.Identity{}, caller.Refuse(ownerInactive)
	case id.Narrowed:
		owner := caller.Identity{Permissions: account.Permissions}
		id.Permissions = slices.DeleteFunc(id.Permissions, func(p string) bool { return !owner.Can(p) })
	default:
		id.Permissions = slices.Clone(account.Permissions)
	}
	return id, nil
}
