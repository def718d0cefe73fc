// Package stdio is the SDK's stream transport with two changes: placeholders
// are filled, and the end of the input waits for the answers that are due,
// which the SDK would drop, so that a pipe gets them.
package stdio

import (
	"context"
	"errors"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/portico/portico/internal/splice"
)

// Transport is an mcp.Transport on a pair of streams.
type Transport struct {
	In       io.ReadCloser
	Out      io.Writer
	Payloads *splice.Table
}

// Connect implements mcp.Transport.
func (t Transport) Connect(ctx context.Context) (mcp.Connection, error) {
	inner, err := (&mcp.IOTransport{Reader: t.In, Writer: lineWriter(t)}).Connect(ctx)
	c := &connection{Connection: inner, payloads: t.Payloads, wanted: map[jsonrpc.ID]bool{}}
	c.changed.L = new(sync.Mutex)
	return c, err
}

// lineWriter is given each message whole.
type lineWriter Transport

func (w lineWriter) Write(message []byte) (int, error) {
	return len(message), w.Payloads.Write(w.Out, message, nil)
}

func (lineWriter) Close() error { return nil }

type connection struct {
	mcp.Connection
	payloads *splice.Table

	changed sync.Cond
	wanted  map[jsonrpc.ID]bool // the unanswered calls; false once cancelled
	writing int
	closed  bool
}

func (c *connection) update(change func()) {
	c.changed.L.Lock()
	defer c.changed.L.Unlock()
	change()
	c.changed.Broadcast()
}

func (c *connection) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := c.Connection.Read(ctx)
	c.update(func() {
		if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() {
			c.wanted[request.ID] = true
		}
		for errors.Is(err, io.EOF) && len(c.wanted)+c.writing > 0 && !c.closed {
			c.changed.Wait()
		}
	})
	return message, err
}

func (c *connection) Write(ctx context.Context, message jsonrpc.Message) error {
	response, ok := message.(*jsonrpc.Response)
	if !ok {
		return c.Connection.Write(ctx, message)
	}
	var wanted, known bool
	c.update(func() {
		wanted, known = c.wanted[response.ID]
		delete(c.wanted, response.ID)
		c.writing++
	})
	defer c.update(func() { c.writing-- })
	if known && !wanted {
		return c.payloads.Write(io.Discard, response.Result, nil) // which frees its values
	}
	return c.Connection.Write(ctx, message)
}

// DropResponse is how the SDK says that the client has cancelled a call.
func (c *connection) DropResponse(id jsonrpc.ID) {
	c.update(func() {
		if c.wanted[id] {
			c.wanted[id] = false
		}
	})
}

func (c *connection) Close() error {
	c.update(func() { c.closed = true })
	return c.Connection.Close()
}
