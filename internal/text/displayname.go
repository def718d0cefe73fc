package text

import (
	"strings"
	"unicode"
)

const (
	// maxDisplayName is the length in characters of the longest result.
	maxDisplayName = 60

	nonJoiner = '\u200c'
	joiner    = '\u200d'
)

// DisplayName makes a name that a stranger chose safe to show. It drops what could
// disguise name or disturb the text around it: control, format, separator and other
// invisible characters, and piles of combining marks. It keeps the joiners and marks
// that scripts and emoji are spelt with. Runs of white space become one space, and a
// long name is cut between characters as a reader sees them, and ends in an ellipsis.
func DisplayName(name string) string {
	var out []rune
	var join rune // a joiner that waits for the character after it
	base, marks := ' ', 0
	for _, r := range name {
		if r == joiner || r == nonJoiner {
			join = r
			continue
		}
		if unicode.IsSpace(r) {
			r = ' '
		}
		stacks := unicode.In(r, unicode.Mn, unicode.Me)
		if isInvisible(r) || (base == ' ' && (r == ' ' || unicode.IsMark(r))) || (stacks && marks == maxMarks(base)) {
			continue
		}
		if join != 0 && joins(base, join, r) {
			out = append(out, join)
		}
		out, join = append(out, r), 0
		if stacks {
			marks++
		}
		if !unicode.IsMark(r) {
			base, marks = r, 0
		}
		if len(out) > maxDisplayName && r != ' ' {
			return strings.TrimSuffix(string(out[:boundary(out, maxDisplayName-1)]), " ") + "…"
		}
	}
	return strings.TrimSuffix(string(out), " ")
}

func isInvisible(r rune) bool {
	return !unicode.IsGraphic(r) || r == unicode.ReplacementChar || r == '\u2800' || // the blank Braille pattern
		unicode.Is(unicode.Other_Default_Ignorable_Code_Point, r)
}

// isShaped reports whether r is a letter of a script that may need joiners or many marks, as Persian and Burmese do.
func isShaped(r rune) bool {
	return unicode.IsLetter(r) && !unicode.In(r, unicode.Latin, unicode.Cyrillic, unicode.Greek, unicode.Common)
}

func isEmoji(r rune) bool { return r > unicode.MaxLatin1 && unicode.IsSymbol(r) }

// maxMarks is how many marks may be stacked on base.
func maxMarks(base rune) int {
	if isShaped(base) {
		return 5
	}
	return 2
}

// joins reports whether a joiner between base and next is spelling. Elsewhere it could only hide a difference.
func joins(base, join, next rune) bool {
	if isShaped(base) {
		return isShaped(next) || unicode.IsMark(next)
	}
	return join == joiner && isEmoji(base) && isEmoji(next)
}

// boundary returns the last place, at or before i, where s can be cut without splitting what a reader sees as one.
func boundary(s []rune, i int) int {
	for i > 0 && continues(s, i) {
		i--
	}
	return i
}

// continues reports whether s[i] belongs with the character before it.
func continues(s []rune, i int) bool {
	flagHalves := 0
	for j := i; j >= 0 && unicode.Is(unicode.Regional_Indicator, s[j]); j-- {
		flagHalves++
	}
	isSkinTone := s[i] >= 0x1f3fb && s[i] <= 0x1f3ff
	return unicode.IsMark(s[i]) || isSkinTone || (flagHalves > 0 && flagHalves%2 == 0) ||
		unicode.Is(unicode.Join_Control, s[i]) || unicode.Is(unicode.Join_Control, s[i-1])
}
