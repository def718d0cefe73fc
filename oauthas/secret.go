package oauthas

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/base64"
)

const randomBytes = 24

var base64url = base64.RawURLEncoding.Strict()

// random returns 192 random bits, for a handle, a code, a cookie or an id.
func random() string {
	var b [randomBytes]byte
	_, _ = rand.Read(b[:]) // never fails
	return base64url.EncodeToString(b[:])
}

// isRandom reports whether s has the shape of a result of random.
func isRandom(s string) bool { return isBase64(s, randomBytes) }

func isBase64(s string, size int) bool {
	if len(s) != base64url.EncodedLen(size) {
		return false
	}
	b, err := base64url.DecodeString(s)
	return err == nil && len(b) == size // the decoder skips line ends
}

// digest is how a secret is stored. It is also PKCE's S256.
func digest(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return base64url.EncodeToString(sum[:])
}

func equal(a, b string) bool { return subtle.ConstantTimeCompare([]byte(a), []byte(b)) == 1 }
