// Package mistake words a call's wrong arguments for the model that sent them.
package mistake

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/portico/portico/internal/tool"
)

// Limits on a message, however much is wrong.
const (
	MaxBytes       = 8000
	maxPerArgument = 8
	maxPath        = 120
	maxReason      = 700
	namesBytes     = 2000 // kept for naming the arguments that get no line
)

// List collects mistakes. Those of one argument are added together.
type List struct {
	arguments []argument
}

type argument struct {
	name  string
	lines []string
	more  int
}

// Add records a mistake at path, which lies within the named argument. The
// reason reads on from the path, and is asked for only if it will be shown.
func (l *List) Add(name, path string, reason func() string) {
	if n := len(l.arguments); n == 0 || l.arguments[n-1].name != name {
		l.arguments = append(l.arguments, argument{name: name})
	}
	a := &l.arguments[len(l.arguments)-1]
	if len(a.lines) == maxPerArgument || len(l.arguments) > MaxBytes/20 {
		a.more++
		return
	}
	line := "\n- " + printable(Clip(path, maxPath)) + " " + Clip(reason(), maxReason)
	if !strings.HasSuffix(line, "?") {
		line += "."
	}
	a.lines = append(a.lines, line)
}

// Addf is Add with a reason that is cheap to word.
func (l *List) Addf(name, path, format string, args ...any) {
	l.Add(name, path, func() string { return fmt.Sprintf(format, args...) })
}

// Err returns the mistakes as a *tool.VisibleError, or nil if there are none.
func (l *List) Err() error {
	if len(l.arguments) == 0 {
		return nil
	}
	var b strings.Builder
	b.WriteString("Invalid arguments, so nothing was done. Correct them and call again:")
	var unshown []string
	for _, a := range l.arguments {
		shown := 0
		for shown < len(a.lines) && b.Len()+len(a.lines[shown]) < MaxBytes-namesBytes {
			b.WriteString(a.lines[shown])
			shown++
		}
		name := printable(Clip(a.name, 64))
		if more := len(a.lines) - shown + a.more; shown == 0 {
			unshown = append(unshown, name)
		} else if more > 0 {
			fmt.Fprintf(&b, "\n- %s has %d more mistakes.", name, more)
		}
	}
	if unshown != nil {
		fmt.Fprintf(&b, "\n- Also wrong: %s.", Series(unshown, MaxBytes-b.Len()-50))
	}
	return &tool.VisibleError{Message: b.String()}
}

// Series joins as many items as fit in about limit bytes, and counts the rest.
func Series(items []string, limit int) string {
	size := 0
	for i, item := range items {
		if size += len(item) + 2; size > limit && i > 0 {
			return fmt.Sprintf("%s and %d more", strings.Join(items[:i], ", "), len(items)-i)
		}
	}
	return strings.Join(items, ", ")
}

// Clip cuts s to about limit bytes.
func Clip(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	return strings.ToValidUTF8(s[:limit], "") + "…"
}

// printable keeps a name that the caller made up from posing as another line.
func printable(s string) string {
	if strings.ContainsFunc(s, func(r rune) bool { return !unicode.IsPrint(r) }) {
		return strconv.Quote(s)
	}
	return s
}
