package text

import (
	"strings"
	"unicode"
)

// Line replaces each character that does not print, line breaks included. It
// keeps someone else's text from steering a terminal or posing as another line.
func Line(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return unicode.ReplacementChar
	}, s)
}

// Error wraps err, which is not nil, so that its text is a [Line].
func Error(err error) error { return lineError{err} }

type lineError struct{ err error }

func (e lineError) Error() string { return Line(e.err.Error()) }
func (e lineError) Unwrap() error { return e.err }
