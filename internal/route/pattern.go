// Package route parses the path templates of Go's routers and of OpenAPI,
// says which route a request reaches, and fills templates in so that no value
// can change that.
package route

import (
	"regexp"
	"strings"
)

// Pattern is a parsed path template.
type Pattern struct {
	text      string
	segments  []segment // a trailing slash gives a last segment with no parts
	wildcards []Wildcard
	anchored  bool // ends in {$}
}

// Wildcard is a place in a template that a value fills.
type Wildcard struct {
	Name   string // "*" for a bare star
	Multi  bool   // takes the rest of the path, slashes included
	Regexp string // as written, or empty

	whole *regexp.Regexp // Regexp, held to the whole value
}

// A segment is what lies between two slashes.
type segment struct{ parts []part }

// A part is literal text, unescaped, or else a wildcard.
type part struct {
	text     string
	wildcard *Wildcard
}

// String returns the template as it was written.
func (p Pattern) String() string { return p.text }

// Wildcards returns the wildcards from left to right.
func (p Pattern) Wildcards() []Wildcard { return p.wildcards }

// Shape is equal for patterns that match the same requests, whatever their
// syntax and the names of their wildcards.
func (p Pattern) Shape() string { return p.shape(true) }

// Outline is Shape without regular expressions, which a description of a route
// often leaves out.
func (p Pattern) Outline() string { return p.shape(false) }

func (p Pattern) shape(regexps bool) string {
	var b strings.Builder
	for _, s := range p.segments {
		b.WriteByte('/')
		b.WriteString(s.shape(regexps))
	}
	return b.String()
}

// notation escapes the text that a shape would otherwise confuse with a wildcard.
var notation = strings.NewReplacer("%", "%25", "{", "%7B", "}", "%7D", "*", "%2A", ":", "%3A")

func (s segment) shape(regexps bool) string {
	var b strings.Builder
	for _, p := range s.parts {
		switch w := p.wildcard; {
		case w == nil:
			b.WriteString(notation.Replace(p.text))
		case w.Multi:
			b.WriteString("{...}")
		case w.Regexp != "" && regexps:
			b.WriteString("{:" + unanchored(w.Regexp) + "}")
		default:
			b.WriteString("{}")
		}
	}
	return b.String()
}

// unanchored drops the anchors that routers add by themselves.
func unanchored(expr string) string {
	expr = strings.TrimPrefix(expr, "^")
	if !strings.HasSuffix(expr, `\$`) {
		expr = strings.TrimSuffix(expr, "$")
	}
	return expr
}
