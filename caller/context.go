package caller

import (
	"context"

	"github.com/portico/portico/internal/inproc"
)

type identityKey struct{}

// NewContext returns a context that carries id. Inside a tool call it returns
// ctx unchanged, so that no middleware can widen the caller.
func NewContext(ctx context.Context, id Identity) context.Context {
	if InToolCall(ctx) {
		return ctx
	}
	return context.WithValue(ctx, identityKey{}, id)
}

// FromContext returns the identity that ctx carries, if any.
func FromContext(ctx context.Context) (Identity, bool) {
	id, ok := ctx.Value(identityKey{}).(Identity)
	return id, ok
}

// InToolCall reports whether ctx belongs to a tool call. Such a request was
// made in process and carries no cookie, so a CSRF check can skip it.
func InToolCall(ctx context.Context) bool {
	return inproc.InToolCall(ctx)
}
