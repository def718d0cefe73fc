package scan

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// noteLostRouter records that code which cannot be read may add routes.
func (m *machine) noteLostRouter(c *call, name string) {
	if c.declared == nil {
		if slices.ContainsFunc(c.args, func(v *value) bool { return v.kind == isRouter }) && !m.guessing &&
			!isHandlerType(c.firstResult()) {
			m.unsure = append(m.unsure, m.newDoubt(RoutePart, c.pos, "a router is passed to "+name))
		}
		return
	}
	params, pkg := c.declared.Signature().Params(), packageOf(c.declared)
	if isStandard(pkg) || isDescribed(pkg) || isLogging(c.declared) || strings.HasPrefix(pkg, porticoModule) {
		return
	}
	for i := range min(params.Len(), len(c.args)) {
		if t := params.At(i).Type(); c.args[i].kind == isRouter && canAddRoutes(t) {
			m.unsure = append(m.unsure, m.newDoubt(RoutePart, c.pos, "a router is passed to "+name))
		}
	}
}

// canAddRoutes reports whether t has a method that a router adds routes with.
func canAddRoutes(t types.Type) bool {
	return slices.ContainsFunc([]string{"Handle", "HandleFunc", "Get", "GET", "Add"},
		func(name string) bool { return methodOf(t, name) != nil })
}

// expectRoutes returns a check for after a call. A dependency that takes a router
// and adds no route may keep it, to add them out of sight.
func (m *machine) expectRoutes(c *call, d *declaration) func() {
	before := m.added
	return func() {
		if m.exchange == nil && !d.pkg.own && m.frame.within.pkg.own && m.added == before &&
			!isHandlerType(c.firstResult()) {
			m.noteLostRouter(c, c.declared.FullName())
		}
	}
}

// giveUp records that a limit has stopped a call from being followed.
func (m *machine) giveUp(pos token.Pos) {
	if m.exchange == nil {
		m.unsure = append(m.unsure, m.newDoubt(RoutePart, pos, "the set-up is too long to follow"))
		return
	}
	for _, part := range []Part{QueryPart, BodyPart, ReplyPart} {
		m.doubt(part, pos, "the handler is too long to follow")
	}
}

// noteOtherRouters records the calls that add a route to a router of another kind.
func (m *machine) noteOtherRouters() (found []Doubt) {
	seen := map[*types.Package]bool{}
	for _, d := range m.own {
		for n := range ast.Preorder(d.node) {
			e, ok := n.(*ast.CallExpr)
			if !ok || len(e.Args) < 2 {
				continue
			}
			fn, last := calleeOf(d.pkg.Info, e), d.pkg.Info.TypeOf(e.Args[len(e.Args)-1])
			if fn == nil || m.ownPackages[fn.Pkg()] || seen[fn.Pkg()] || packageOf(fn) == CatalogPackage ||
				!isOtherRouter(fn) || last == nil || !is[*types.Signature](last) && !isHandlerType(last) {
				continue
			}
			if slices.ContainsFunc(e.Args[:2], func(arg ast.Expr) bool {
				path := d.pkg.Info.Types[arg].Value
				return path != nil && strings.HasPrefix(path.ExactString(), `"/`)
			}) {
				seen[fn.Pkg()] = true
				reason := fmt.Sprintf("the router of %s is not one that can be read", fn.Pkg().Path())
				found = append(found, Doubt{RoutePart, reason, m.Position(e.Pos())})
			}
		}
	}
	return found
}

func calleeOf(info *types.Info, e *ast.CallExpr) *types.Func {
	id, _ := ast.Unparen(e.Fun).(*ast.Ident)
	if selector, ok := ast.Unparen(e.Fun).(*ast.SelectorExpr); ok {
		id = selector.Sel
	}
	fn, _ := info.Uses[id].(*types.Func)
	return fn
}
