package scan

import (
	"bytes"
	"go/ast"
	"go/parser"
	"regexp"
)

// parseDeclarations parses a dependency's file without its function bodies.
func (l *loader) parseDeclarations(name string, source []byte) *ast.File {
	file, err := parser.ParseFile(l.Fset, name, outline(source), parser.SkipObjectResolution)
	if err != nil { // the file is not laid out as gofmt does it
		file, _ = parser.ParseFile(l.Fset, name, source, parser.SkipObjectResolution)
	}
	for n := range ast.Preorder(file) {
		switch n := n.(type) {
		case *ast.FuncDecl:
			n.Body = nil
		case *ast.FuncLit:
			n.Body.List = nil
		}
	}
	return file
}

// table matches the first line of a variable whose type does not depend on its elements.
var table = regexp.MustCompile(`^var \w+ = &?(\[\d*\]|map\[|\w+(\.\w+)?\{)`)

// outline cuts the insides out of a file's functions and tables, which are most
// of its text, so that they need not be parsed.
func outline(source []byte) []byte {
	var out []byte
	for len(source) > 0 {
		line, rest, _ := bytes.Cut(source, []byte("\n"))
		out, source = append(append(out, line...), '\n'), rest
		if !bytes.HasSuffix(line, []byte("{")) || bytes.HasSuffix(line, []byte("struct {")) ||
			bytes.HasSuffix(line, []byte("interface {")) ||
			!bytes.HasPrefix(line, []byte("func ")) && !table.Match(line) {
			continue
		}
		end := bytes.Index(rest, []byte("\n}"))
		if end >= 0 && rest[0] != '}' && bytes.Count(rest[:end], []byte("`"))%2 == 0 {
			source = rest[end+1:]
		}
	}
	return out
}
