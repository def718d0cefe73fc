package mcpapi

import (
	"context"
	"encoding/json"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/internal/dispatch"
	"github.com/portico/portico/internal/lane"
	"github.com/portico/portico/internal/site"
	"github.com/portico/portico/internal/splice"
)

// connection is what is known of a caller before the SDK reads a message: one
// HTTP request, or a whole stdio session.
type connection struct {
	site      site.Site
	identity  caller.Identity
	key       string // who the limits count against
	selection selection
	payloads  *splice.Table

	apiChecksPermissions bool

	http *exchange // nil on stdio
}

type connectionKey struct{}

func (c *connection) attach(ctx context.Context) context.Context {
	return context.WithValue(ctx, connectionKey{}, c)
}

func connectionOf(ctx context.Context) *connection {
	return ctx.Value(connectionKey{}).(*connection)
}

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

// toolList is the SDK's result with tools that are already encoded.
type toolList struct {
	mcp.ListToolsResult
	Tools json.RawMessage `json:"tools"`
}

var openList, comma, closeList = []byte("["), []byte(","), []byte("]")

// listTools joins the tools that the caller may see. Each was encoded at
// start-up, so no list is kept that could reach another caller.
func (s *Server) listTools(conn *connection, params *mcp.ListToolsParams) (mcp.Result, error) {
	if params != nil && params.Cursor != "" {
		return nil, invalidParams("unknown cursor: the list of tools has one page")
	}
	listed := s.tools.listed(conn.selection)
	parts := append(make([][]byte, 0, 2*len(listed)+2), openList)
	for _, e := range listed {
		if !conn.sees(e) {
			continue
		}
		if len(parts) > 1 {
			parts = append(parts, comma)
		}
		parts = append(parts, e.encoded)
	}
	return &toolList{mcp.ListToolsResult{Cacheable: uncached}, conn.payloads.JSON(append(parts, closeList)...)}, nil
}

// codeRateLimited is in the range that JSON-RPC leaves to servers.
const codeRateLimited = -32000

var errInternal = &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: "the server failed; its log has the cause"}

func invalidParams(message string) error {
	return &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: message}
}
