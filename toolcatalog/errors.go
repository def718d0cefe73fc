package toolcatalog

import (
	"errors"
	"fmt"

	"github.com/portico/portico/internal/tool"
)

// Errorf returns an error that the model sees, such as "no issue 42". It formats
// as fmt.Errorf does, so the text of an error that it wraps is shown too. The
// exception is an error that wraps a fault inside a [Call], such as a panic.
// That is only logged.
func Errorf(format string, args ...any) error {
	err := fmt.Errorf(format, args...)
	for _, arg := range args {
		if cause, ok := arg.(error); ok && errors.As(cause, new(callFault)) {
			return callFault{err}
		}
	}
	return &tool.VisibleError{Message: err.Error(), Err: err}
}

// Status returns the HTTP status of the reply that made a [Call] fail. It is a 2xx
// if the call failed because of the reply's body. It returns 0 if err did not come
// from such a reply. err may be wrapped.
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

// Body returns up to 1 MiB of the body of the reply that made a [Call] fail. It
// returns nil if err did not come from such a reply. err may be wrapped. The body of
// a 5xx is hidden from the model, so pass on with [Errorf] only the parts that are
// safe to show.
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
