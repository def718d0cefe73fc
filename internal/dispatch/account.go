package dispatch

import "sync"

// Account is what one request holds of a [Budget]. It is safe for concurrent use.
type Account struct {
	Budget *Budget
	Caller string

	mu      sync.Mutex
	held    Usage
	sharers int // besides the first holder; below zero once all have closed it
}

// Take takes more from the budget, until the account is closed.
func (a *Account) Take(u Usage) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.sharers < 0 {
		return ErrClosed
	}
	if err := a.Budget.take(a.Caller, u); err != nil {
		return err
	}
	a.held = a.held.plus(u)
	return nil
}

// Give returns a part of what was taken, ahead of Close.
func (a *Account) Give(u Usage) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.sharers >= 0 {
		a.held = a.held.plus(u.negated())
		a.Budget.give(a.Caller, u)
	}
}

// share adds a holder, who must call Close too.
func (a *Account) share() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.sharers++
}

// Close by the last holder returns all that the account holds.
func (a *Account) Close() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.sharers--
	if a.sharers == -1 && a.held != (Usage{}) {
		a.Budget.give(a.Caller, a.held)
	}
}
