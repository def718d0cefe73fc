package route

import (
	"encoding/hex"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"unicode"
)

// Value is the text for one wildcard, not percent-encoded.
type Value struct {
	Text string
	// Matrix says that Text is in matrix style, so that its semicolons are meant.
	Matrix bool
	// Slashes is what the API's description says of a slash in Text.
	Slashes Slashes

	unasked bool // the description does not ask for slashes, whatever the guard has made of Slashes
	isRoot  bool // Text is a lone slash, in a place that can take one
}

// Slashes says how a slash in a value is sent.
type Slashes uint8

// The ways to send a slash. A wildcard that takes the rest of the path gets real segments with each of them.
const (
	SlashesUnsaid   Slashes = iota // as %2F to a ServeMux that has the route, and otherwise refused
	SlashesRefused                 // not at all
	SlashesEncoded                 // as %2F
	SlashesSegments                // as it is
)

// Allowed reports whether the API's description asks for slashes.
func (s Slashes) Allowed() bool { return s == SlashesEncoded || s == SlashesSegments }

const (
	// maxDecodings is how many layers of percent-encoding a value may seem to have.
	maxDecodings = 3
	// maxUnusualPath bounds a path that has several readings. Servers refuse one of about this size.
	maxUnusualPath = 8 << 10
)

const (
	oneSegment = `must not contain "/": it fills one segment of the path`
	hiddenPath = "holds a percent-escape that a server could decode into another path; send the plain value"
)

// refusal says why v cannot fill w on some router, or returns "". By now v.Slashes is how it will be sent.
func (v Value) refusal(w *Wildcard) string {
	if reason := v.leavesSegment(); reason != "" {
		return reason
	}
	plain := v
	var ok bool
	if plain.Text, ok = decoded(v.Text); !ok || plain.Text != v.Text && plain.leavesSegment() != "" {
		return hiddenPath
	}
	if w.whole != nil && !w.whole.MatchString(v.Text) {
		return fmt.Sprintf("must match the pattern %s", w.Regexp)
	}
	return ""
}

func (v Value) leavesSegment() string {
	text := v.Text
	switch {
	case text == "":
		return "must not be empty"
	case strings.ContainsFunc(text, unicode.IsControl):
		return "must not contain a line break or other control character"
	case strings.Contains(text, `\`):
		return "must not contain a backslash, which some servers read as a slash"
	case !v.Slashes.Allowed() && strings.Contains(text, "/"):
		return oneSegment
	case v.Slashes == SlashesSegments && text[0] == '/':
		return `must not start with "/"`
	case strings.Trim(text, "/") == "" && !v.isRoot:
		return "must hold more than slashes"
	}
	for piece := range strings.SplitSeq(strings.TrimSuffix(text, "/"), "/") {
		if piece == "" && v.Slashes == SlashesEncoded { // as in a URL
			continue
		}
		if !v.Matrix {
			piece = bare(piece)
		}
		if piece != "" && !isDots(piece) {
			continue
		}
		if strings.Contains(text, "/") {
			return `must have no segment that is blank, "." or ".."`
		}
		return `must not be blank, "." or ".."`
	}
	return ""
}

// holdsSlash reports whether some reading of v has a slash.
func (v Value) holdsSlash() bool {
	plain, _ := decoded(v.Text)
	return strings.Contains(plain, "/")
}

// hidesSlash reports whether v is sent with %2F.
func (v Value) hidesSlash() bool { return v.Slashes == SlashesEncoded && strings.Contains(v.Text, "/") }

// isPlain reports whether every server reads v alike.
func (v Value) isPlain(w *Wildcard) bool {
	fillsRest := w.Multi && v.Slashes == SlashesSegments
	if strings.ContainsAny(v.Text, "%;") || strings.Contains(v.Text, "/") && !fillsRest {
		return false
	}
	for piece := range strings.SplitSeq(v.Text, "/") {
		if strings.TrimSpace(piece) != piece {
			return false
		}
	}
	return true
}

// escaped returns v as it goes on the wire.
func (v Value) escaped() string {
	text := escapePath(v.Text)
	if v.hidesSlash() {
		text = reservedInSegment.Replace(text)
	}
	if !v.Matrix {
		text = strings.ReplaceAll(text, ";", "%3B")
	}
	return text
}

var reservedInSegment = strings.NewReplacer("/", "%2F", ":", "%3A", "@", "%40", "+", "%2B", "&", "%26", "$", "%24")

func escapePath(text string) string { return (&url.URL{Path: text}).EscapedPath() }

// bare is what is left of a segment on a server that drops ";parameters", as
// Java's do, and trims spaces.
func bare(piece string) string {
	piece, _, _ = strings.Cut(piece, ";")
	return strings.TrimSpace(piece)
}

var escape = regexp.MustCompile(`%[0-9A-Fa-f]{2}`)

// decoded undoes every layer of percent-encoding, as a chain of proxies and
// handlers that each decode would. It fails past maxDecodings.
func decoded(s string) (string, bool) {
	for i := 0; strings.Contains(s, "%") && escape.MatchString(s); i++ {
		if i == maxDecodings {
			return s, false
		}
		s = decodedOnce(s, "/")
	}
	return s, true
}

// decodedOnce undoes one layer of percent-encoding, passing over a lone %. It writes slash for %2F.
func decodedOnce(s, slash string) string {
	return escape.ReplaceAllStringFunc(s, func(e string) string {
		b, _ := hex.DecodeString(e[1:]) // the expression admits only hex
		if b[0] == '/' {
			return slash
		}
		return string(b)
	})
}
