package mcpapi

import (
	"net/http"
	"strings"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/internal/site"
	"github.com/portico/portico/internal/text"
)

// challenge answers 401. refusal is nil if the request had no credential.
func (s *Server) challenge(
	w http.ResponseWriter, r *http.Request, at address, readOnly bool, refusal *caller.RefusedError,
) {
	_, scopes := s.issuers(r, at.site, readOnly)
	code, reason := "", "authentication is required"
	if refusal != nil {
		code, reason = "invalid_token", refusal.Reason
	}
	w.Header().Set("WWW-Authenticate", bearerChallenge(at.metadataURL(r), scopes, code, reason))
	site.Problem(w, http.StatusUnauthorized, reason)
}

func stepUpChallenge(r *http.Request, conn *connection) string {
	return bearerChallenge(address{conn.site, conn.path}.metadataURL(r), conn.identity.StepUp,
		"insufficient_scope", "this tool needs write access")
}

var quoted = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

// bearerChallenge follows RFC 6750 §3.
func bearerChallenge(metadata string, scopes []string, code, reason string) string {
	challenge := `Bearer resource_metadata="` + quoted.Replace(metadata) + `"`
	if len(scopes) > 0 {
		challenge += `, scope="` + quoted.Replace(strings.Join(scopes, " ")) + `"`
	}
	if code != "" {
		challenge += `, error="` + code + `", error_description="` + text.ErrorDescription(reason) + `"`
	}
	return challenge
}
