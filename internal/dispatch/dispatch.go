// Package dispatch runs a host's code so that nothing it does can take the
// process down: it may panic, hang or write without end.
package dispatch

import (
	"context"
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

// Run calls work on a goroutine of its own and waits until it returns or ctx
// ends, in which case the error is the context's cause. It calls release when
// work has really returned, however late that is.
func Run[T any](ctx context.Context, release func(), work func() (T, error)) (T, error) {
	type answer struct {
		value T
		err   error
	}
	done := make(chan answer, 1)
	go func() {
		a := answer{err: errGoexit}
		defer func() {
			release()
			done <- a
		}()
		a.value, a.err = Guard(work)
	}()
	select {
	case a := <-done:
		return a.value, a.err
	case <-ctx.Done():
		var none T
		return none, context.Cause(ctx)
	}
}

var errGoexit = &PanicError{Value: "runtime.Goexit was called"}
