package schema

import (
	"encoding/json"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
)

// ShowsSlash reports whether the enum, default or pattern of s spells out a slash.
func (s *Schema) ShowsSlash() bool { return s.showsSlash(map[*Schema]bool{}) }

func (s *Schema) showsSlash(seen map[*Schema]bool) bool {
	if s == nil || seen[s] {
		return false
	}
	seen[s] = true
	if slices.ContainsFunc(s.Enum, isTextWithSlash) || isTextWithSlash(s.Default) {
		return true
	}
	if strings.Contains(s.Pattern, "/") {
		if re, err := syntax.Parse(s.Pattern, syntax.Perl); err == nil && spellsSlash(re) {
			return true
		}
	}
	parts := slices.Concat(s.AllOf, s.AnyOf, []*Schema{s.Items})
	return slices.ContainsFunc(parts, func(part *Schema) bool { return part.showsSlash(seen) })
}

func isTextWithSlash(value json.RawMessage) bool {
	var text string
	return json.Unmarshal(value, &text) == nil && strings.Contains(text, "/")
}

// spellsSlash reports whether re names a slash. A dot or a negated class only fails to rule one out.
func spellsSlash(re *syntax.Regexp) bool {
	if re.Op == syntax.OpLiteral {
		return slices.Contains(re.Rune, '/')
	}
	if re.Op == syntax.OpCharClass && !slices.Contains(re.Rune, unicode.MaxRune) {
		for span := range slices.Chunk(re.Rune, 2) {
			if span[0] <= '/' && '/' <= span[1] {
				return true
			}
		}
	}
	return slices.ContainsFunc(re.Sub, spellsSlash)
}
