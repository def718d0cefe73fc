// Package preset lets the test harness act as any identity, and sign in as an
// OAuth client that the host has not heard of. Both travel in a context, which
// no network request can set, under keys that no host can name.
package preset

import (
	"context"

	"github.com/portico/portico/caller"
)

type (
	identityKey struct{}
	clientKey   struct{}
)

// With returns a context whose request skips the MCP endpoint's authenticators.
func With(ctx context.Context, id caller.Identity) context.Context {
	return context.WithValue(ctx, identityKey{}, id)
}

// From returns the identity that With set, if any.
func From(ctx context.Context) (caller.Identity, bool) {
	id, ok := ctx.Value(identityKey{}).(caller.Identity)
	return id, ok
}

// The harness's OAuth client.
const (
	ClientID    = "mcptest"
	RedirectURI = "http://127.0.0.1/callback"
)

// WithClient returns a context in which that client counts as pre-registered.
func WithClient(ctx context.Context) context.Context {
	return context.WithValue(ctx, clientKey{}, true)
}

// HasClient reports whether ctx comes from WithClient.
func HasClient(ctx context.Context) bool { return ctx.Value(clientKey{}) != nil }
