// Package lane hands well-formed tool calls to SDK sessions that stay open. The
// SDK's HTTP handler opens a session for each request and parses its body twice,
// which costs more than a small call does.
//
// The SDK still parses, checks and answers every message. A lane refuses
// nothing: it declines whatever is not plainly in order, before any tool has
// run, and the SDK's handler then answers that request as it would have.
package lane

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	method = "tools/call"
	// This version repeats the message's method, name and version in headers.
	mirroring = "2026-07-28"
)

// versions leaves out any that a later SDK adds, whose rules are not known here.
var versions = []string{"", "2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", mirroring}

// call is one request on its way through a session.
type call struct {
	values   context.Context
	version  string // these two are as the headers give them
	name     string
	accepted bool
}

// Call returns the SDK's answer to the request, whose handler sees the values of
// ctx. If ok is false, no tool has run.
func (p *Pool) Call(ctx context.Context, r *http.Request, body []byte) (answer []byte, ok bool) {
	h := r.Header
	c := call{values: ctx, version: h.Get("Mcp-Protocol-Version"), name: h.Get("Mcp-Name")}
	switch contentType := h.Get("Content-Type"); {
	case r.Method != http.MethodPost || contentType != "application/json" && contentType != "application/json; charset=utf-8",
		len(h["Mcp-Protocol-Version"]) > 1 || !slices.Contains(versions, c.version) || h["Last-Event-Id"] != nil,
		c.version == mirroring && (!slices.Equal(h["Mcp-Method"], []string{method}) || len(h["Mcp-Name"]) != 1):
		return nil, false
	}
	message, _ := jsonrpc.DecodeMessage(body)
	request, ok := message.(*jsonrpc.Request)
	if !ok || !request.IsCall() || request.Method != method {
		return nil, false
	}
	s := p.take()
	if s == nil {
		return nil, false
	}
	s.current = c
	s.requests <- request
	response := <-s.responses
	c, s.current = s.current, call{}
	p.put(s)

	// The SDK's handler knows which HTTP status goes with an unknown tool.
	if wire, _ := errors.AsType[*jsonrpc.Error](response.Error); !c.accepted || wire != nil && wire.Code == jsonrpc.CodeInvalidParams {
		return nil, false
	}
	answer, _ = jsonrpc.EncodeMessage(response) // its result is already encoded
	return answer, true
}

var errDeclined = errors.New("declined")

// Middleware must be the server's outermost. It holds the headers to what the SDK
// parsed, and gives the handler the request's values in place of the session's.
func Middleware(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, name string, request mcp.Request) (mcp.Result, error) {
		s, ok := ctx.Value(sessionKey{}).(*session)
		if !ok {
			return next(ctx, name, request)
		}
		c, params := &s.current, request.(*mcp.CallToolRequest).Params
		version, stated := params.Meta[mcp.MetaKeyProtocolVersion]
		if c.version == mirroring {
			c.accepted = version == mirroring && params.Name == c.name
		} else {
			c.accepted = !stated
		}
		if !c.accepted {
			return nil, errDeclined
		}
		return next(c.values, name, request)
	}
}
