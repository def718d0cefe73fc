package apikey

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base32"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/internal/text"
)

const (
	maxNameLength       = 100
	maxPermissions      = 256
	maxPermissionLength = 200
	maxKeysPerUser      = 1000
	maxYear             = 9999 // the last that JSON can hold
)

// Spec describes a key to create.
type Spec struct {
	// Name helps its owner to recognise the key. It has 1 to 100 characters. Required.
	Name string `json:"name"`
	// Permissions is the most that the key may do. Its creator must hold all of
	// them. On a user's key, [caller.All] means whatever the user holds at the
	// time of each request. Required, so that an empty form grants nothing.
	Permissions []string `json:"permissions"`
	// ReadOnly stops the key from using write tools, and limits it on REST
	// routes to GET, HEAD, OPTIONS and QUERY. Default: it may write.
	ReadOnly bool `json:"read_only"`
	// ExpiresAt is when the key stops working. Default: never.
	ExpiresAt time.Time `json:"expires_at"`
	// Service makes a key that has no owner and keeps working after its creator
	// has left. The creator needs Config.ManagePermission. Default: the key
	// acts for its creator.
	Service bool `json:"service"`
	// RequestID makes a request safe to repeat, on any replica: put a random value
	// in the form. If the same creator sends it again, no key is made, and Create
	// returns the first key's description with [ErrRepeated]. Default: every call
	// makes a key.
	RequestID string `json:"request_id"`
}

// Create makes a key in the tenant of the user who is signed in. The token is
// the key itself: show it once, since it is not stored and cannot be shown
// again.
func (m *Manager) Create(ctx context.Context, s Spec) (token string, key Key, err error) {
	who, err := m.person(ctx)
	if err != nil {
		return "", Key{}, err
	}
	now, secret := time.Now(), m.secrets.Signing()
	key = Key{
		ID:            newID(who, s.RequestID),
		Name:          strings.TrimSpace(s.Name),
		Tenant:        who.Tenant,
		CreatedBy:     who.User,
		Permissions:   slices.Compact(slices.Sorted(slices.Values(s.Permissions))),
		ReadOnly:      s.ReadOnly,
		SecretVersion: secret.Version,
		CreatedAt:     wholeSeconds(now),
		ExpiresAt:     wholeSeconds(s.ExpiresAt),
	}
	if !s.Service {
		key.Owner = who.User
	}
	if err := key.check(now); err != nil {
		return "", Key{}, err
	}
	if err := m.mayCreate(ctx, who, &key, s.Service); err != nil {
		return "", Key{}, err
	}
	token, err = sign(&key, secret)
	if err != nil {
		return "", Key{}, fmt.Errorf("apikey: signing the key: %w", err)
	}
	key.Masked = Prefix + "..." + token[len(token)-tailLength:]
	if err := m.store.CreateKey(ctx, Record{Key: key, Hash: hash(token)}); err != nil {
		// The store refuses an id that is taken, which is what lets only one of several repeats through.
		if first, getErr := m.store.GetKey(ctx, key.ID); getErr == nil && first.Hash != hash(token) {
			first.Status = m.status(&first.Key, now)
			return "", first.Key, ErrRepeated
		}
		return "", Key{}, fmt.Errorf("apikey: saving the key: %w", err)
	}
	key.Status = Active
	return token, key, nil
}

// newID returns a random id. With a request id, it derives the id from that and the creator, so
// that a repeat gets the same one.
func newID(who caller.Identity, requestID string) string {
	if requestID == "" {
		return rand.Text()
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q", who.Tenant, who.User, requestID))
	return base32.StdEncoding.EncodeToString(sum[:])[:26] // as rand.Text writes them
}

// check returns a [*SpecError] that names every wrong field, or nil.
func (k *Key) check(now time.Time) error {
	var wrong SpecError
	fault := func(field, format string, args ...any) {
		wrong.Fields = slices.Compact(append(wrong.Fields, field))
		wrong.fixes = append(wrong.fixes, fmt.Sprintf(format, args...))
	}
	if !isLabel(k.Name, maxNameLength) {
		fault("name", "give it a name of 1 to %d characters, with no control characters", maxNameLength)
	}
	if len(k.Permissions) == 0 || len(k.Permissions) > maxPermissions {
		fault("permissions", "give it 1 to %d permissions, or %q for all that its owner holds",
			maxPermissions, caller.All)
	}
	if slices.ContainsFunc(k.Permissions, func(p string) bool { return !isLabel(p, maxPermissionLength) }) {
		fault("permissions", "a permission has 1 to %d characters, with no control characters", maxPermissionLength)
	}
	if !k.ExpiresAt.IsZero() && (!k.ExpiresAt.After(now) || k.ExpiresAt.Year() > maxYear) {
		fault("expires_at", "its expiry must be in the future, and before the year 10000")
	}
	if len(wrong.Fields) == 0 {
		return nil
	}
	return &wrong
}

func isLabel(s string, maxLength int) bool {
	return s != "" && utf8.RuneCountInString(s) <= maxLength && text.IsLine(s)
}

func (m *Manager) mayCreate(ctx context.Context, who caller.Identity, k *Key, service bool) error {
	if k.Tenant != "" && m.sites == nil && !m.tenantFromKey {
		return errors.New("apikey: the user has a tenant, and nothing would keep the key to it: " +
			"set Config.Tenants, or Config.TenantFromKey if tenants share one URL")
	}
	if service {
		return require(who, append([]string{m.manage}, k.Permissions...)...)
	}
	if k.Owner == "" {
		return fmt.Errorf("%w: there is no user to own it: make it a service key", ErrInvalid)
	}
	named := slices.DeleteFunc(slices.Clone(k.Permissions), func(p string) bool { return p == caller.All })
	if err := require(who, named...); err != nil {
		return err
	}
	held, err := m.store.ListKeys(ctx, k.Tenant, k.Owner)
	if err != nil {
		return fmt.Errorf("apikey: counting keys: %w", err)
	}
	if len(held) >= maxKeysPerUser {
		return ErrTooMany
	}
	return nil
}
