package gen

import (
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"regexp"
	"slices"

	"github.com/portico/portico/internal/scan"
)

// routes returns the routes that the mark is about, and the handler that it is the comment of, if any.
func (m *mark) routes(api *scan.API) ([]*scan.Route, scan.Handler, error) {
	if found, documented := m.documents(api, func(r *scan.Route) []scan.Handler { return r.Handlers }); found != nil {
		return found, documented, nil
	}
	found, documented := m.documents(api, func(r *scan.Route) []scan.Handler { return r.Helpers })
	// A handler that deletes, and then calls the marked function for its reply, is not marked.
	if len(found) == 1 && !documented.Sole && m.options["route"] == "" {
		return nil, documented, fmt.Errorf("%s is no route's handler, but %s calls it; if that route is to be the "+
			"tool, add route=%q", documented.Name, found[0].Handler().Name, found[0].Pattern())
	}
	if found != nil {
		return found, documented, nil
	}
	// A comment at the end of a line is about that line, and any other about the next.
	at := lineOf(api, m.pos)
	if !m.followsCode(api) {
		at = lineOf(api, m.comment.End())
		at.number++
	}
	if slices.ContainsFunc(m.comment.List, func(c *ast.Comment) bool {
		return c.Pos() > m.pos && !anyDirective.MatchString(c.Text)
	}) {
		return nil, documented, errors.New("a comment follows the mark, so its route may be commented out; " +
			"put the mark directly above the call that adds the route")
	}
	for _, r := range api.Routes {
		if slices.ContainsFunc(anchors(r), func(pos token.Pos) bool { return lineOf(api, pos) == at }) {
			found = append(found, r)
		}
	}
	return found, documented, nil
}

var anyDirective = regexp.MustCompile(`^//[a-z0-9]+:[a-z0-9]`)

// documents returns the routes with a function that the mark is the comment of, and that function.
func (m *mark) documents(api *scan.API, of func(*scan.Route) []scan.Handler) (found []*scan.Route, h scan.Handler) {
	for _, r := range api.Routes {
		if i := slices.IndexFunc(of(r), func(h scan.Handler) bool { return h.Doc == m.comment }); i >= 0 {
			found, h = append(found, r), of(r)[i]
		}
	}
	return found, h
}

// followsCode reports whether there is code before the mark on its line.
func (m *mark) followsCode(api *scan.API) bool {
	file := api.Fset.File(m.pos)
	start := file.LineStart(lineOf(api, m.pos).number)
	for n := range ast.Preorder(m.file) {
		switch n.(type) {
		case *ast.Comment, *ast.CommentGroup:
			continue
		}
		if start <= n.Pos() && n.Pos() < m.pos || start < n.End() && n.End() <= m.pos {
			return true
		}
	}
	return false
}

// A sourceLine is a line of a file as it is on disk, whatever a //line directive says.
type sourceLine struct {
	file   string
	number int
}

func lineOf(api *scan.API, pos token.Pos) sourceLine {
	at := api.Fset.PositionFor(pos, false)
	return sourceLine{at.Filename, at.Line}
}

// anchors returns the places, beside its handler's declaration, where a route can be marked.
func anchors(r *scan.Route) []token.Pos {
	places := slices.Clone(r.Sites)
	if named := r.Handler().Named; named.IsValid() {
		places = append(places, named)
	}
	return places
}
