// Package scan finds a host's routes in its source, with their arguments, bodies
// and replies. It runs none of the host's code.
//
// [Load] type-checks the source. [Program.Scan] then interprets it on values that
// are only partly known: first the code that wires the routers, and then each
// route's handler with a request that records what is read and written. What is
// known of the routers and of the standard library is in tables. Everything else
// is followed through the host's own calls.
package scan

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// An API is what a scan has found.
type API struct {
	*Program
	*index
	// Routes are in the order in which the host adds them.
	Routes []*Route
	// Unsure are the reasons why there may be more routes.
	Unsure []Doubt

	annotations []*annotation
}

// A Route is a method and a path, with what its handler reads and writes.
type Route struct {
	// Method is "" if any is served.
	Method string
	// Path is written as the router has it. A part that is set at run time is
	// written {?}, or is left out if it is at the start.
	Path string
	// Subtree says that it takes every path that starts with Path, and ReadsPath
	// that the handler looks at the rest.
	Subtree, ReadsPath bool
	// Bare says that it is served with and without a final slash.
	Bare bool
	// Tree numbers the outermost router that leads to it.
	Tree int

	// Handlers are the functions that the request passes through, innermost first.
	Handlers []Handler
	// Helpers are the other functions of the host that may write its reply.
	Helpers []Handler
	// Sites are the call that adds the route and the calls that lead to it.
	Sites []token.Pos
	// Package is the package that adds the route.
	Package *Package

	Arguments   []*Argument
	Body, Reply Payload
	// Replies are all the successful replies, if there is more than one.
	Replies []Payload
	// MayBeEmpty says that a success may also come without Reply.
	MayBeEmpty bool
	Unsure     []Doubt
}

// A Handler is one of the host's functions that serves a route.
type Handler struct {
	// Name is that of the function, or of the declaration that holds the closure.
	Name    string
	Package *Package
	Doc     *ast.CommentGroup
	// Pos is where a comment about the handler would end: at its declaration,
	// or at a closure that is written where the routes are added.
	Pos token.Pos
	// Named is where the code that adds the route names it.
	Named token.Pos
	// Inline says that it is such a closure.
	Inline bool
	// Sole says of a helper that calling it is all that the route's handler does.
	Sole bool
}

// Handler returns the innermost of the host's handlers, which is zero if there is none.
func (r *Route) Handler() Handler {
	if len(r.Handlers) == 0 {
		return Handler{}
	}
	return r.Handlers[0]
}

// Pattern returns the method and the path.
func (r *Route) Pattern() string {
	if r.Method == "" {
		return r.Path
	}
	return r.Method + " " + r.Path
}

// In returns the route's own arguments in one place.
func (r *Route) In(place Place) []*Argument {
	return slices.DeleteFunc(slices.Clone(r.Arguments), func(a *Argument) bool { return a.In != place || a.Incidental })
}

// Doubts returns the doubts that bear on any of the parts.
func (r *Route) Doubts(parts ...Part) []Doubt {
	return slices.DeleteFunc(slices.Clone(r.Unsure), func(d Doubt) bool { return !slices.Contains(parts, d.Part) })
}

// A Part is a part of a route.
type Part string

// The parts of a route. A doubt about the handler is one about all that it does.
const (
	RoutePart   Part = "route"
	BasePart    Part = "base"
	HandlerPart Part = "handler"
	QueryPart   Part = "query"
	BodyPart    Part = "body"
	ReplyPart   Part = "reply"
)

// A Doubt is something that the source does not tell.
type Doubt struct {
	Part     Part
	Reason   string
	Position string
}

func (d Doubt) String() string { return fmt.Sprintf("%s: %s: %s", d.Position, d.Part, d.Reason) }

// Only returns the program that consists of pkg and what it imports.
func (p *Program) Only(pkg *Package) *Program {
	part := *p
	part.Packages = slices.DeleteFunc(slices.Clone(p.Packages), func(other *Package) bool {
		return other != pkg && !pkg.Imports(other.Types.Path())
	})
	return &part
}

// Scan finds the program's routes. base, if it is not nil, is the value of a
// prefix that the host sets at run time before all its paths.
func (p *Program) Scan(base *string) (*API, error) {
	m := &machine{Program: p, index: newIndex(p), globals: map[*types.Var]*cell{}}
	m.stored, m.ran = map[*types.Var]*value{}, map[ast.Node]bool{}
	m.wire()
	api := &API{Program: p, index: m.index, Routes: m.routes(base), annotations: m.annotations}
	m.noteDefaultMux()
	others := m.noteOtherRouters()
	api.Unsure = unique(append(others, m.unsure...))
	if len(api.Routes) > 0 {
		return api, nil
	}
	const known = "the scanner reads ServeMux, chi, gin, echo and gorilla/mux"
	if len(others) > 0 {
		return nil, fmt.Errorf("%s: %s; %s, so annotate these routes with Toolset.Describe",
			others[0].Position, others[0].Reason, known)
	}
	return nil, fmt.Errorf("no route is added in these packages; %s, so name the package that sets one up", known)
}

func unique[T comparable](list []T) []T {
	var kept []T
	for _, item := range list {
		if !slices.Contains(kept, item) {
			kept = append(kept, item)
		}
	}
	return kept
}
