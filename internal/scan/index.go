package scan

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// A declaration is a function, a method or a package-level variable.
type declaration struct {
	pkg    *Package
	object types.Object
	node   ast.Node
	doc    *ast.CommentGroup
	fn     *ast.FuncDecl // of a function
	init   ast.Expr      // of a variable

	users []*declaration
	// wires says that it touches a router or a catalogue, directly or through a
	// declaration that it names.
	wires bool
}

// An index holds what can be told of a program without following values.
type index struct {
	declarations map[types.Object]*declaration
	own          []*declaration            // the host's, in source order
	methods      map[string][]*declaration // the host's, by name
	assigned     map[*types.Var]bool       // fields and package-level variables that a statement may change
	fieldDocs    map[token.Pos]*ast.Field
	ownPackages  map[*types.Package]bool
}

func newIndex(p *Program) *index {
	x := &index{
		declarations: map[types.Object]*declaration{}, methods: map[string][]*declaration{},
		assigned: map[*types.Var]bool{}, fieldDocs: map[token.Pos]*ast.Field{}, ownPackages: map[*types.Package]bool{},
	}
	for _, pkg := range slices.Concat(p.helpers, p.Packages) {
		x.ownPackages[pkg.Types] = pkg.own
		for _, file := range pkg.Files {
			for _, decl := range file.Decls {
				x.declare(pkg, decl)
			}
		}
	}
	var wiring []*declaration
	for _, d := range x.own {
		if x.read(d) {
			wiring = append(wiring, d)
		}
	}
	for len(wiring) > 0 {
		d := wiring[0]
		wiring = wiring[1:]
		if !d.wires {
			d.wires, wiring = true, append(wiring, d.users...)
		}
	}
	return x
}

func (x *index) declare(pkg *Package, decl ast.Decl) {
	add := func(name *ast.Ident, d *declaration) {
		d.pkg, d.object = pkg, pkg.Info.Defs[name]
		if d.object == nil {
			return
		}
		x.declarations[d.object] = d
		if !pkg.own {
			return
		}
		x.own = append(x.own, d)
		if d.fn != nil && d.fn.Recv != nil {
			x.methods[name.Name] = append(x.methods[name.Name], d)
		}
	}
	if fn, ok := decl.(*ast.FuncDecl); ok && fn.Body != nil {
		add(fn.Name, &declaration{node: fn, doc: fn.Doc, fn: fn})
	}
	group, ok := decl.(*ast.GenDecl)
	if !ok {
		return
	}
	for _, spec := range group.Specs {
		variables, ok := spec.(*ast.ValueSpec)
		if !ok {
			x.noteFields(spec)
			continue
		}
		for i, name := range variables.Names {
			d := &declaration{node: variables, doc: variables.Doc}
			if !group.Lparen.IsValid() {
				d.doc = group.Doc
			}
			if len(variables.Values) == len(variables.Names) {
				d.init = variables.Values[i]
			}
			if group.Tok == token.VAR {
				add(name, d)
			}
		}
	}
}

func (x *index) noteFields(root ast.Node) {
	for n := range ast.Preorder(root) {
		if field, ok := n.(*ast.Field); ok && (field.Doc != nil || field.Comment != nil) {
			for _, name := range field.Names {
				x.fieldDocs[name.Pos()] = field
			}
		}
	}
}

// read notes what d names and assigns. It reports whether d itself touches a
// router or a catalogue.
func (x *index) read(d *declaration) (wires bool) {
	info := d.pkg.Info
	for n := range ast.Preorder(d.node) {
		switch n := n.(type) {
		case *ast.Ident:
			wires = wires || isWiring(info.Uses[n])
			for _, used := range x.meanings(info.Uses[n]) {
				used.users = append(used.users, d)
			}
		case *ast.StructType:
			x.noteFields(n)
		case *ast.AssignStmt:
			for _, target := range n.Lhs {
				x.noteAssigned(info, target)
			}
		case *ast.IncDecStmt:
			x.noteAssigned(info, n.X)
		case *ast.UnaryExpr:
			if n.Op == token.AND {
				x.noteAssigned(info, n.X)
			}
		}
	}
	return wires
}

func (x *index) noteAssigned(info *types.Info, target ast.Expr) {
	switch e := ast.Unparen(target).(type) {
	case *ast.Ident:
		if v, ok := info.Uses[e].(*types.Var); ok && (v.IsField() || isGlobal(v)) {
			x.assigned[v.Origin()] = true
		}
	case *ast.SelectorExpr:
		x.noteAssigned(info, e.Sel)
		x.noteAssigned(info, e.X)
	case *ast.IndexExpr:
		x.noteAssigned(info, e.X)
	case *ast.StarExpr:
		x.noteAssigned(info, e.X)
	}
}

// meanings returns the declarations that a name may stand for. A method of one of
// the host's interfaces stands for every method of that name.
func (x *index) meanings(object types.Object) []*declaration {
	if fn, ok := object.(*types.Func); ok {
		object = fn.Origin()
		if isAbstract(fn) && x.ownPackages[fn.Pkg()] {
			return x.methods[fn.Name()]
		}
	}
	if d := x.declarations[object]; d != nil {
		return []*declaration{d}
	}
	return nil
}

// wiresWithin reports whether the code at n touches a router or a catalogue.
func (x *index) wiresWithin(pkg *Package, n ast.Node) bool {
	for n := range ast.Preorder(n) {
		id, ok := n.(*ast.Ident)
		if !ok {
			continue
		}
		used := pkg.Info.Uses[id]
		if isWiring(used) || slices.ContainsFunc(x.meanings(used), func(d *declaration) bool { return d.wires }) {
			return true
		}
	}
	return false
}

// wiringOrder returns the declarations that wire, each before those that it names.
func (x *index) wiringOrder() []*declaration {
	var order []*declaration
	seen := map[*declaration]bool{}
	var visit func(*declaration)
	visit = func(d *declaration) {
		if seen[d] || !d.wires {
			return
		}
		seen[d] = true
		for _, user := range d.users {
			visit(user)
		}
		order = append(order, d)
	}
	for _, d := range x.own {
		if d.object.Name() == "main" {
			visit(d)
		}
	}
	for _, d := range x.own {
		visit(d)
	}
	return order
}

// implementations returns the host's types that have the interface's method.
func (x *index) implementations(method *types.Func, static types.Type) []types.Type {
	iface, ok := static.Underlying().(*types.Interface)
	if !ok || !x.ownPackages[method.Pkg()] {
		return nil
	}
	var found []types.Type
	for _, d := range x.methods[method.Name()] {
		t := types.NewPointer(deref(d.object.(*types.Func).Signature().Recv().Type()))
		if types.Implements(t, iface) {
			found = append(found, t)
		}
	}
	return found
}
