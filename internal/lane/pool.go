package lane

import (
	"context"
	"io"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Idle sessions are closed this often, so a quiet server keeps no goroutine.
const sweepInterval = time.Second

// Pool holds the sessions. Each serves one request at a time and remembers
// nothing of it.
type Pool struct {
	// Server must have [Middleware].
	Server *mcp.Server

	mu     sync.Mutex
	idle   []*session
	sweep  *time.Timer // pending while a session may be idle
	closed bool
}

// take returns a session, or nil if none can be had.
func (p *Pool) take() *session {
	p.mu.Lock()
	if last := len(p.idle) - 1; last >= 0 {
		defer p.mu.Unlock()
		s := p.idle[last]
		p.idle = p.idle[:last]
		return s
	}
	p.mu.Unlock()

	s := &session{requests: make(chan *jsonrpc.Request, 1), responses: make(chan *jsonrpc.Response, 1)}
	// As an initialised session, it takes nothing from its first client.
	state := &mcp.ServerSessionState{InitializeParams: new(mcp.InitializeParams), InitializedParams: new(mcp.InitializedParams)}
	if _, err := p.Server.Connect(context.WithValue(context.Background(), sessionKey{}, s), s, &mcp.ServerSessionOptions{State: state}); err != nil {
		return nil
	}
	return s
}

func (p *Pool) put(s *session) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		close(s.requests)
		return
	}
	p.idle = append(p.idle, s)
	if p.sweep == nil {
		p.sweep = time.AfterFunc(sweepInterval, func() { p.empty(false) })
	}
}

// Close ends the idle sessions now, and each other one when its call ends.
func (p *Pool) Close() { p.empty(true) }

func (p *Pool) empty(forGood bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, s := range p.idle {
		close(s.requests)
	}
	if p.sweep != nil {
		p.sweep.Stop()
	}
	p.idle, p.sweep, p.closed = nil, nil, p.closed || forGood
}

type sessionKey struct{}

// session is the transport and the connection of one of the SDK's sessions.
type session struct {
	requests  chan *jsonrpc.Request
	responses chan *jsonrpc.Response
	current   call
}

func (s *session) Connect(context.Context) (mcp.Connection, error) { return s, nil }
func (*session) Close() error                                      { return nil }
func (*session) SessionID() string                                 { return "" }

func (s *session) Read(context.Context) (jsonrpc.Message, error) {
	if request, ok := <-s.requests; ok {
		return request, nil
	}
	return nil, io.EOF
}

// Write drops all but answers, as the SDK's handler does when it answers in JSON.
func (s *session) Write(_ context.Context, message jsonrpc.Message) error {
	if response, ok := message.(*jsonrpc.Response); ok {
		s.responses <- response
	}
	return nil
}
