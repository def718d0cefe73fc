package text

import (
	"strings"
	"unicode"
)

// maxDisplayName is the length in characters of the longest result.
const maxDisplayName = 60

// DisplayName makes a name that a stranger chose safe to show.
// It drops what could disguise name or disturb the text around it: control,
// format (bidi, zero-width), separator and other invisible characters, and all
// but two combining marks on a character. Runs of white space become one space.
func DisplayName(name string) string {
	var out []rune
	marks := 0
	for _, r := range name {
		afterSpace := len(out) == 0 || out[len(out)-1] == ' '
		switch {
		case unicode.IsSpace(r):
			if afterSpace {
				continue
			}
			r = ' '
		case !unicode.IsGraphic(r), r == unicode.ReplacementChar, r == '\u2800', // the blank Braille pattern
			unicode.Is(unicode.Other_Default_Ignorable_Code_Point, r):
			continue
		case unicode.IsMark(r):
			marks++
			if marks > 2 || afterSpace {
				continue
			}
		default:
			marks = 0
		}
		out = append(out, r)
		if len(out) == maxDisplayName {
			break
		}
	}
	return strings.TrimSuffix(string(out), " ")
}
