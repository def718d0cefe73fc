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

// Busy reports whether err says that a [Budget] had no room.
func Busy(err error) bool {
	return errors.Is(err, ErrCallerBusy) || errors.Is(err, ErrServerBusy) || errors.Is(err, ErrClosed)
}

// Usage is an amount of work in flight.
type Usage struct {
	Calls int
	Bytes int64 // of memory
}

func (u Usage) plus(v Usage) Usage { return Usage{u.Calls + v.Calls, u.Bytes + v.Bytes} }
func (u Usage) negated() Usage     { return Usage{-u.Calls, -u.Bytes} }
func (u Usage) over(limit Usage) bool {
	return u.Calls > limit.Calls || u.Bytes > limit.Bytes
}

// Budget bounds the calls and the memory of each caller and of the process. It
// remembers only callers that have something in flight.
//
// The last eighth of the process's memory is for callers that hold little, so
// that a few who hold much cannot lock out the rest.
type Budget struct {
	perCaller, total Usage

	mu      sync.Mutex
	used    Usage
	callers map[string]Usage
	entered int
	drained chan struct{} // made by Close, and closed when all who entered have left
}

// NewBudget returns a budget with these limits.
func NewBudget(perCaller, total Usage) *Budget {
	return &Budget{perCaller: perCaller, total: total, callers: map[string]Usage{}}
}

// take adds u to what the caller has in flight, unless that passes a limit.
func (b *Budget) take(caller string, u Usage) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	held, used := b.callers[caller].plus(u), b.used.plus(u)
	if held.over(b.perCaller) {
		return ErrCallerBusy
	}
	reserve := b.total.Bytes / 8
	if used.over(b.total) || u.Bytes > 0 && used.Bytes > b.total.Bytes-reserve && held.Bytes > reserve/32 {
		return ErrServerBusy
	}
	b.callers[caller], b.used = held, used
	return nil
}

// give returns what take took.
func (b *Budget) give(caller string, u Usage) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.used = b.used.plus(u.negated())
	held := b.callers[caller].plus(u.negated())
	if held == (Usage{}) {
		delete(b.callers, caller)
		return
	}
	b.callers[caller] = held
}

// Enter begins something that Close must wait for, and that ends with Leave. It
// returns [ErrClosed] once Close has been called.
func (b *Budget) Enter() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.drained != nil {
		return ErrClosed
	}
	b.entered++
	return nil
}

// stay is Enter for one who has entered already, so it cannot be refused.
func (b *Budget) stay() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.entered++
}

// Leave ends what Enter began.
func (b *Budget) Leave() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.entered--
	if b.drained != nil && b.entered == 0 {
		close(b.drained)
	}
}

// Close lets nobody else enter, and waits for those who have. It reports whether
// they left in time.
func (b *Budget) Close(wait time.Duration) bool {
	b.mu.Lock()
	if b.drained == nil {
		b.drained = make(chan struct{})
		if b.entered == 0 {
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
