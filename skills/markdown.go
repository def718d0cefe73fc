package skills

import (
	"html"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// outline is what loading and linting need of a Markdown file. A real parser
// finds it, so that a # or a link in a code block is not taken for one.
type outline struct {
	title string   // the first heading
	links []string // the destinations of links and images
	code  []string // the code spans
}

func outlineOf(markdown string) outline {
	source := []byte(markdown)
	var o outline
	each(goldmark.DefaultParser().Parse(text.NewReader(source)), func(n ast.Node) {
		switch n := n.(type) {
		case *ast.Heading:
			if o.title == "" {
				o.title = plainText(n, source)
			}
		case *ast.Link:
			o.links = append(o.links, unescape(n.Destination))
		case *ast.Image:
			o.links = append(o.links, unescape(n.Destination))
		case *ast.CodeSpan:
			o.code = append(o.code, plainText(n, source))
		}
	})
	return o
}

// titleOf reads only the first lines, since the parser takes quadratic time on some text.
func titleOf(markdown string) string {
	const opening = 8 << 10
	if len(markdown) > opening {
		markdown = markdown[:strings.LastIndexByte(markdown[:opening], '\n')+1]
	}
	return outlineOf(markdown).title
}

func plainText(n ast.Node, source []byte) string {
	var b strings.Builder
	each(n, func(n ast.Node) {
		if t, ok := n.(*ast.Text); ok {
			b.Write(t.Value(source))
			if t.SoftLineBreak() {
				b.WriteByte(' ')
			}
		}
	})
	return strings.TrimSpace(unescape([]byte(b.String())))
}

func unescape(raw []byte) string { return html.UnescapeString(string(util.UnescapePunctuations(raw))) }

func each(root ast.Node, visit func(ast.Node)) {
	_ = ast.Walk(root, func(n ast.Node, entering bool) (ast.WalkStatus, error) { // the visitor returns no error
		if entering {
			visit(n)
		}
		return ast.WalkContinue, nil
	})
}
