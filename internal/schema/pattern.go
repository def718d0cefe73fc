package schema

import (
	"regexp"
	"strings"
)

// What \s and \S match in ECMA-262, whose syntax JSON Schema uses. Go's know only ASCII, less the vertical tab.
const (
	spaces = `\t-\r \x{a0}\x{1680}\x{2000}-\x{200a}\x{2028}\x{2029}\x{202f}\x{205f}\x{3000}\x{feff}`

	notSpaces = `\x00-\x08\x0e-\x1f!-\x{9f}\x{a1}-\x{167f}\x{1681}-\x{1fff}\x{200b}-\x{2027}\x{202a}-\x{202e}` +
		`\x{2030}-\x{205e}\x{2060}-\x{2fff}\x{3001}-\x{fefe}\x{ff00}-\x{10ffff}`
)

var (
	// patternPiece matches an escape or a whole character class.
	patternPiece = regexp.MustCompile(`(?s)\\.|\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]\\])*\]`)
	outsideClass = strings.NewReplacer(`\\`, `\\`, `\s`, "["+spaces+"]", `\S`, "["+notSpaces+"]")
	// In a class, a dash after \s is a dash and starts no range.
	insideClass = strings.NewReplacer(`\\`, `\\`, `\s-`, spaces+`\-`, `\S-`, notSpaces+`\-`,
		`\s`, spaces, `\S`, notSpaces)
)

// CompilePattern compiles the pattern of a schema.
func CompilePattern(pattern string) (*regexp.Regexp, error) {
	return regexp.Compile(patternPiece.ReplaceAllStringFunc(pattern, func(piece string) string {
		if piece[0] == '[' {
			return insideClass.Replace(piece)
		}
		return outsideClass.Replace(piece)
	}))
}
