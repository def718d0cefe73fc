package apikey

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"github.com/golang-jwt/jwt/v5"

	"github.com/portico/portico/internal/inproc"
	"github.com/portico/portico/internal/keyring"
)

// Prefix begins every key, so that secret scanners and other authenticators can
// tell one when they see it.
const Prefix = inproc.KeyPrefix

const (
	maxTokenBytes = 512
	tailLength    = 4
)

type claims struct {
	jwt.RegisteredClaims
	Version int `json:"kv"`
	// Nonce is stored nowhere. Without it, whoever had the signing secret could
	// rebuild a key from its record.
	Nonce string `json:"rnd"`
}

// The parser checks only the signature. Expiry is read from the key's record, whose hash covers the claims.
var parser = jwt.NewParser(jwt.WithValidMethods([]string{"HS256"}), jwt.WithStrictDecoding(),
	jwt.WithoutClaimsValidation())

func sign(k *Key, secret keyring.Key) (string, error) {
	c := claims{Version: secret.Version, Nonce: rand.Text()}
	c.ID = k.ID
	if !k.ExpiresAt.IsZero() {
		c.ExpiresAt = jwt.NewNumericDate(k.ExpiresAt)
	}
	token := jwt.NewWithClaims(jwt.SigningMethodHS256, c)
	delete(token.Header, "typ") // keep the key short: the prefix already says what it is
	signed, err := token.SignedString(secret.Bytes)
	return Prefix + signed, err
}

// verify checks the signature, under a version in any state, and returns the key's id.
func verify(token string, secrets *keyring.Keys) (id string, state keyring.State, ok bool) {
	signed, ok := strings.CutPrefix(token, Prefix)
	if !ok || len(token) > maxTokenBytes {
		return "", 0, false
	}
	var c claims
	_, err := parser.ParseWithClaims(signed, &c, func(*jwt.Token) (any, error) {
		secret, listed := secrets.Version(c.Version)
		if !listed {
			return nil, jwt.ErrInvalidKey
		}
		state = secret.State
		return secret.Bytes, nil
	})
	return c.ID, state, err == nil && validID(c.ID)
}

// genuine holds the facts read from a key whose signature is good.
type genuine struct {
	id, hash string
	state    keyring.State
}

// open calls verify and remembers the result, so that each key's signature is checked once.
func (m *Manager) open(token string) (key genuine, ok bool) {
	sum := sha256.Sum256([]byte(token))
	if key, ok = m.verified.Get(sum); ok {
		return key, true
	}
	if key.id, key.state, ok = verify(token, m.secrets); !ok {
		return genuine{}, false
	}
	key.hash = hash(token)
	m.verified.Add(sum, key)
	return key, true
}

// validID reports whether [rand.Text] could have made id. No other text is sent to the store or the cache.
func validID(id string) bool {
	return id != "" && len(id) <= 64 && !strings.ContainsFunc(id, func(r rune) bool {
		return (r < 'A' || r > 'Z') && (r < '2' || r > '7')
	})
}

func hash(token string) string {
	sum := sha256.Sum256([]byte(token))
	return hex.EncodeToString(sum[:])
}
