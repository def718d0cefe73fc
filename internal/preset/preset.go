// Package preset lets the test harness reach the MCP endpoint as any identity.
// The identity travels in a context, which no network request can set, under a
// key that no host can name.
package preset

import (
	"context"

	"github.com/portico/portico/caller"
)

type key struct{}

// With returns a context whose request skips the authenticators.
func With(ctx context.Context, id caller.Identity) context.Context {
	return context.WithValue(ctx, key{}, id)
}

// From returns the identity that With set, if any.
func From(ctx context.Context) (caller.Identity, bool) {
	id, ok := ctx.Value(key{}).(caller.Identity)
	return id, ok
}
