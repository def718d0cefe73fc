// Package dispatch runs a host's code within limits on time and memory, so that
// nothing it does can take the process down: it may panic, hang or write
// without end.
package dispatch

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"
)

// PanicError is a recovered panic.
type PanicError struct {
	Value string
	Stack []byte
}

func (e *PanicError) Error() string { return fmt.Sprintf("panic: %s\n%s", e.Value, e.Stack) }

// Guard calls work and turns a panic into a [*PanicError].
func Guard[T any](work func() (T, error)) (value T, err error) {
	defer func() {
		if p := recover(); p != nil {
			err = &PanicError{Value: fmt.Sprint(p), Stack: debug.Stack()}
		}
	}()
	return work()
}

// Errors that say why [Run] stopped waiting.
var (
	ErrAbandoned = errors.New("the client has gone")
	ErrTimedOut  = errors.New("the call passed its time-out")
)

// Terms say how long [Run] waits, and what it does meanwhile.
type Terms struct {
	Timeout time.Duration
	// Gone, if not nil, is closed when nobody waits for the answer any more. It is
	// nil for work that nothing but its time-out may stop.
	Gone <-chan struct{}
	// MayRunOn says that the work is a write whose [Recorder] may answer early. The recorder then decides when to
	// stop it, so its context has no deadline.
	MayRunOn bool
	// Tick, if not nil, is called on Run's goroutine after FirstTick, and again
	// after each delay that it returns.
	Tick      func() time.Duration
	FirstTick time.Duration
}

// limit returns a context that ends at the time-out. If the work may run on, stopping the timer lifts that limit.
func (t Terms) limit(ctx context.Context) (context.Context, context.CancelFunc, *time.Timer) {
	if !t.MayRunOn {
		ctx, cancel := context.WithTimeout(ctx, t.Timeout)
		return ctx, cancel, nil
	}
	ctx, cancel := context.WithCancel(ctx)
	return ctx, cancel, time.AfterFunc(t.Timeout, cancel)
}

// Run calls work on another goroutine, and waits for it on these terms. The
// context of work ends when Run returns, except after a [*CutReply]: a write then
// runs on for as long as its recorder allows. Run's caller must have entered the account's
// budget. Work counts as a call in flight, and holds the account and
// the budget open, until it really returns, however late that is.
func Run[T any](ctx context.Context, account *Account, terms Terms, work func(context.Context) (T, error)) (T, error) {
	var none T
	if err := account.Take(oneCall); err != nil {
		return none, err
	}
	ctx, cancel, timeout := terms.limit(ctx)
	runsOn := false
	defer func() {
		if timeout != nil {
			timeout.Stop()
		}
		if !runsOn {
			cancel()
		}
	}()
	done := make(answers[T], 1)
	if terms.Gone == nil {
		account.share(done, nil, timeout)
	} else {
		account.share(done, cancel, timeout)
	}
	account.Budget.workers.run(func() {
		a := answer[T]{err: errGoexit}
		defer func() {
			account.Give(oneCall)
			account.Close()
			account.Budget.Leave()
			done.send(a)
		}()
		a.value, a.err = Guard(func() (T, error) { return work(ctx) })
	})

	var tick <-chan time.Time
	if terms.Tick != nil {
		tick = time.After(terms.FirstTick)
	}
	for {
		select {
		case a := <-done:
			// Report why the context ended, not the error that the handler made of it.
			if a.err != nil && ctx.Err() != nil {
				return none, account.whyEnded()
			}
			_, cut := errors.AsType[*CutReply](a.err)
			runsOn = cut && terms.MayRunOn
			return a.value, a.err
		case <-ctx.Done():
			return none, account.whyEnded()
		case <-terms.Gone:
			return none, ErrAbandoned
		case <-tick:
			tick = time.After(terms.Tick())
		}
	}
}

type answer[T any] struct {
	value T
	err   error
}

// answers holds the first answer that is sent to it.
type answers[T any] chan answer[T]

func (c answers[T]) send(a answer[T]) {
	select {
	case c <- a:
	default:
	}
}

func (c answers[T]) fail(err error) { c.send(answer[T]{err: err}) }

// A waiter is a [Run] of any type. fail makes it return err, unless it already has its answer.
type waiter interface{ fail(err error) }

var oneCall = Usage{Calls: 1}

var errGoexit = &PanicError{Value: "runtime.Goexit was called"}
