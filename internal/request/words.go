package request

import (
	"encoding/json"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/portico/portico/internal/jsontree"
	"github.com/portico/portico/internal/schema"
)

// A word is a path value that a route could spell out, such as "all". Numbers,
// dates, long hexadecimal identifiers such as UUIDs, and the members of an enum
// are not words, so they are safe even among routes that are not known.
const (
	numberChars  = "0123456789.-"
	hexChars     = "0123456789abcdefABCDEF-"
	minHexLength = 24 // a shorter one could be "feed" or "added"
	maxNesting   = 8  // a schema that is nested deeper may be a cycle
)

// isWord reports whether a value is or holds a word. A schema's format is not
// always enforced, and a function's values are not validated at all.
func isWord(n jsontree.Node, members []string) bool {
	if n.Kind != jsontree.String {
		return slices.ContainsFunc(n.Items, func(item jsontree.Node) bool { return isWord(item, members) })
	}
	number := strings.Trim(n.Text, numberChars) == "" && strings.Trim(n.Text, ".-") != ""
	hex := strings.Trim(n.Text, hexChars) == "" && len(n.Text) >= minHexLength
	return !number && !hex && !slices.Contains(members, n.Text)
}

// admitsWords reports whether s allows a word. It adds the enum members that it meets to members.
func admitsWords(s *schema.Schema, members *[]string, depth int) bool {
	if s == nil || depth > maxNesting {
		return true
	}
	for _, raw := range s.Enum {
		var member string
		if json.Unmarshal(raw, &member) == nil {
			*members = append(*members, member)
		}
	}
	admits := func(part *schema.Schema) bool { return admitsWords(part, members, depth+1) }
	switch {
	case s.Enum != nil:
		return false
	case slices.ContainsFunc(s.AllOf, func(part *schema.Schema) bool { return !admits(part) }):
		return false
	case s.AnyOf != nil && !slices.ContainsFunc(s.AnyOf, admits):
		return false
	case s.Types == 0 || s.Types&schema.Object != 0 || s.Types&schema.Array != 0 && admits(s.Items):
		return true
	case s.Types&schema.String == 0 || slices.Contains([]string{"uuid", "date", "int32", "int64", "uint64"}, s.Format):
		return false
	}
	return !strings.HasPrefix(s.Pattern, "^") || !strings.HasSuffix(s.Pattern, "$") || matchesWords(s.Pattern)
}

// matchesWords reports whether a word could match the whole of a regular expression.
func matchesWords(expr string) bool {
	re, err := syntax.Parse(expr, syntax.Perl)
	if err != nil || expr == "" {
		return true
	}
	_, number := spelledWith(re, numberChars)
	shortest, hex := spelledWith(re, hexChars)
	return !number && (!hex || shortest < minHexLength)
}

// spelledWith reports whether all that re matches is made of chars, and the length of the shortest match.
func spelledWith(re *syntax.Regexp, chars string) (shortest int, ok bool) {
	var lengths []int
	for _, sub := range re.Sub {
		n, ok := spelledWith(sub, chars)
		if !ok {
			return 0, false
		}
		lengths, shortest = append(lengths, n), shortest+n
	}
	switch re.Op {
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return 0, false
	case syntax.OpLiteral:
		return len(re.Rune), strings.Trim(string(re.Rune), chars) == ""
	case syntax.OpCharClass:
		for span := range slices.Chunk(re.Rune, 2) {
			for r := span[0]; r <= span[1]; r++ {
				if !strings.ContainsRune(chars, r) {
					return 0, false
				}
			}
		}
		return 1, true
	case syntax.OpStar, syntax.OpQuest, syntax.OpRepeat:
		return shortest * re.Min, true
	case syntax.OpAlternate:
		return slices.Min(lengths), true
	default:
		return shortest, true
	}
}
