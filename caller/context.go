package caller

import (
	"context"

	"github.com/portico/portico/internal/inproc"
)

type identityKey struct{}

// NewContext returns a context that carries id. Inside a tool call, or once a
// key or an OAuth token has identified the caller, it returns ctx unchanged, so
// that no middleware can give the caller more permissions.
func NewContext(ctx context.Context, id Identity) context.Context {
	if Delegated(ctx) {
		return ctx
	}
	return context.WithValue(ctx, identityKey{}, id)
}

// FromContext returns the identity that ctx carries, if any.
func FromContext(ctx context.Context) (Identity, bool) {
	id, ok := ctx.Value(identityKey{}).(Identity)
	return id, ok
}

// Delegated reports whether a program acts for the caller: ctx belongs to a tool
// call, or carries the identity of an API key or an OAuth token. No cookie
// authenticated such a request, so a CSRF check can skip it.
func Delegated(ctx context.Context) bool {
	id, _ := FromContext(ctx)
	return id.Kind == APIKey || id.Kind == OAuth || InToolCall(ctx)
}

// InToolCall reports whether ctx belongs to a tool call. Such a request was
// made in process and carries no cookie.
func InToolCall(ctx context.Context) bool {
	return inproc.InToolCall(ctx)
}
