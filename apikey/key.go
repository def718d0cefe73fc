package apikey

import (
	"time"

	"github.com/portico/portico/internal/keyring"
)

// Key describes a key. Nothing in it can be used as a credential.
type Key struct {
	// ID names the key in Revoke, Delete and caller.Identity.Key.
	ID string `json:"id"`
	// Name is what its creator called it. Show it as text.
	Name string `json:"name"`
	// Masked is the key's prefix and last four characters, so that a user can recognise it in a
	// configuration file.
	Masked string `json:"masked"`
	// Tenant is the one tenant at which the key works.
	Tenant string `json:"tenant,omitempty"`
	// Owner is the user for whom the key acts. It is empty for a service key.
	Owner string `json:"owner,omitempty"`
	// CreatedBy is the user who created the key. It is empty if a script did.
	CreatedBy string `json:"created_by,omitempty"`
	// Permissions is the most that the key may do.
	Permissions []string `json:"permissions"`
	// ReadOnly stops the key from using write tools and HTTP methods that write.
	ReadOnly bool `json:"read_only"`
	// SecretVersion is the version in Config.Secrets that signed the key.
	SecretVersion int `json:"secret_version"`
	// CreatedAt is when the key was created. Times are whole seconds, in UTC.
	CreatedAt time.Time `json:"created_at"`
	// ExpiresAt is zero if the key never expires.
	ExpiresAt time.Time `json:"expires_at,omitzero"`
	// RevokedAt is zero unless the key has been revoked.
	RevokedAt time.Time `json:"revoked_at,omitzero"`
	// LastUsedAt is zero if the key is unused. It lags by up to Config.LastUseInterval.
	LastUsedAt time.Time `json:"last_used_at,omitzero"`
	// Status is worked out by the Manager. A Store does not keep it.
	Status Status `json:"status,omitempty"`
}

// Status says whether a key works. It does not reflect whether the key's owner is active.
type Status string

// The statuses of a key.
const (
	Active  Status = "active"
	Expired Status = "expired"
	Revoked Status = "revoked"
	Retired Status = "retired" // its secret is retired, or no longer listed
)

func (m *Manager) status(k *Key, now time.Time) Status {
	secret, listed := m.secrets.Version(k.SecretVersion)
	switch {
	case !k.RevokedAt.IsZero():
		return Revoked
	case !listed || secret.State == keyring.Retired:
		return Retired
	case !k.ExpiresAt.IsZero() && !now.Before(k.ExpiresAt):
		return Expired
	}
	return Active
}

func wholeSeconds(t time.Time) time.Time { return t.Truncate(time.Second).UTC() }
