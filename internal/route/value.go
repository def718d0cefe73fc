package route

import (
	"encoding/hex"
	"fmt"
	"regexp"
	"strings"
	"unicode"
)

// Value is the text for one wildcard, not percent-encoded.
type Value struct {
	Text string
	// Matrix says that Text is in matrix style, so that its semicolons are meant.
	Matrix bool
}

// maxDecodings is how many layers of percent-encoding a value may seem to have.
const maxDecodings = 3

// refusal says why v cannot fill w on some router, or returns "".
func (v Value) refusal(w *Wildcard) string {
	if reason := v.leavesSegment(w); reason != "" {
		return reason
	}
	if plain, ok := decoded(v.Text); !ok || plain != v.Text && (Value{plain, v.Matrix}).leavesSegment(w) != "" {
		return "holds a percent-escape that a server could decode into another path; send the plain value"
	}
	if w.whole != nil && !w.whole.MatchString(v.Text) {
		return fmt.Sprintf("must match the pattern %s", w.Regexp)
	}
	return ""
}

func (v Value) leavesSegment(w *Wildcard) string {
	text := v.Text
	switch {
	case text == "":
		return "must not be empty"
	case strings.ContainsFunc(text, unicode.IsControl):
		return "must not contain a line break or other control character"
	case strings.Contains(text, `\`):
		return "must not contain a backslash, which some servers read as a slash"
	case !w.Multi && strings.Contains(text, "/"):
		return `must not contain "/": it fills one segment of the path`
	case text[0] == '/':
		return `must not start with "/"`
	}
	for piece := range strings.SplitSeq(strings.TrimSuffix(text, "/"), "/") {
		piece = v.bare(piece)
		if piece != "" && !isDots(piece) {
			continue
		}
		if w.Multi {
			return `must have no segment that is blank, "." or ".."`
		}
		return `must not be blank, "." or ".."`
	}
	return ""
}

// bare is what is left of a segment on a server that drops ";parameters", as
// Java's do, and trims spaces.
func (v Value) bare(piece string) string {
	if !v.Matrix {
		piece, _, _ = strings.Cut(piece, ";")
	}
	return strings.TrimSpace(piece)
}

// lenient is v as the most lenient chain of proxies and routers reads it.
func (v Value) lenient() string {
	text, _ := decoded(v.Text)
	if !strings.Contains(text, "/") {
		return v.bare(text)
	}
	pieces := strings.Split(text, "/")
	for i, piece := range pieces {
		pieces[i] = v.bare(piece)
	}
	return strings.Join(pieces, "/")
}

var escape = regexp.MustCompile(`%[0-9A-Fa-f]{2}`)

// decoded undoes every layer of percent-encoding, passing over a lone %, as a
// proxy or a handler that decodes again would. It fails past maxDecodings.
func decoded(s string) (string, bool) {
	for i := 0; strings.Contains(s, "%") && escape.MatchString(s); i++ {
		if i == maxDecodings {
			return s, false
		}
		s = escape.ReplaceAllStringFunc(s, func(e string) string {
			b, _ := hex.DecodeString(e[1:]) // the expression admits only hex
			return string(b)
		})
	}
	return s, true
}

// withoutExtension is s as chi's URLFormat middleware and Rails route it.
func withoutExtension(s string) string {
	if dot := strings.LastIndexByte(s, '.'); dot > strings.LastIndexByte(s, '/')+1 {
		return s[:dot]
	}
	return s
}
