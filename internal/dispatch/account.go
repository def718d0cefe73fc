package dispatch

import (
	"io"
	"sync"
)

// Account is the bytes that one request holds. It is safe for concurrent use.
type Account struct {
	Budget *Budget
	Caller string

	mu      sync.Mutex
	bytes   int64
	sharers int // besides the first holder; below zero once all have closed it
}

// Share adds a holder, who must call Close too.
func (a *Account) Share() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.sharers++
}

// Grow takes n more bytes from the budget.
func (a *Account) Grow(n int64) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.sharers < 0 {
		return ErrClosed
	}
	if err := a.Budget.Take(a.Caller, Usage{Bytes: n}); err != nil {
		return err
	}
	a.bytes += n
	return nil
}

// Close by the last holder returns the account's bytes. It cannot grow afterwards.
func (a *Account) Close() {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.sharers--; a.sharers == -1 && a.bytes > 0 {
		a.Budget.Return(a.Caller, Usage{Bytes: a.bytes})
	}
}

// Reader returns a reader that charges the account for what it reads from r.
func (a *Account) Reader(r io.Reader) io.Reader { return &chargedReader{r, a} }

type chargedReader struct {
	r       io.Reader
	account *Account
}

func (c *chargedReader) Read(p []byte) (int, error) {
	n, err := c.r.Read(p)
	if n > 0 {
		if err := c.account.Grow(int64(n)); err != nil {
			return 0, err
		}
	}
	return n, err
}
