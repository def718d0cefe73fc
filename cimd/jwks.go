package cimd

import (
	"context"
	"crypto"
	"crypto/rsa"
	"errors"
	"fmt"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-json-experiment/json/jsontext"
)

// The client chooses its own keys, so these limits bound the work that one assertion can cause.
const (
	minRSABits    = 2048
	maxRSABits    = 8192
	maxCandidates = 8
)

var errNotKeySet = errors.New("the client's key set is not a JSON Web Key Set")

type publicKey struct {
	id  string
	key crypto.PublicKey
}

// Key returns the public keys that may have signed an assertion from c. kid comes
// from the assertion's header, and may be empty. It returns 1 to 8 keys, each an
// *rsa.PublicKey, *ecdsa.PublicKey or ed25519.PublicKey, which the caller must
// not change. Only c.JWKS and c.JWKSURI are read.
//
// If the cached key set lacks kid, the set is fetched again, so that a client
// can rotate its keys. Those fetches are spaced out like failed ones, and
// between them the error is [ErrUnavailable].
func (r *Resolver) Key(ctx context.Context, c *Client, kid string) ([]crypto.PublicKey, error) {
	set, err := r.keySet(ctx, c, kid)
	if err != nil {
		return nil, err
	}
	keys := candidates(set, kid)
	if len(keys) == 0 {
		return nil, errors.New("the client's key set has no usable key with the assertion's kid")
	}
	return keys, nil
}

// CheckKeys returns an error if [Resolver.Key] could never return a key for c. It does not use the
// network.
func CheckKeys(c *Client) error {
	if len(c.JWKS) == 0 {
		_, err := parseURL("jwks_uri", c.JWKSURI)
		return err
	}
	set, err := parseKeySet(c.JWKS)
	if err == nil && len(set) == 0 {
		return errors.New("the key set has no key that can check a signature")
	}
	return err
}

func (r *Resolver) keySet(ctx context.Context, c *Client, kid string) ([]publicKey, error) {
	if len(c.JWKS) > 0 {
		return parseKeySet(c.JWKS)
	}
	if _, err := parseURL("jwks_uri", c.JWKSURI); err != nil {
		return nil, err
	}
	return r.keySets.get(ctx, c.JWKSURI, func(set []publicKey) bool { return len(candidates(set, kid)) > 0 })
}

func candidates(set []publicKey, kid string) []crypto.PublicKey {
	var keys []crypto.PublicKey
	for _, k := range set {
		if (kid == "" || k.id == "" || k.id == kid) && len(keys) < maxCandidates {
			keys = append(keys, k.key)
		}
	}
	return keys
}

// parseFetchedKeySet counts a reply that is no key set, such as a maintenance
// page, as an outage: a client that is told it is invalid drops its tokens.
func parseFetchedKeySet(_ string, data []byte) ([]publicKey, error) {
	set, err := parseKeySet(data)
	if errors.Is(err, errNotKeySet) {
		err = fmt.Errorf("%w; %w", err, ErrUnavailable)
	}
	return set, err
}

// parseKeySet skips the keys that it cannot use (RFC 7517 §5).
func parseKeySet(data []byte) ([]publicKey, error) {
	var set struct {
		Keys []jsontext.Value `json:"keys"`
	}
	if decode(data, &set) != nil || set.Keys == nil {
		return nil, errNotKeySet
	}
	var keys []publicKey
	for _, raw := range set.Keys {
		var members map[string]jsontext.Value
		if decode(raw, &members) != nil {
			return nil, errNotKeySet
		}
		for _, private := range []string{"d", "p", "q", "k", "priv"} {
			if members[private] != nil {
				return nil, errors.New("the client's key set holds a private or shared key")
			}
		}
		var jwk jose.JSONWebKey
		if jwk.UnmarshalJSON(raw) != nil || !jwk.Valid() || !jwk.IsPublic() || (jwk.Use != "" && jwk.Use != "sig") {
			continue
		}
		if k, ok := jwk.Key.(*rsa.PublicKey); ok && (k.N.BitLen() < minRSABits || k.N.BitLen() > maxRSABits) {
			continue
		}
		keys = append(keys, publicKey{jwk.KeyID, jwk.Key})
	}
	return keys, nil
}
