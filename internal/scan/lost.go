package scan

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
)

// mayHaveMore records a reason why there may be more routes than were found.
func (m *machine) mayHaveMore(pos token.Pos, reason string) {
	m.unsure = append(m.unsure, m.newDoubt(RoutePart, pos, reason))
}

// isForeign reports whether a package is a dependency that no table describes.
func (m *machine) isForeign(pkg *types.Package) bool {
	return pkg != nil && !m.ownPackages[pkg] && !isStandard(pkg.Path()) && !isDescribed(pkg.Path()) &&
		!strings.HasPrefix(pkg.Path(), porticoModule)
}

// noteLostRouter records that code which cannot be read may add routes.
func (m *machine) noteLostRouter(c *call, name string) {
	if c.declared == nil {
		if slices.ContainsFunc(c.args, func(v *value) bool { return opensRouter(v, nil, 2) }) && !m.guessing &&
			!isHandlerType(c.firstResult()) {
			m.mayHaveMore(c.pos, "a router is passed to "+name)
		}
		return
	}
	if name == "reflect.ValueOf" && c.arg(0).find(isRouter) != nil {
		m.mayHaveMore(c.pos, "a router is passed to "+name)
	}
	if isLogging(c.declared) || !m.isForeign(c.declared.Pkg()) && !m.ownPackages[c.declared.Pkg()] {
		return
	}
	sig := c.declared.Signature()
	for i, arg := range c.args {
		t := sig.Params().At(min(i, sig.Params().Len()-1)).Type()
		if sig.Variadic() && i >= sig.Params().Len()-1 {
			t = elementOf(t)
		}
		if opensRouter(arg, t, 2) {
			m.mayHaveMore(c.pos, "a router is passed to "+name)
		}
	}
}

// opensRouter reports whether code that gets v as a t can add routes with it. t is nil if it is not known.
func opensRouter(v *value, t types.Type, depth int) bool {
	return slices.ContainsFunc(v.options(), func(v *value) bool {
		switch {
		case v.kind == isRouter:
			return t == nil || canAddRoutes(t) || isAny(t)
		case v.kind == isFunction:
			return addsRoutes(v)
		case depth == 0:
			return false
		case v.kind == isList:
			return slices.ContainsFunc(v.items, func(item *value) bool {
				return opensRouter(item, elementOf(v.typ), depth-1)
			})
		}
		s, ok := deref(v.typ).Underlying().(*types.Struct)
		if !ok || v.kind != isObject || t != nil && types.IsInterface(t) {
			return false
		}
		return slices.ContainsFunc(slices.Collect(s.Fields()), func(f *types.Var) bool {
			c := v.object.cells[f.Name()]
			return c != nil && f.Exported() && opensRouter(c.value, f.Type(), depth-1)
		})
	})
}

// addsRoutes reports whether v is a router's method, such as mux.Handle.
func addsRoutes(v *value) bool {
	return v.kind == isFunction && v.function.receiver != nil && v.function.receiver.kind == isRouter &&
		v.function.receiver.group.router.family.action(v.function.declared.Name()) != noAction
}

// noteForeignRouter records that v, which a dependency has made out of sight, is a router that may have routes.
func (m *machine) noteForeignRouter(v *value, from types.Object, pos token.Pos) {
	if m.exchange == nil && v.kind == isUnknown && familyOf(v.typ) != nil && m.isForeign(from.Pkg()) {
		m.mayHaveMore(pos, "a router comes from "+from.Pkg().Path())
	}
}

// addsToDefaultMux reports whether a file's code, and not only a comment in it, calls one of defaultMuxCalls.
func addsToDefaultMux(name string) bool {
	source, _ := os.ReadFile(name) // go list has just read it
	mentions := func(call string) bool { return bytes.Contains(source, []byte(call+"(")) }
	if !slices.ContainsFunc(defaultMuxCalls, mentions) {
		return false
	}
	file, _ := parser.ParseFile(token.NewFileSet(), name, source, parser.SkipObjectResolution)
	for n := range ast.Preorder(file) {
		if e, ok := n.(*ast.SelectorExpr); ok && slices.Contains(defaultMuxCalls, types.ExprString(e)) {
			return true
		}
	}
	return false
}

var defaultMuxCalls = []string{
	"http.Handle", "http.HandleFunc", "http.DefaultServeMux.Handle", "http.DefaultServeMux.HandleFunc",
}

// noteDefaultMux records the first dependency that adds to http.DefaultServeMux, as
// net/http/pprof does when it is imported, if the host uses that router.
func (m *machine) noteDefaultMux() {
	if m.mux == nil {
		return
	}
	var roots []*packages.Package
	for _, pkg := range m.Packages {
		roots = append(roots, pkg.meta)
	}
	for meta := range packages.Postorder(roots) {
		if meta.Imports["net/http"] == nil || slices.Contains(roots, meta) {
			continue
		}
		if slices.ContainsFunc(meta.GoFiles, addsToDefaultMux) {
			m.unsure = append(m.unsure,
				Doubt{RoutePart, meta.PkgPath + " may add to http.DefaultServeMux", m.importOf(meta)})
			return
		}
	}
}

// importOf returns the position of an import of the host's that leads to a package.
func (p *Program) importOf(target *packages.Package) string {
	for _, pkg := range p.Packages {
		for _, file := range pkg.Files {
			for _, spec := range file.Imports {
				meta := pkg.meta.Imports[strings.Trim(spec.Path.Value, "\"`")]
				reached := packages.Postorder([]*packages.Package{meta})
				if meta != nil && slices.Contains(slices.Collect(reached), target) {
					return p.Position(spec.Pos())
				}
			}
		}
	}
	return GeneratedFile
}

// lengthen gives an unknown item to each list and map that a decoder or a parser of flags may fill through v.
func (m *machine) lengthen(v *value, depth int) {
	var cells []*cell
	switch {
	case depth == 0:
		return
	case v.kind == isPointer:
		cells = []*cell{v.target}
	case v.kind == isObject && is[*types.Map](v.typ) && isData(elementOf(v.typ)):
		m.put(v.object, unknown(invalidType), unknown(elementOf(v.typ)))
	case v.kind == isObject:
		for name, c := range v.object.cells {
			if token.IsExported(name) {
				cells = append(cells, c)
			}
		}
	}
	for _, c := range cells {
		if held := c.value; held.kind == isList && isData(elementOf(held.typ)) {
			m.set(c, joinLists(&value{typ: held.typ, items: []*value{unknown(elementOf(held.typ))}}, held))
		}
		m.lengthen(c.value, depth-1)
	}
}

// isData reports whether a t can be decoded, as one that holds a function or an interface cannot.
func isData(t types.Type) bool {
	return !contains(t, 2, func(t types.Type) bool { return is[*types.Signature](t) || types.IsInterface(t) })
}

// isLinkerSetting reports whether a test reads a variable that go build -ldflags=-X can set.
func (m *machine) isLinkerSetting(test ast.Expr) bool {
	b, ok := ast.Unparen(test).(*ast.BinaryExpr)
	if !ok {
		return false
	}
	return slices.ContainsFunc([]ast.Expr{b.X, b.Y}, func(e ast.Expr) bool {
		v, ok := usedBy(m.info(), e).(*types.Var)
		return ok && isGlobal(v) && v.Type() == stringType || m.isLinkerSetting(e)
	})
}

// canAddRoutes reports whether t has a method that a router adds routes with.
func canAddRoutes(t types.Type) bool {
	return slices.ContainsFunc([]string{"Handle", "HandleFunc", "Get", "GET", "Add"},
		func(name string) bool { return methodOf(t, name) != nil })
}

// expectRoutes returns a check to run after a call. If a dependency takes a
// router and adds no route, it may have kept the router to add routes where the
// scan cannot see.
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
		m.mayHaveMore(pos, "the set-up is too long to follow")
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
	fn, _ := usedBy(info, e.Fun).(*types.Func)
	return fn
}

// usedBy returns what a name or a selector stands for, or nil.
func usedBy(info *types.Info, e ast.Expr) types.Object {
	id, _ := ast.Unparen(e).(*ast.Ident)
	if selector, ok := ast.Unparen(e).(*ast.SelectorExpr); ok {
		id = selector.Sel
	}
	return info.Uses[id]
}
