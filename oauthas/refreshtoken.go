package oauthas

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"strconv"
	"strings"

	"github.com/portico/portico/internal/keyring"
	"github.com/portico/portico/internal/site"
)

// A refresh token is the prefix and SESSION.GENERATION.VERSION.MAC. Being
// derived, it need not be stored: any replica can repeat the current one, and
// can tell a genuine old one, however old, from a forgery.
const refreshPrefix = "prt_"

func deriveRefreshToken(key keyring.Key, session Session, generation int64) string {
	public := fmt.Sprintf("%s%s.%d.%d.", refreshPrefix, session.ID, generation, key.Version)
	mac := hmac.New(sha256.New, key.Bytes)
	mac.Write([]byte(public + session.Salt))
	return public + base64url.EncodeToString(mac.Sum(nil))
}

// mintRefreshToken returns the session's current token. It uses the version
// that the session records, so replicas agree in the middle of a deploy.
func (s *Server) mintRefreshToken(session Session) string {
	key, ok := usable(s.refreshKeys, strconv.Itoa(session.SecretVersion))
	if !ok {
		key = s.refreshKeys.Signing()
	}
	return deriveRefreshToken(key, session, session.Generation)
}

// openRefreshToken returns the live session and the generation of a genuine
// token, current or not. Any other token gets ErrNotFound.
func (s *Server) openRefreshToken(ctx context.Context, at site.Site, token string) (Session, int64, error) {
	parts := strings.SplitN(strings.TrimPrefix(token, refreshPrefix), ".", 4)
	if len(parts) != 4 {
		return Session{}, 0, ErrNotFound
	}
	generation, err := strconv.ParseInt(parts[1], 10, 64)
	key, ok := usable(s.refreshKeys, parts[2])
	if err != nil || !ok {
		return Session{}, 0, ErrNotFound
	}
	session, err := s.liveSession(ctx, at, parts[0])
	if err != nil {
		return Session{}, 0, err
	}
	if generation > session.Generation || !equal(token, deriveRefreshToken(key, session, generation)) {
		return Session{}, 0, ErrNotFound
	}
	return session, generation, nil
}

// usable returns the key of a version that signs or verifies.
func usable(keys *keyring.Keys, version string) (keyring.Key, bool) {
	n, err := strconv.Atoi(version)
	key, ok := keys.Version(n)
	return key, err == nil && ok && key.State != keyring.Retired
}
