package wire

import (
	"context"
	"encoding/json"
	"errors"
	"io"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Relay has the official SDK answer one request, on an SDK connection made for
// that request alone. The server's handlers see the values of ctx.
func Relay(ctx context.Context, server *mcp.Server, m *Message, client Notifier) Answer {
	id, err := jsonrpc.MakeID(idValue(m.ID))
	if err != nil {
		return Answer{Error: Errorf(CodeInvalidRequest, "%v", err)}
	}
	c := &relayConn{in: make(chan jsonrpc.Message, 1), out: make(chan jsonrpc.Message), done: make(chan struct{})}
	c.in <- &jsonrpc.Request{ID: id, Method: m.Method, Params: m.Params}
	session, err := server.Connect(ctx, c, &mcp.ServerSessionOptions{State: stateFor(m)})
	if err != nil {
		return Answer{Error: Errorf(CodeInternalError, "%v", err)}
	}
	defer session.Close()
	defer close(c.done)

	for {
		select {
		case <-ctx.Done():
			return Answer{Error: Errorf(CodeInternalError, "the request was cancelled")}
		case message := <-c.out:
			switch message := message.(type) {
			case *jsonrpc.Request:
				client.Notify(message.Method, message.Params)
			case *jsonrpc.Response:
				return answerOf(message)
			}
		}
	}
}

func idValue(id []byte) any {
	if id[0] == '"' {
		return unquote(id)
	}
	return json.Number(id)
}

// stateFor stands in for the handshake, which another replica may have answered.
func stateFor(m *Message) *mcp.ServerSessionState {
	if m.Stateless() || m.Method == "initialize" {
		return nil
	}
	return &mcp.ServerSessionState{
		InitializeParams:          &mcp.InitializeParams{ProtocolVersion: m.Version},
		InitializedParams:         new(mcp.InitializedParams),
		NegotiatedProtocolVersion: m.Version,
	}
}

func answerOf(response *jsonrpc.Response) Answer {
	if response.Error == nil {
		return Answer{Result: func(dst []byte) []byte { return append(dst, response.Result...) }}
	}
	fault := Errorf(CodeInternalError, "%.1000v", response.Error)
	if coded, ok := errors.AsType[*Error](response.Error); ok {
		fault.Code, fault.Data = coded.Code, coded.Data
	}
	return Answer{Error: fault}
}

// relayConn is the SDK's transport and connection for one request.
type relayConn struct {
	in, out chan jsonrpc.Message
	done    chan struct{}
}

func (c *relayConn) Connect(context.Context) (mcp.Connection, error) { return c, nil }
func (*relayConn) SessionID() string                                 { return "" }
func (*relayConn) Close() error                                      { return nil }

func (c *relayConn) Read(context.Context) (jsonrpc.Message, error) {
	select {
	case message := <-c.in:
		return message, nil
	case <-c.done:
		return nil, io.EOF
	}
}

func (c *relayConn) Write(_ context.Context, message jsonrpc.Message) error {
	select {
	case c.out <- message:
		return nil
	case <-c.done:
		return io.ErrClosedPipe
	}
}
