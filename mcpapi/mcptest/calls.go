package mcptest

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/portico/portico/internal/tool"
)

// A source is one of the host's packages, parsed. A function's requests are
// written only in its code, so that is where their patterns are read.
type source struct {
	positions *token.FileSet
	files     []*ast.File
	functions map[string][]ast.Node // declared functions and methods, by name
}

func parseSource(dir string) (*source, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	s := &source{positions: token.NewFileSet(), functions: map[string][]ast.Node{}}
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".go" {
			continue
		}
		file, err := parser.ParseFile(s.positions, filepath.Join(dir, entry.Name()), nil, parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		s.files = append(s.files, file)
		for _, decl := range file.Decls {
			if f, ok := decl.(*ast.FuncDecl); ok {
				s.functions[f.Name.Name] = append(s.functions[f.Name.Name], f)
			}
		}
	}
	return s, nil
}

// patterns returns the literal patterns that t's function gives to
// toolcatalog.Call, itself or through the functions of its package that it names.
func (s *source) patterns(t *tool.Tool) []string {
	var found []string
	var queue []ast.Node
	for _, file := range s.files {
		for n := range ast.Preorder(file) {
			if call := callOf(n, "AddFunc"); call != nil && s.spans(call, t.Added) {
				queue = append(queue, call.Args[1])
			}
		}
	}
	followed := map[string]bool{}
	for i := 0; i < len(queue); i++ {
		for n := range ast.Preorder(queue[i]) {
			if name, ok := n.(*ast.Ident); ok && !followed[name.Name] {
				followed[name.Name] = true
				queue = append(queue, s.functions[name.Name]...)
			}
			if call := callOf(n, "Call"); call != nil && literal(call.Args[1]) != "" {
				found = append(found, literal(call.Args[1]))
			}
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

func (s *source) spans(n ast.Node, at tool.Position) bool {
	from, to := s.positions.Position(n.Pos()), s.positions.Position(n.End())
	return from.Filename == filepath.Clean(at.File) && from.Line <= at.Line && at.Line <= to.Line
}

// callOf returns n if it calls the named function of package toolcatalog, or else nil.
func callOf(n ast.Node, name string) *ast.CallExpr {
	call, ok := n.(*ast.CallExpr)
	if !ok || len(call.Args) < 2 || types.ExprString(call.Fun) != "toolcatalog."+name {
		return nil
	}
	return call
}

// literal returns the value of a string literal, or "".
func literal(e ast.Expr) string {
	text, _ := strconv.Unquote(types.ExprString(e))
	return text
}
