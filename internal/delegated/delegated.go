// Package delegated recognises the tokens that are minted for an inner
// request. The host's own authenticator would accept one, so the MCP endpoint
// has to refuse it first.
package delegated

import (
	"bytes"
	"encoding/base64"
	"net/http"
	"strings"
)

// HeaderParam is the JOSE header parameter that marks a delegated token. The
// header is signed, so the mark cannot be removed.
const HeaderParam = "portico_delegated"

// Present reports whether any value in h holds a marked token.
func Present(h http.Header) bool {
	for _, values := range h {
		for _, value := range values {
			if marked(value) {
				return true
			}
		}
	}
	return false
}

func marked(value string) bool {
	// Every JOSE header starts with `{"`, which is "eyJ" in base64.
	for part := range strings.SplitSeq(value, ".") {
		start := strings.LastIndexFunc(part, notBase64) + 1
		if !strings.HasPrefix(part[start:], "eyJ") {
			continue
		}
		header, _ := base64.RawURLEncoding.DecodeString(part[start:]) // a broken header has no mark
		if bytes.Contains(header, []byte(`"`+HeaderParam+`"`)) {
			return true
		}
	}
	return false
}

func notBase64(r rune) bool {
	return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && r != '-' && r != '_'
}
