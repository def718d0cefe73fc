// Package keyring reads the Secrets setting: versioned secrets, each signing,
// verify-only or retired, from which one key is derived for each purpose.
package keyring

import (
	"crypto/hkdf"
	"crypto/sha256"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/portico/portico/internal/startup"
)

// minSecretBytes is the length of the shortest secret that is accepted.
const minSecretBytes = 32

// State says what a version may be used for.
type State int

// The states of a version. The zero State is none of them.
const (
	Signing   State = iota + 1 // signs and verifies
	Verifying                  // only verifies
	Retired                    // only recognises what it signed, to refuse it by name
)

var states = map[string]State{"sign": Signing, "verify": Verifying, "retired": Retired}

// Key is one version's key for one purpose.
type Key struct {
	Version int
	State   State
	Bytes   []byte
}

// Ring is a parsed Secrets setting.
type Ring struct {
	secrets []Key
}

// listLike also matches a mistyped list. If such a list were taken for one long
// secret, the server would start and then refuse every credential in use. A
// comma counts too, since a secret with one could never be put in a list.
var listLike = regexp.MustCompile(`(?i)^v?\d+\s*:|(^|:)\s*(sign|verify|retire)[a-z]*\s*:|[,\r\n]`)

const generate = "make one with `openssl rand -base64 32`"

// Parse reads either one secret, which is version 1 and signs, or entries of
// the form VERSION:STATE:SECRET separated by commas or line ends. STATE is sign,
// verify or retired, and exactly one entry signs. Errors never repeat a secret.
func Parse(secrets string) (*Ring, error) {
	secrets = strings.TrimSpace(strings.TrimPrefix(secrets, "\ufeff"))
	if secrets == "" {
		return nil, errors.New("no secret is set: " + generate)
	}
	if !listLike.MatchString(secrets) {
		if err := checkLength(secrets); err != nil {
			return nil, err
		}
		return &Ring{[]Key{{1, Signing, []byte(secrets)}}}, nil
	}

	var (
		ring     Ring
		faults   startup.Faults
		signing  int
		versions = map[int]bool{}
		seen     = map[string]bool{}
	)
	separator := func(r rune) bool { return r == ',' || r == '\n' || r == '\r' }
	for i, entry := range strings.FieldsFunc(secrets, separator) {
		if strings.TrimSpace(entry) == "" {
			continue
		}
		key, err := parseEntry(entry)
		if err == nil && versions[key.Version] {
			err = fmt.Errorf("version %d is used twice: give each secret its own", key.Version)
		}
		if err == nil && seen[string(key.Bytes)] {
			err = errors.New("the secret is that of an earlier entry, so retiring either would protect nothing: " +
				generate)
		}
		if err != nil {
			faults.Addf("entry %d: %w", i+1, err)
		}
		if key.State == Signing {
			signing++
		}
		versions[key.Version], seen[string(key.Bytes)] = true, true
		ring.secrets = append(ring.secrets, key)
	}
	if signing != 1 {
		faults.Addf(`%d entries have the state "sign": give it to exactly one`, signing)
	}
	if len(faults) > 0 {
		return nil, faults.Err()
	}
	return &ring, nil
}

func parseEntry(entry string) (Key, error) {
	parts := strings.SplitN(entry, ":", 3)
	if len(parts) != 3 {
		return Key{}, errors.New(
			"it is not VERSION:STATE:SECRET: write it like 1:sign:SECRET, with no comma in the secret")
	}
	secret := strings.TrimSpace(parts[2])
	key := Key{State: states[strings.ToLower(strings.TrimSpace(parts[1]))], Bytes: []byte(secret)}
	version, err := strconv.ParseInt(strings.TrimSpace(parts[0]), 10, 32)
	if err != nil || version < 1 {
		return key, errors.New("the version is not a whole number from 1 to 2147483647: write it like 1:sign:SECRET")
	}
	key.Version = int(version)
	if key.State == 0 {
		return key, errors.New("the state is unknown: use sign, verify or retired")
	}
	return key, checkLength(secret)
}

func checkLength(secret string) error {
	if len(secret) < minSecretBytes {
		return fmt.Errorf("the secret has %d bytes and needs at least %d: %s", len(secret), minSecretBytes, generate)
	}
	return nil
}

// Keys holds every version's key for one purpose.
type Keys struct {
	signing  Key
	versions map[int]Key
}

// For derives the keys for a purpose, so that what was signed for one purpose
// never verifies for another. Call it at start-up and keep the result.
func (r *Ring) For(purpose string) *Keys {
	k := &Keys{versions: make(map[int]Key, len(r.secrets))}
	for _, key := range r.secrets {
		info := fmt.Sprintf("portico %d %s", key.Version, purpose)
		// This fails only on a short secret or a huge key.
		key.Bytes, _ = hkdf.Key(sha256.New, key.Bytes, nil, info, sha256.Size)
		k.versions[key.Version] = key
		if key.State == Signing {
			k.signing = key
		}
	}
	return k
}

// Signing returns the key that signs.
func (k *Keys) Signing() Key { return k.signing }

// Version returns the key of a version, whatever its state.
func (k *Keys) Version(v int) (Key, bool) {
	key, ok := k.versions[v]
	return key, ok
}
