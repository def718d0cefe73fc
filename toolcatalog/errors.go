package toolcatalog

import (
	"errors"
	"fmt"

	"github.com/portico/portico/internal/tool"
)

// Errorf returns an error that the model sees, such as "no issue 42". It formats
// as fmt.Errorf does, so the text of an error that it wraps is shown too. The
// exception is a fault within a [Call], such as a panic: an error made from one
// is only logged.
func Errorf(format string, args ...any) error {
	err := fmt.Errorf(format, args...)
	for _, arg := range args {
		if cause, ok := arg.(error); ok && errors.As(cause, new(callFault)) {
			return callFault{err}
		}
	}
	return &tool.VisibleError{Message: err.Error(), Err: err}
}

// Status returns the HTTP status of the reply that made a [Call] fail, or 0 if err
// is not, and does not wrap, such an error. It is a 2xx if the body was the cause.
func Status(err error) int {
	visible, ok := errors.AsType[*tool.VisibleError](err)
	switch {
	case !ok:
		return 0
	case visible.Status == 0:
		return Status(visible.Err)
	}
	return visible.Status
}

// Body returns the body of the reply that made a [Call] fail, up to 1 MiB, or nil if
// err is not, and does not wrap, such an error. The model has not seen the body of a
// 5xx: pass on with [Errorf] only what it may.
func Body(err error) []byte {
	visible, ok := errors.AsType[*tool.VisibleError](err)
	switch {
	case !ok:
		return nil
	case visible.Status == 0:
		return Body(visible.Err)
	}
	return visible.Body
}

// A callFault is an error of Call that is not the API's answer. It may hold a
// stack trace.
type callFault struct{ error }

func (f callFault) Unwrap() error { return f.error }
