// Package inproc holds the marks that only Portico can set: on the context of a
// tool call or of the test harness, and on a token minted for an inner request.
package inproc

import "context"

type toolCallKey struct{}

// MarkToolCall marks ctx as belonging to a tool call. The caller's identity
// must be in ctx already, because it cannot be changed afterwards.
func MarkToolCall(ctx context.Context) context.Context {
	return context.WithValue(ctx, toolCallKey{}, true)
}

// InToolCall reports whether ctx has the mark.
func InToolCall(ctx context.Context) bool {
	return ctx.Value(toolCallKey{}) != nil
}
