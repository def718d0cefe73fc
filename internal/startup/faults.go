// Package startup collects the faults in a host's set-up, so that a constructor
// reports all of them at once.
package startup

import (
	"errors"
	"fmt"
)

// Faults is a list of faults, each worded with its fix. A nil element is no fault.
type Faults []error

// Add adds the errors that are not nil.
func (f *Faults) Add(errs ...error) {
	for _, err := range errs {
		if err != nil {
			*f = append(*f, err)
		}
	}
}

// Addf adds one fault.
func (f *Faults) Addf(format string, args ...any) { f.Add(fmt.Errorf(format, args...)) }

// AddIf adds one fault if wrong is true.
func (f *Faults) AddIf(wrong bool, format string, args ...any) {
	if wrong {
		f.Addf(format, args...)
	}
}

// joined is an error made by errors.Join.
type joined interface{ Unwrap() []error }

// About is Add with the subject put before each fault, joined ones included.
func (f *Faults) About(subject string, errs ...error) {
	for _, err := range errs {
		if several, ok := err.(joined); ok {
			f.About(subject, several.Unwrap()...)
		} else if err != nil {
			f.Addf("%s: %w", subject, err)
		}
	}
}

// Err returns the faults, one a line, or nil if there are none.
func (f Faults) Err() error { return errors.Join(f...) }
