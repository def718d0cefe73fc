package argument

import (
	"regexp"
	"strings"

	"github.com/portico/portico/internal/jsontree"
	"github.com/portico/portico/internal/schema"
)

// convert mends n itself, and nothing inside it.
func (r *rule) convert(b *budget, n jsontree.Node, depth int) (jsontree.Node, bool) {
	switch n.Kind {
	case jsontree.Null, jsontree.Array:
		return n, false
	case jsontree.String:
		if r.takes(schema.String) {
			return r.matchCase(n)
		}
		if parsed, ok := r.fromText(b, n.Text, depth); ok {
			return parsed, true
		}
		// Do not wrap these in a list. Most APIs read a list of one empty string as no filter, and
		// broken JSON was not meant as an item.
		if strings.TrimSpace(n.Text) == "" || opensJSONList.MatchString(n.Text) {
			return n, false
		}
	case jsontree.Number:
		if r.takes(schema.Number) {
			return n, false
		}
		if text, whole := integerText(n.Text); whole && r.takes(schema.Integer) {
			if text == n.Text {
				return n, false
			}
			return jsontree.Node{Kind: jsontree.Number, Text: text}, true
		}
		if r.takes(schema.String) && readsAsText(n.Text) {
			return jsontree.Node{Kind: jsontree.String, Text: n.Text}, true
		}
	case jsontree.Boolean:
		if r.takes(schema.Boolean) {
			return n, false
		}
		word, _ := r.matchCase(jsontree.Node{Kind: jsontree.String, Text: n.Text})
		if r.takes(schema.String) && (r.enum == nil || r.accepts(word)) {
			return word, true
		}
	case jsontree.Object:
		if r.takes(schema.Object) || len(n.Items) == 0 { // {} may mean an empty list
			return n, false
		}
	}
	if r.takes(schema.Array) && r.branches == nil {
		b.take(nodeBytes)
		n.Name = ""
		return jsontree.Node{Kind: jsontree.Array, Items: []jsontree.Node{n}}, true
	}
	return n, false
}

var opensJSONList = regexp.MustCompile(`^\s*\[\s*["'{\[]`)

// fromText reads a string that r cannot take as the JSON value that it spells.
func (r *rule) fromText(b *budget, text string, depth int) (jsontree.Node, bool) {
	if strings.EqualFold(text, "true") || strings.EqualFold(text, "false") {
		text = strings.ToLower(text)
	}
	before := b.spare
	n, ok := b.parse(text, depth)
	if !ok || n.Kind == jsontree.Null || !r.takes(typeOf(&n)) {
		b.spare = before
		return n, false
	}
	n, _ = r.convert(b, n, depth) // "5.0"
	return n, true
}

// matchCase returns the one value of the enum that is n in another letter case.
func (r *rule) matchCase(n jsontree.Node) (jsontree.Node, bool) {
	if r.enumTexts[n.Text] {
		return n, false
	}
	match, matches := n, 0
	for _, option := range r.enum {
		if option.Kind == jsontree.String && strings.EqualFold(option.Text, n.Text) && option.Text != match.Text {
			match = option
			matches++
		}
	}
	if matches != 1 {
		return n, false
	}
	return match, true
}
