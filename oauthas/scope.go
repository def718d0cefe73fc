package oauthas

import (
	"slices"
	"strings"
)

// The scopes. ScopeWrite implies ScopeRead.
const (
	ScopeRead  = "mcp:read"
	ScopeWrite = "mcp:write"
)

// askedFor reads a scope parameter. Unknown scopes are dropped, and a request
// left with none asks for both of ours.
func askedFor(scope string) Access {
	scopes := strings.Fields(scope)
	if slices.Contains(scopes, ScopeRead) && !slices.Contains(scopes, ScopeWrite) {
		return Read
	}
	return ReadWrite
}

// Scopes returns the OAuth scopes that make up a.
func (a Access) Scopes() []string {
	if a == ReadWrite {
		return []string{ScopeRead, ScopeWrite}
	}
	return []string{ScopeRead}
}
