package text

import (
	"strings"
	"unicode"
	"unicode/utf8"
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

// Flatten is [Line] for prose: each run of white space and control characters becomes one space.
func Flatten(s string) string {
	words := strings.FieldsFunc(s, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	return Line(strings.Join(words, " "))
}

// IsLine reports whether s is UTF-8 with nothing that could forge a line of a log or reorder a page.
// Unlike [Line], it lets through the joiners that emoji and some scripts need.
func IsLine(s string) bool {
	return utf8.ValidString(s) && !strings.ContainsFunc(s, func(r rune) bool {
		return unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control)
	})
}

// ErrorDescription replaces the characters that OAuth's error_description may not hold (RFC 6749 §5.2).
func ErrorDescription(s string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '"':
			return '\''
		case r == '\\':
			return '/'
		case r < ' ' || r > '~':
			return ' '
		}
		return r
	}, s)
}

// Error wraps err, which is not nil, so that its text is a [Line].
func Error(err error) error { return lineError{err} }

type lineError struct{ err error }

func (e lineError) Error() string { return Line(e.err.Error()) }
func (e lineError) Unwrap() error { return e.err }
