package oauthas

import (
	"time"

	"github.com/portico/portico/internal/site"
)

// TokensOf lets a benchmark use sessions that it put straight into the store.
func (s *Server) TokensOf(session Session) (access, refresh string) {
	access, err := s.mintAccessToken(site.Site{URL: s.config.PublicURL}, session, time.Hour)
	if err != nil {
		panic(err)
	}
	return access, s.mintRefreshToken(session)
}
