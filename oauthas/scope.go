package oauthas

import (
	"slices"
	"strings"
)

// The scopes. scopeWrite implies scopeRead.
const (
	scopeRead  = "mcp:read"
	scopeWrite = "mcp:write"
)

// askedFor reads a scope parameter. Unknown scopes are dropped, and a request
// left with none asks for both of ours.
func askedFor(scope string) Access {
	scopes := strings.Fields(scope)
	if slices.Contains(scopes, scopeRead) && !slices.Contains(scopes, scopeWrite) {
		return Read
	}
	return ReadWrite
}

// scopes returns the OAuth scopes that make up a.
func (a Access) scopes() []string {
	if a == ReadWrite {
		return []string{scopeRead, scopeWrite}
	}
	return []string{scopeRead}
}
