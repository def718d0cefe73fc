package request

import (
	"fmt"
	"slices"
	"strings"

	"github.com/portico/portico/internal/jsontree"
	"github.com/portico/portico/internal/tool"
)

// styles lists what each place allows. Swagger 2.0 lets a list be delimited anywhere.
var styles = map[tool.Location][]tool.Style{
	tool.InPath:   {tool.Simple, tool.Label, tool.Matrix, tool.SpaceDelimited, tool.PipeDelimited, tool.TabDelimited},
	tool.InQuery:  {tool.Form, tool.SpaceDelimited, tool.PipeDelimited, tool.TabDelimited, tool.DeepObject},
	tool.InCookie: {tool.Form, tool.CookieStyle},
	tool.InHeader: {tool.Simple, tool.SpaceDelimited, tool.PipeDelimited, tool.TabDelimited},
}

// delimiter returns the separator between the items of a list that is not exploded.
func delimiter(s tool.Style) string {
	switch s {
	case tool.SpaceDelimited:
		return " "
	case tool.PipeDelimited:
		return "|"
	case tool.TabDelimited:
		return "\t"
	default:
		return ","
	}
}

// text returns a scalar as written, and anything else as JSON, since no style
// but deepObject has a way to nest.
func text(n jsontree.Node) string {
	if n.IsScalar() {
		return n.Text
	}
	return string(n.AppendCompact(nil))
}

// isBlank reports whether a style would write nothing for n.
func isBlank(n jsontree.Node) bool { return !n.IsScalar() && len(n.Items) == 0 }

// omit decides about a blank value, which can only be left out. That is harmless
// on a read, but could widen a write.
func (c *call) omit(p *tool.Param, path string, n jsontree.Node) {
	if p.Fixed != nil {
		return
	}
	switch blank := text(n); {
	case p.In == tool.InPath || p.Required && path == p.Arg:
		c.refuse(p, path, fmt.Sprintf("needs a value, but is %s", blank))
	case p.In == tool.InBody:
		c.refuse(p, path, fmt.Sprintf("is %s, which a form cannot carry; give a value or leave it out", blank))
	case c.write:
		c.refuse(p, path, fmt.Sprintf("is %s, which cannot be sent, and dropping it could widen this write; "+
			"give a value, or leave it out if none is meant", blank))
	}
}

// flatten returns an array's items, or an object's names and values in turn. One
// that holds a reserved character is refused, since the API would split it.
func (c *call) flatten(p *tool.Param, path string, n jsontree.Node, reserved string) []string {
	var words []string
	for i, item := range n.Items {
		if item.Kind == jsontree.Null {
			c.omit(p, n.Child(path, i), item)
			continue
		}
		first := len(words)
		if n.Kind == jsontree.Object {
			words = append(words, item.Name)
		}
		words = append(words, text(item))
		for _, word := range words[first:] {
			if at := strings.IndexAny(word, reserved); at >= 0 {
				c.refuse(p, n.Child(path, i), fmt.Sprintf("must not contain %q, which the API reads as a separator; "+
					"give each value as an item of its own", word[at:at+1]))
				break
			}
		}
	}
	return words
}

// joinNested returns the list n with each list inside it written as one string, in the style of its level.
func (c *call) joinNested(p *tool.Param, path string, levels []tool.Style, n jsontree.Node) jsontree.Node {
	if len(levels) == 0 || n.Kind != jsontree.Array {
		return n
	}
	between, items := delimiter(levels[0]), slices.Clone(n.Items)
	for i, item := range items {
		if item.Kind == jsontree.Array {
			at := n.Child(path, i)
			words := c.flatten(p, at, c.joinNested(p, at, levels[1:], item), between)
			items[i] = jsontree.Node{Kind: jsontree.String, Text: strings.Join(words, between)}
		}
	}
	n.Items = items
	return n
}

// expand writes n in the style of a path or header parameter (RFC 6570, 3.2).
func (c *call) expand(p *tool.Param, n jsontree.Node) string {
	if tool.IsJSONType(p.MediaType) {
		return string(n.AppendCompact(nil))
	}
	n = c.joinNested(p, p.Arg, p.Nested, n)
	var prefix, reserved string
	separator := delimiter(p.Style)
	switch p.Style {
	case tool.Label:
		prefix = "."
		if p.Explode {
			separator = "."
		}
	case tool.Matrix:
		prefix, reserved = ";"+p.Name+"=", ";"
		if p.Explode && n.Kind == jsontree.Object {
			prefix = ";"
		}
		if p.Explode {
			separator = prefix
		}
	}
	if n.IsScalar() {
		if reserved != "" && strings.Contains(n.Text, reserved) {
			c.refuse(p, p.Arg, `must not contain ";", which the API reads as a separator`)
		}
		return prefix + n.Text
	}

	reserved += separator[:1]
	if !p.Explode || n.Kind == jsontree.Array {
		return prefix + strings.Join(c.flatten(p, p.Arg, n, reserved), separator)
	}
	var pairs []string
	for words := c.flatten(p, p.Arg, n, reserved+"="); len(words) > 0; words = words[2:] {
		pairs = append(pairs, words[0]+"="+words[1])
	}
	return prefix + strings.Join(pairs, separator)
}
