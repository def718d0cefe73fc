package oauthas

import (
	"crypto/sha256"
	"encoding/hex"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// minSecretBytes is long enough that a random secret cannot be guessed, so a fast hash will do.
const minSecretBytes = 32

// The prefix keeps a secret that was pasted in place of its hash from passing for one.
var secretHashSyntax = regexp.MustCompile(`^sha256:[0-9a-fA-F]{64}$`)

// HashSecret returns the entry of cimd.Client.SecretHashes for a secret:
// "sha256:" and its SHA-256 in hexadecimal. The secret must be random, like the
// output of `openssl rand -hex 32`. One under 32 bytes gives "", which [New] refuses.
func HashSecret(secret string) string {
	if len(secret) < minSecretBytes {
		return ""
	}
	sum := sha256.Sum256([]byte(secret))
	return "sha256:" + hex.EncodeToString(sum[:])
}

// checkSecrets checks what a client sent, by Basic, by form or both.
func (s *Server) checkSecrets(clientID string, sent []string) error {
	hashes := s.preregistered[clientID].SecretHashes
	if len(hashes) == 0 {
		return invalidClient("this server knows no secret for the client: send none")
	}
	listed := func(secret string) bool {
		hash := HashSecret(secret)
		return slices.ContainsFunc(hashes, func(h string) bool { return equal(strings.ToLower(h), hash) })
	}
	for _, secret := range sent {
		// Basic should carry it URL-encoded (RFC 6749 §2.3.1), which many clients leave out.
		decoded, _ := url.QueryUnescape(secret)
		if !listed(secret) && !listed(decoded) {
			return invalidClient("the client secret is wrong, or is shorter than 32 bytes")
		}
	}
	return nil
}
