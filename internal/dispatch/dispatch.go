// Package dispatch runs a host's code so that nothing it does can take the
// process down: it may panic, hang or write without end.
package dispatch

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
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

// ErrAbandoned means that nobody waits for the answer any more.
var ErrAbandoned = errors.New("the client has gone")

// Run calls work on a goroutine of its own and waits until it returns, ctx ends
// or gone is closed. It calls release when work has really returned, however
// late that is.
func Run[T any](ctx context.Context, gone <-chan struct{}, release func(), work func() (T, error)) (T, error) {
	type answer struct {
		value T
		err   error
	}
	done := make(chan answer, 1)
	go func() {
		growStack()
		a := answer{err: errGoexit}
		defer func() {
			release()
			done <- a
		}()
		a.value, a.err = Guard(work)
	}()
	var none T
	select {
	case a := <-done:
		return a.value, a.err
	case <-ctx.Done():
		return none, ctx.Err()
	case <-gone:
		return none, ErrAbandoned
	}
}

var errGoexit = &PanicError{Value: "runtime.Goexit was called"}

// growStack gives a new goroutine the stack that a handler chain needs, in one
// step and while there are no frames to move. Growing it by doubling, deep in a
// call, costs more than a small request does.
//
//go:noinline
func growStack() {
	var frame [10 << 10]byte
	keep(frame[:])
}

//go:noinline
func keep([]byte) {}
