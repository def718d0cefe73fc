package oauthas

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"strconv"
	"strings"

	"github.com/portico/portico/internal/keyring"
	"github.com/portico/portico/internal/site"
)

// A refresh token is the prefix and SESSION.GENERATION.VERSION.MAC. It is
// derived from the session, so it need not be stored. Any replica can make the
// current token again, and can tell a genuine old token from a forgery.
const refreshPrefix = "prt_"

func deriveRefreshToken(key keyring.Key, session Session, generation int64) string {
	public := fmt.Sprintf("%s%s.%d.%d.", refreshPrefix, session.ID, generation, key.Version)
	mac := hmac.New(sha256.New, key.Bytes)
	mac.Write([]byte(public + session.Salt))
	return public + base64url.EncodeToString(mac.Sum(nil))
}

// mintRefreshToken returns the session's current token.
func (s *Server) mintRefreshToken(session Session) string {
	return deriveRefreshToken(keyFor(s.refreshKeys, session), session, session.Generation)
}

// openRefreshToken returns the live session and the generation of a genuine
// token, current or not. Any other token gets ErrNotFound.
func (s *Server) openRefreshToken(ctx context.Context, at site.Site, token string) (Session, int64, error) {
	parts := strings.SplitN(strings.TrimPrefix(token, refreshPrefix), ".", 4)
	if len(parts) != 4 {
		return Session{}, 0, ErrNotFound
	}
	generation, err := strconv.ParseInt(parts[1], 10, 64)
	if err != nil {
		return Session{}, 0, ErrNotFound
	}
	session, err := s.liveSession(ctx, at, parts[0])
	if err := cmp.Or(err, s.checkSecretIsHere(session)); err != nil {
		return Session{}, 0, err
	}
	key, ok := usable(s.refreshKeys, parts[2])
	if !ok || generation > session.Generation || !equal(token, deriveRefreshToken(key, session, generation)) {
		return Session{}, 0, ErrNotFound
	}
	return session, generation, nil
}
