// Package inproc holds the context mark that only Portico can set.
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
