package inproc

import (
	"encoding/base64"
	"net/http"
	"strings"
)

// DelegatedParam is the JOSE header parameter that marks a delegated token. The
// header is signed, so the mark cannot be removed.
const DelegatedParam = "portico_delegated"

// marks is how DelegatedParam reads in base64 at each of its three alignments,
// without the characters that depend on its neighbours. Looking for these finds
// a token however a header wraps it.
var marks = func() (marks [3]string) {
	for shift := range marks {
		whole := DelegatedParam[shift:]
		marks[shift] = base64.RawURLEncoding.EncodeToString([]byte(whole[:len(whole)/3*3]))
	}
	return marks
}()

// HasDelegatedToken reports whether any value in h holds a token that was
// minted for an inner request. The host's own authenticator would accept one, so
// the MCP endpoint has to refuse it first.
func HasDelegatedToken(h http.Header) bool {
	for _, values := range h {
		for _, value := range values {
			for _, mark := range marks {
				if strings.Contains(value, mark) {
					return true
				}
			}
		}
	}
	return false
}
