package dispatch

import (
	"errors"
	"sync"
	"time"
)

// Errors that say which part of a [Budget] ran out.
var (
	ErrCallerBusy = errors.New("this caller has too much in flight")
	ErrServerBusy = errors.New("the server has too much in flight")
	ErrClosed     = errors.New("the server is shutting down")
)

// Usage is an amount of work in flight.
type Usage struct {
	Calls int
	Bytes int64
}

func (u Usage) plus(v Usage) Usage { return Usage{u.Calls + v.Calls, u.Bytes + v.Bytes} }
func (u Usage) negated() Usage     { return Usage{-u.Calls, -u.Bytes} }
func (u Usage) over(limit Usage) bool {
	return u.Calls > limit.Calls || u.Bytes > limit.Bytes
}

// Budget bounds the calls and the buffered bytes of each caller and of the
// process. It remembers only callers that have something in flight.
type Budget struct {
	perCaller, total Usage

	mu      sync.Mutex
	used    Usage
	callers map[string]Usage
	drained chan struct{} // made by Close, and closed when no call is left
}

// NewBudget returns a budget with these limits.
func NewBudget(perCaller, total Usage) *Budget {
	return &Budget{perCaller: perCaller, total: total, callers: map[string]Usage{}}
}

// Take adds u to what the caller has in flight, unless that passes a limit.
func (b *Budget) Take(caller string, u Usage) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch {
	case b.drained != nil && u.Calls > 0:
		return ErrClosed
	case b.callers[caller].plus(u).over(b.perCaller):
		return ErrCallerBusy
	case b.used.plus(u).over(b.total):
		return ErrServerBusy
	}
	b.add(caller, u)
	return nil
}

// Return gives back what Take took.
func (b *Budget) Return(caller string, u Usage) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.add(caller, u.negated())
	if b.drained != nil && u.Calls > 0 && b.used.Calls == 0 {
		close(b.drained)
	}
}

func (b *Budget) add(caller string, u Usage) {
	b.used = b.used.plus(u)
	if sum := b.callers[caller].plus(u); sum == (Usage{}) {
		delete(b.callers, caller)
	} else {
		b.callers[caller] = sum
	}
}

// Close refuses new calls and waits for those in flight. It reports whether
// they ended in time.
func (b *Budget) Close(wait time.Duration) bool {
	b.mu.Lock()
	if b.drained == nil {
		b.drained = make(chan struct{})
		if b.used.Calls == 0 {
			close(b.drained)
		}
	}
	b.mu.Unlock()
	select {
	case <-b.drained:
		return true
	case <-time.After(wait):
		return false
	}
}
