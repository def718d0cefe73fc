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

func (u Usage) plus(v Usage) Usage  { return Usage{u.Calls + v.Calls, u.Bytes + v.Bytes} }
func (u Usage) minus(v Usage) Usage { return Usage{u.Calls - v.Calls, u.Bytes - v.Bytes} }
func (u Usage) over(limit Usage) bool {
	return u.Calls > limit.Calls || u.Bytes > limit.Bytes
}

// Budget bounds the calls and the memory of each caller and of the process. It
// remembers only callers that have something in flight.
//
// The last eighth of the process's memory is reserved for callers that use
// little, so that a few heavy callers cannot lock out the rest.
type Budget struct {
	perCaller, total Usage
	workers          workers

	mu      sync.Mutex // guards its accounts too
	used    Usage
	callers map[string]*share
	entered int
	drained chan struct{} // made by Close, and closed when all who entered have left
}

// NewBudget returns a budget with these limits.
func NewBudget(perCaller, total Usage) *Budget {
	return &Budget{perCaller: perCaller, total: total, callers: map[string]*share{}}
}

// A share is what one caller has in flight, over all its accounts.
type share struct {
	held     Usage
	accounts int
}

// take adds u to what an account's caller has in flight, unless that passes a limit.
func (b *Budget) take(a *Account, u Usage) error {
	if a.caller == nil {
		a.caller = b.open(a.Caller)
	}
	held, used := a.caller.held.plus(u), b.used.plus(u)
	if held.over(b.perCaller) {
		return ErrCallerBusy
	}
	reserve := b.total.Bytes / 8
	if used.over(b.total) || u.Bytes > 0 && used.Bytes > b.total.Bytes-reserve && held.Bytes > reserve/32 {
		return ErrServerBusy
	}
	a.held, a.caller.held, b.used = a.held.plus(u), held, used
	return nil
}

func (b *Budget) open(caller string) *share {
	s := b.callers[caller]
	if s == nil {
		s = new(share)
		b.callers[caller] = s
	}
	s.accounts++
	return s
}

// give undoes a take.
func (b *Budget) give(a *Account, u Usage) {
	a.held, a.caller.held, b.used = a.held.minus(u), a.caller.held.minus(u), b.used.minus(u)
}

// settle returns all that an account holds to the budget, and forgets its caller if that was the
// caller's last account.
func (b *Budget) settle(a *Account) {
	b.give(a, a.held)
	a.caller.accounts--
	if a.caller.accounts == 0 {
		delete(b.callers, a.Caller)
	}
}

// Enter registers work that Close must wait for. Call Leave when the work is
// done. It returns [ErrClosed] once Close has been called.
func (b *Budget) Enter() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.drained != nil {
		return ErrClosed
	}
	b.entered++
	return nil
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
	b.workers.dismiss(true)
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
