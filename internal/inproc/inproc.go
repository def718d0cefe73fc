// Package inproc holds the marks that only Portico can set: on the context of a
// tool call or of the test harness, and on a token minted for an inner request.
package inproc

import "context"

type toolCallKey struct{}

// MarkToolCall marks ctx as belonging to a tool call. The caller's identity
// must be in ctx already, because it cannot be changed afterwards. writes says
// that the requests made with ctx may change something.
func MarkToolCall(ctx context.Context, writes bool) context.Context {
	return context.WithValue(ctx, toolCallKey{}, writes)
}

// Writes reports whether ctx is that of an inner request that may change
// something, whatever its method.
func Writes(ctx context.Context) bool { return ctx.Value(toolCallKey{}) == true }

// InToolCall reports whether ctx has the mark.
func InToolCall(ctx context.Context) bool {
	return ctx.Value(toolCallKey{}) != nil
}
