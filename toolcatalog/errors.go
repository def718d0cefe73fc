package toolcatalog

import (
	"errors"
	"fmt"

	"github.com/portico/portico/internal/tool"
)

// Errorf returns an error that the model sees, such as "no issue 42". It formats
// as fmt.Errorf does, so the text of an error that it wraps is shown too.
func Errorf(format string, args ...any) error {
	err := fmt.Errorf(format, args...)
	return &tool.VisibleError{Message: err.Error(), Err: err}
}

// Status returns the HTTP status with which the API refused a [Call], or 0 if
// err is not, and does not wrap, such a refusal.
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
