package dispatch

import (
	"cmp"
	"context"
	"time"
)

// Account is what one request holds of a [Budget]. It is safe for concurrent use.
type Account struct {
	Budget *Budget
	Caller string

	caller  *share // nil until the first Take
	held    Usage
	sharers int // besides the first holder; below zero once all have closed it

	stop   context.CancelFunc // ends the request's Run, or nil if it must not end early
	limit  *time.Timer        // the time-out of a Run whose work may run on, or nil
	cause  error              // why stop was called
	waiter waiter             // the request's Run
	stream *Recorder          // of a reply that may be a stream, or nil
}

// Take takes more from the budget, until the account is closed.
func (a *Account) Take(u Usage) error {
	a.Budget.mu.Lock()
	defer a.Budget.mu.Unlock()
	if a.sharers < 0 {
		return ErrClosed
	}
	return a.Budget.take(a, u)
}

// Give returns a part of what was taken, ahead of Close.
func (a *Account) Give(u Usage) {
	a.Budget.mu.Lock()
	defer a.Budget.mu.Unlock()
	if a.sharers >= 0 {
		a.Budget.give(a, u)
	}
}

// share adds a holder of the account, who must later call Close and Budget.Leave.
// stop, if not nil, cancels that holder's work.
func (a *Account) share(w waiter, stop context.CancelFunc, limit *time.Timer) {
	a.Budget.mu.Lock()
	defer a.Budget.mu.Unlock()
	a.sharers++
	a.Budget.entered++
	a.waiter, a.stop, a.limit, a.stream = w, stop, limit, nil
}

// watch sets the recorder from which the request's [Run] takes a partial reply if it times out.
func (a *Account) watch(w *Recorder) {
	a.Budget.mu.Lock()
	defer a.Budget.mu.Unlock()
	a.stream = w
}

// liftTimeout lets the work of the request's [Run] outlast its time-out. It reports false if it is too late for that.
// Run cannot be left to do it, since it may be busy sending progress to a slow client.
func (a *Account) liftTimeout() bool {
	a.Budget.mu.Lock()
	defer a.Budget.mu.Unlock()
	return a.limit == nil || a.limit.Stop()
}

// answer makes the request's [Run] return cut, and does not end its work.
func (a *Account) answer(cut *CutReply) {
	a.Budget.mu.Lock()
	defer a.Budget.mu.Unlock()
	if a.waiter != nil {
		a.waiter.fail(cut)
	}
}

// giveUp makes the request's [Run] return cause, unless it must not end early.
func (a *Account) giveUp(cause error) {
	a.Budget.mu.Lock()
	defer a.Budget.mu.Unlock()
	if a.stop != nil {
		a.cause = cause
		a.stop()
	}
}

// whyEnded says why the context of the request's [Run] has ended.
func (a *Account) whyEnded() error {
	a.Budget.mu.Lock()
	cause, stream := a.cause, a.stream
	a.Budget.mu.Unlock()
	if cause != nil || stream == nil {
		return cmp.Or(cause, ErrTimedOut)
	}
	if cut := stream.atTimeout(); cut != nil {
		return cut
	}
	return ErrTimedOut
}

// Close drops one holder. When the last one has gone, all that the account holds returns to the
// budget.
func (a *Account) Close() {
	a.Budget.mu.Lock()
	defer a.Budget.mu.Unlock()
	a.sharers--
	if a.sharers == -1 && a.caller != nil {
		a.Budget.settle(a)
	}
}
