package text

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"
)

// RevealJSON escapes each character of compact JSON that a reader would not see,
// or would take for a plain space. The result is the same value.
func RevealJSON(compact string) string {
	var b strings.Builder
	for _, r := range compact {
		if unicode.IsPrint(r) && r != '\u2800' && // the blank of Braille
			!unicode.In(r, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector) {
			b.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&b, `\u%04x`, unit)
		}
	}
	return b.String()
}
