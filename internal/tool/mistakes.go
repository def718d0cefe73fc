package tool

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/portico/portico/internal/text"
)

// Limits on a message, however much is wrong.
const (
	MaxMistakeBytes = 8000
	maxPerArgument  = 8
	maxPath         = 120
	maxReason       = 700
	namesBytes      = 2000 // kept for naming the arguments that get no line
)

// Mistakes builds the message that tells a model which of its arguments are
// wrong. Add all the mistakes of one argument before those of the next.
type Mistakes struct {
	arguments []wrongArgument
}

type wrongArgument struct {
	name  string
	lines []string
	more  int
}

// Add records a mistake at path, which lies within the named argument. The
// reason is written to follow the path in a sentence, and is called only if it
// will be shown.
func (l *Mistakes) Add(name, path string, reason func() string) {
	if n := len(l.arguments); n == 0 || l.arguments[n-1].name != name {
		l.arguments = append(l.arguments, wrongArgument{name: name})
	}
	a := &l.arguments[len(l.arguments)-1]
	if len(a.lines) == maxPerArgument || len(l.arguments) > MaxMistakeBytes/20 {
		a.more++
		return
	}
	line := "\n- " + quoteIfNeeded(text.Clip(path, maxPath)) + " " + text.Clip(reason(), maxReason)
	if !strings.HasSuffix(line, "?") {
		line += "."
	}
	a.lines = append(a.lines, line)
}

// Addf is Add with a reason that is cheap to word.
func (l *Mistakes) Addf(name, path, format string, args ...any) {
	l.Add(name, path, func() string { return fmt.Sprintf(format, args...) })
}

// Err returns the mistakes as a *VisibleError, or nil if there are none.
func (l *Mistakes) Err() error {
	if len(l.arguments) == 0 {
		return nil
	}
	var b strings.Builder
	b.WriteString("Invalid arguments, so nothing was done. Correct them and call again:")
	var unshown []string
	for _, a := range l.arguments {
		shown := 0
		for shown < len(a.lines) && b.Len()+len(a.lines[shown]) < MaxMistakeBytes-namesBytes {
			b.WriteString(a.lines[shown])
			shown++
		}
		name := quoteIfNeeded(text.Clip(a.name, 64))
		if more := len(a.lines) - shown + a.more; shown == 0 {
			unshown = append(unshown, name)
		} else if more > 0 {
			fmt.Fprintf(&b, "\n- %s has at least %d more mistakes.", name, more)
		}
	}
	if unshown != nil {
		fmt.Fprintf(&b, "\n- Also wrong: %s.", text.Series(unshown, MaxMistakeBytes-b.Len()-50))
	}
	return &VisibleError{Message: b.String()}
}

// quoteIfNeeded keeps a name that the caller made up from posing as another line.
func quoteIfNeeded(s string) string {
	if strings.ContainsFunc(s, func(r rune) bool { return !unicode.IsPrint(r) }) {
		return strconv.Quote(s)
	}
	return s
}
