package keyring

import (
	"crypto/sha256"

	lru "github.com/hashicorp/golang-lru/v2"
)

const maxVerified = 10_000

// Verified remembers what genuine tokens say, so that each is parsed and its
// signature checked once. Both depend only on the token and the keys, which never
// change. Callers must still check each time that the token has not expired or
// been revoked. The key is the token's SHA-256, so no token is kept.
type Verified[T any] = lru.Cache[[sha256.Size]byte, T]

// NewVerified returns an empty [Verified].
func NewVerified[T any]() *Verified[T] {
	v, _ := lru.New[[sha256.Size]byte, T](maxVerified) // fails only on a size below 1
	return v
}
