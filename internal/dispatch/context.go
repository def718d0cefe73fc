package dispatch

import (
	"context"
	"sync"
)

// requestContext is [context.WithCancel], delayed until something waits on Done.
// Tying a child to its parent takes four allocations, and a handler that only
// reads memory never needs that.
type requestContext struct {
	context.Context // the parent

	mu    sync.Mutex
	ended error // why it ended before there was a child
	child context.Context
	stop  context.CancelFunc
}

func (c *requestContext) cancel() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.child != nil {
		c.stop()
		return
	}
	if c.ended == nil {
		c.ended = c.Context.Err()
	}
	if c.ended == nil {
		c.ended = context.Canceled
	}
}

var closed = func() chan struct{} {
	c := make(chan struct{})
	close(c)
	return c
}()

func (c *requestContext) Done() <-chan struct{} {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.ended != nil {
		return closed
	}
	if c.child == nil {
		c.child, c.stop = context.WithCancel(c.Context)
	}
	return c.child.Done()
}

func (c *requestContext) Err() error {
	current, ended := c.state()
	if ended != nil {
		return ended
	}
	return current.Err()
}

// Value asks the child if there is one, which is how package context finds it and ties its own children to it.
func (c *requestContext) Value(key any) any {
	current, _ := c.state()
	return current.Value(key)
}

func (c *requestContext) state() (current context.Context, ended error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.child != nil {
		return c.child, nil
	}
	return c.Context, c.ended
}
