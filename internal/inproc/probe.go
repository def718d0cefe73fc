package inproc

import "context"

// ProbeToken is the bearer token with which the MCP endpoint finds an authorization server that the host has wrapped in
// a function. It looks like an access token, so that a wrapper passes it on. It has no claims, and no key signed it.
const ProbeToken = "eyJhbGciOiJIUzI1NiIsInR5cCI6ImF0K2p3dCJ9.e30.cG9ydGljby1wcm9iZQ"

type probeKey struct{}

// WithProbe returns a context in which [AnswerProbe] calls found. Namer is caller.IssuerNamer, whose package imports
// this one.
func WithProbe[Namer any](ctx context.Context, found func(Namer)) context.Context {
	return context.WithValue(ctx, probeKey{}, found)
}

// AnswerProbe tells the endpoint of namer, if ctx comes from [WithProbe].
func AnswerProbe[Namer any](ctx context.Context, namer Namer) {
	if found, ok := ctx.Value(probeKey{}).(func(Namer)); ok {
		found(namer)
	}
}
