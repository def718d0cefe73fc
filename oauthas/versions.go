package oauthas

import (
	"fmt"
	"strconv"
	"time"

	"github.com/portico/portico/internal/keyring"
)

// longestDeploy is how long this replica treats a secret that only other replicas have as a deploy in progress.
// After that, it assumes that the deploy was rolled back, and the client must sign in again.
const longestDeploy = time.Hour

// usable returns the key of a version that signs or verifies.
func usable(keys *keyring.Keys, version string) (keyring.Key, bool) {
	n, err := strconv.Atoi(version)
	key, ok := keys.Version(n)
	return key, err == nil && ok && key.State != keyring.Retired
}

// keyFor returns the key of the session's current tokens. It goes by the version
// that the session records, so replicas agree in the middle of a deploy.
func keyFor(keys *keyring.Keys, session Session) keyring.Key {
	if key, ok := usable(keys, strconv.Itoa(session.SecretVersion)); ok {
		return key
	}
	return keys.Signing()
}

// checkSecretIsHere reports an outage if a replica that is ahead of this one
// issued the session's tokens. Refusing them would make the client drop them.
func (s *Server) checkSecretIsHere(session Session) error {
	_, known := s.refreshKeys.Version(session.SecretVersion)
	if known || session.SecretVersion < s.refreshKeys.Signing().Version ||
		time.Since(session.RefreshedAt) > longestDeploy {
		return nil
	}
	return fmt.Errorf("oauthas: another replica signs with secret version %d: add it to this one's Config.Secrets",
		session.SecretVersion)
}
