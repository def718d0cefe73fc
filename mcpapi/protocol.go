package mcpapi

import (
	"context"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/portico/portico/internal/dispatch"
	"github.com/portico/portico/internal/lane"
)

// Every list depends on the caller, and on headers that are in no cache's key.
var uncached = mcp.Cacheable{CacheScope: "private"}

// newProtocol builds the SDK's server, which does all protocol work.
func (s *Server) newProtocol() {
	c := &s.config
	// The SDK's defaults would promise logging and change notifications.
	capabilities := &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}, Prompts: &mcp.PromptCapabilities{}}
	if len(c.Skills) > 0 {
		capabilities.Resources = &mcp.ResourceCapabilities{}
		capabilities.AddExtension(skillsExtension, nil)
	}
	s.sdk = mcp.NewServer(&mcp.Implementation{Name: c.Name, Version: c.Version}, &mcp.ServerOptions{
		Instructions: s.instructions(),
		Capabilities: capabilities,
		SetCacheable: func(_ context.Context, _ mcp.Request, cache *mcp.Cacheable) { *cache = uncached },
	})
	s.sdk.AddReceivingMiddleware(lane.Middleware, s.receive)
	s.lanes.Server = s.sdk
	s.transport = mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return s.sdk }, &mcp.StreamableHTTPOptions{
		Stateless:    true,
		JSONResponse: true,
		// The endpoint makes both checks itself.
		DisableLocalhostProtection: true,
		MaxRequestBodyBytes:        -1,
	})
}

// receive answers the methods whose answer depends on the caller. Tools are not
// registered with the SDK, which would page them before they are filtered and
// read a schema again on each call.
func (s *Server) receive(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		// The SDK's goroutines have no recover.
		res, err := dispatch.Guard(func() (mcp.Result, error) {
			if call, ok := request.(*mcp.CallToolRequest); ok {
				return s.callTool(ctx, call.Params)
			}
			// These count apart from calls, so that a client at its limit can still connect.
			if request.GetID().IsValid() {
				if refusal := s.throttle(ctx, connectionOf(ctx).key+":other"); refusal != "" {
					return nil, &jsonrpc.Error{Code: codeRateLimited, Message: refusal}
				}
			}
			switch req := request.(type) {
			case *mcp.ListToolsRequest:
				return s.listTools(connectionOf(ctx), req.Params)
			case *mcp.ListPromptsRequest:
				res, err := next(ctx, method, request)
				if list, ok := res.(*mcp.ListPromptsResult); ok && err == nil {
					s.hidePrompts(connectionOf(ctx), list)
				}
				return res, err
			}
			return next(ctx, method, request)
		})
		if panicked(err) {
			s.config.Logger.ErrorContext(ctx, "an MCP request panicked", "method", method, "error", err)
			return nil, errInternal
		}
		return res, err
	}
}

// codeRateLimited is in the range that JSON-RPC leaves to servers.
const codeRateLimited = -32000

var errInternal = &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: "the server failed; its log has the cause"}

func invalidParams(message string) error {
	return &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: message}
}
