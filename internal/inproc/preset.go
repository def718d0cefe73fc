package inproc

import (
	"context"
)

type (
	identityKey struct{}
	clientKey   struct{}
)

// WithIdentity returns a context whose request skips the MCP endpoint's
// authenticators, for the test harness. ID is caller.Identity, whose package
// imports this one.
func WithIdentity[ID any](ctx context.Context, id ID) context.Context {
	return context.WithValue(ctx, identityKey{}, id)
}

// Identity returns the identity that WithIdentity set, if any.
func Identity[ID any](ctx context.Context) (ID, bool) {
	id, ok := ctx.Value(identityKey{}).(ID)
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
