package inproc

import (
	"encoding/base64"
	"net/http"
	"strings"
)

// The JOSE header parameters that mark Portico's tokens. The header is signed, so a mark cannot be removed.
const (
	DelegatedParam = "portico_delegated" // minted for an inner request
	AccessParam    = "portico_access"    // an OAuth access token
)

// KeyPrefix starts every API key. A JWT follows it.
const KeyPrefix = "ptk_"

var (
	delegatedMarks = inBase64(DelegatedParam)
	endpointMarks  = append(inBase64(AccessParam), KeyPrefix+"eyJ")
)

// inBase64 returns the base64 of s at each of its three alignments, without the
// characters that depend on its neighbours. Looking for these finds a token
// however a header wraps it.
func inBase64(s string) []string {
	marks := make([]string, 3)
	for shift := range marks {
		whole := s[shift:]
		marks[shift] = base64.RawURLEncoding.EncodeToString([]byte(whole[:len(whole)/3*3]))
	}
	return marks
}

// HasDelegatedToken reports whether any value in h holds a token that was
// minted for an inner request. The host's own authenticator would accept one, so
// the MCP endpoint has to refuse it first.
func HasDelegatedToken(h http.Header) bool {
	for _, values := range h {
		if hasMark(values, delegatedMarks) {
			return true
		}
	}
	return false
}

// HasIssuedCredential reports whether any of a header's values holds an access token or an API key that Portico issued.
func HasIssuedCredential(values []string) bool { return hasMark(values, endpointMarks) }

// shortestToken is fewer bytes than any marked token has, and more than most headers have.
const shortestToken = 48

func hasMark(values, marks []string) bool {
	for _, value := range values {
		if len(value) < shortestToken {
			continue
		}
		for _, mark := range marks {
			if strings.Contains(value, mark) {
				return true
			}
		}
	}
	return false
}
