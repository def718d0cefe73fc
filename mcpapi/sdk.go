package mcpapi

import (
	"bytes"
	"context"
	"errors"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/portico/portico/internal/dispatch"
	"github.com/portico/portico/internal/wire"
)

// Every list depends on the caller, and on headers that are in no cache's key.
var uncached = mcp.Cacheable{CacheScope: "private"}

// newSDK builds the official SDK's server, which answers the handshake, prompts,
// resources and skills. It holds no tool, so it can run none.
func (s *Server) newSDK() {
	c := &s.config
	// The SDK's defaults would promise logging and change notifications.
	capabilities := &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}, Prompts: &mcp.PromptCapabilities{}}
	if len(c.Skills) > 0 {
		capabilities.Resources = &mcp.ResourceCapabilities{}
		capabilities.AddExtension(skillsExtension, nil)
	}
	s.sdk = mcp.NewServer(&mcp.Implementation{Name: c.Name, Version: c.Version}, &mcp.ServerOptions{
		Instructions:              s.instructions(),
		Capabilities:              capabilities,
		SupportedProtocolVersions: wire.Versions,
		SetCacheable:              func(_ context.Context, _ mcp.Request, cache *mcp.Cacheable) { *cache = uncached },
	})
	s.sdk.AddReceivingMiddleware(s.receive)
}

// relay has the SDK answer a request.
func (s *Server) relay(ctx context.Context, x *exchange) wire.Answer {
	cost, ok := decodingCost(x.message.Params)
	if !ok {
		return wire.Answer{Error: wire.Errorf(wire.CodeInvalidRequest,
			"the request has more than %d JSON tokens", maxTokens)}
	}
	if err := x.account.Take(dispatch.Usage{Bytes: cost}); err != nil {
		return busy(err)
	}
	if err := s.budget.Enter(); err != nil {
		return busy(err)
	}
	defer s.budget.Leave()
	// The SDK would cancel its handler's context only when its connection ends.
	answer := wire.Relay(context.WithValue(ctx, relayedKey{}, relayed{x, ctx}), s.sdk, x.message, x.client)
	// The SDK gives a missing resource the newest version's code in every version.
	if x.message.Method == "resources/read" && codeOf(answer) == wire.CodeInvalidParams &&
		answer.Error.Data != nil && !x.message.Stateless() {
		answer.Error.Code = wire.CodeResourceNotFound
	}
	return answer
}

// relayed is what a handler in the SDK needs to know of its request.
type relayed struct {
	*exchange
	ctx context.Context // ends when the client no longer waits
}

type relayedKey struct{}

func relayedIn(ctx context.Context) relayed { return ctx.Value(relayedKey{}).(relayed) }

// receive stands between the SDK and its handlers.
func (s *Server) receive(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		// The SDK's goroutines have no recover.
		res, err := dispatch.Guard(func() (mcp.Result, error) { return next(ctx, method, request) })
		if _, panicked := errors.AsType[*dispatch.PanicError](err); panicked {
			s.config.Logger.ErrorContext(ctx, "an MCP request panicked", "method", method, "error", err)
			return nil, errInternal
		}
		if err != nil {
			return res, err
		}
		conn := relayedIn(ctx).connection
		if list, ok := res.(*mcp.ListPromptsResult); ok {
			s.hidePrompts(conn, list)
		}
		conn.sayIfReadOnly(res)
		return res, nil
	}
}

// The SDK decodes a message's params into maps several times, so a JSON token
// of two bytes can take hundreds of bytes of memory.
const (
	maxTokens     = 100_000
	bytesPerToken = 400
	bytesPerByte  = 8
)

// decodingCost returns the memory that the SDK takes to decode params, unless
// they have too many tokens.
func decodingCost(params []byte) (cost int64, ok bool) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(params),
		jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	for tokens := range maxTokens + 1 {
		if _, end := decoder.ReadToken(); end != nil {
			return int64(tokens*bytesPerToken + len(params)*bytesPerByte), true
		}
	}
	return 0, false
}

var errInternal = wire.Errorf(wire.CodeInternalError, "the server failed; its log has the cause")

func invalidParams(format string, args ...any) *wire.Error {
	return wire.Errorf(wire.CodeInvalidParams, format, args...)
}
