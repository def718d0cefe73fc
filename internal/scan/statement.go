package scan

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

func (m *machine) run(list []ast.Stmt) {
	for _, s := range list {
		if m.left {
			return
		}
		m.exec(s, "")
	}
}

func (m *machine) exec(s ast.Stmt, label string) {
	m.steps++
	switch s := s.(type) {
	case *ast.BlockStmt:
		m.run(s.List)
	case *ast.LabeledStmt:
		m.exec(s.Stmt, s.Label.Name)
	case *ast.ExprStmt:
		m.eval(s.X)
	case *ast.SendStmt:
		if sent := m.eval(s.Value); m.exchange != nil && holdsExchange(sent, 2) {
			m.doubt(HandlerPart, s.Pos(), "it sends the request or the reply to a channel")
		}
	case *ast.GoStmt:
		m.perhaps(func() { m.eval(s.Call) })
	case *ast.DeferStmt:
		m.frame.deferred = append(m.frame.deferred, m.prepare(s.Call))
	case *ast.DeclStmt:
		m.declareLocals(s.Decl.(*ast.GenDecl))
	case *ast.AssignStmt:
		m.assignment(s)
	case *ast.IncDecStmt:
		op := map[token.Token]token.Token{token.INC: token.ADD, token.DEC: token.SUB}[s.Tok]
		m.assign(s.X, m.operate(op, m.eval(s.X), integer(1), m.typeOf(s.X)))
	case *ast.ReturnStmt:
		m.returnFrom(s)
	case *ast.BranchStmt:
		m.jump(s)
	case *ast.IfStmt:
		m.exec(s.Init, "")
		m.branch(s.Cond, m.eval(s.Cond), func() { m.exec(s.Body, "") }, func() { m.exec(s.Else, "") })
	case *ast.ForStmt:
		m.breakable(label, func(l *loop) { m.forLoop(s, l) })
	case *ast.RangeStmt:
		m.breakable(label, func(l *loop) { m.rangeLoop(s, l) })
	case *ast.SwitchStmt:
		m.breakable(label, func(*loop) { m.valueSwitch(s) })
	case *ast.TypeSwitchStmt:
		m.breakable(label, func(*loop) { m.typeSwitch(s) })
	case *ast.SelectStmt:
		m.breakable(label, func(*loop) {
			m.fork(max(len(s.Body.List), 1), func(i int) {
				if i < len(s.Body.List) {
					clause := s.Body.List[i].(*ast.CommClause)
					m.exec(clause.Comm, "")
					m.run(clause.Body)
				}
			})
		})
	}
}

func (m *machine) declareLocals(decl *ast.GenDecl) {
	if decl.Tok != token.VAR {
		return
	}
	for _, spec := range decl.Specs {
		spec := spec.(*ast.ValueSpec)
		values := m.evalAll(spec.Values, len(spec.Names))
		for i, name := range spec.Names {
			if len(values) == 0 {
				m.define(m.info().Defs[name], zero(m.typeOf(name)))
			} else {
				m.define(m.info().Defs[name], values[i])
			}
		}
	}
}

// evalAll evaluates the right side of an assignment to n variables.
func (m *machine) evalAll(list []ast.Expr, n int) []*value {
	var values []*value
	for _, e := range list {
		values = append(values, m.eval(e))
	}
	if len(values) != 1 || n <= 1 {
		return values
	}
	results := make([]*value, n)
	for i := range results {
		results[i] = values[0].at(i)
	}
	return results
}

func (m *machine) assignment(s *ast.AssignStmt) {
	values := m.evalAll(s.Rhs, len(s.Lhs))
	if s.Tok != token.ASSIGN && s.Tok != token.DEFINE {
		op := s.Tok - token.ADD_ASSIGN + token.ADD
		values[0] = m.operate(op, m.eval(s.Lhs[0]), values[0], m.typeOf(s.Lhs[0]))
	}
	for i, target := range s.Lhs {
		m.assign(target, values[i])
	}
}

func (m *machine) assign(target ast.Expr, v *value) {
	switch e := ast.Unparen(target).(type) {
	case nil:
		return
	case *ast.Ident:
		if defined := m.info().Defs[e]; defined != nil {
			m.define(defined, v)
			return
		}
	case *ast.IndexExpr:
		m.assignEntry(e, v)
		return
	case *ast.SelectorExpr:
		if field, ok := m.info().Uses[e.Sel].(*types.Var); ok && field.IsField() {
			m.noteStored(field, v, e.Pos())
		}
		// The text is followed again when it is read from the URL.
		if e.Sel.Name == "RawQuery" && v.find(isQueryText) != nil && m.eval(e.X).kind == isURL {
			m.excuseQuery(v)
		}
	case *ast.StarExpr:
		if to := m.eval(e.X); to.kind == isObject && v.kind == isObject {
			*to.object = *m.copyOf(v).object
		} else if to.kind == isObject {
			*to.object = *newObject(to.typ, true).object
		}
	}
	cells := m.places(target)
	v = m.copyOf(v.as(m.typeOf(target)))
	for _, c := range cells {
		if len(cells) > 1 {
			m.set(c, join(c.value, v))
		} else {
			m.set(c, v)
		}
	}
}

func (m *machine) assignEntry(e *ast.IndexExpr, v *value) {
	base, key := m.eval(e.X), m.eval(e.Index)
	if base.kind == isList {
		m.assign(e.X, joinLists(&value{typ: base.typ, items: []*value{v}}, base))
		return
	}
	if base.kind == isUnknown && m.exchange == nil && is[*types.Map](base.typ) {
		base = newObject(base.typ, true)
		m.assign(e.X, base)
	}
	for _, option := range base.options() {
		if option.kind == isObject {
			m.put(option.object, key, v)
		}
	}
}

func (m *machine) put(o *object, key, v *value) {
	m.usedAsText(v)
	name := gap
	if key.kind == isConstant {
		name = key.constant.ExactString()
	} else {
		o.open, key = true, unknown(key.typ)
	}
	c := o.cells[name]
	switch {
	case c == nil:
		o.cells[name], o.keys = m.newCell(v), append(o.keys, key)
	case name == gap:
		m.set(c, join(c.value, v))
	default:
		m.set(c, v)
	}
}

// places returns the cells that an expression may stand for.
func (m *machine) places(target ast.Expr) []*cell {
	var cells []*cell
	switch e := ast.Unparen(target).(type) {
	case *ast.Ident:
		if v, ok := m.info().Uses[e].(*types.Var); ok {
			return []*cell{m.variable(v)}
		}
	case *ast.StarExpr:
		for _, pointer := range m.eval(e.X).options() {
			if pointer.kind == isPointer {
				cells = append(cells, pointer.target)
			}
		}
	case *ast.SelectorExpr:
		selection := m.info().Selections[e]
		if selection == nil {
			return m.places(e.Sel)
		}
		base, path := m.eval(e.X), selection.Index()
		if base.kind == isUnknown && !is[*types.Interface](base.typ) {
			base = newObject(base.typ, true)
			for _, c := range m.places(e.X) {
				m.set(c, base)
			}
		}
		for _, owner := range m.walk(base, path[:len(path)-1]).options() {
			if field := fieldAt(owner.typ, path[len(path)-1]); owner.kind == isObject && field != nil {
				cells = append(cells, owner.object.field(field))
			}
		}
	}
	return cells
}

func (m *machine) returnFrom(s *ast.ReturnStmt) {
	f := m.frame
	results := f.signature.Results()
	values := m.evalAll(s.Results, results.Len())
	for i := range results.Len() {
		if len(s.Results) == 0 {
			values = append(values, m.variable(results.At(i)).value)
		}
		values[i] = values[i].as(f.typeArguments.apply(results.At(i).Type()))
		if c := f.variables[results.At(i)]; c != nil {
			m.set(c, values[i])
		}
	}
	if m.left || len(values) == 0 {
		m.arrive(f.end)
		return
	}
	if f.absent != nil && f.fallbackFor == nil {
		f.fallbackFor, f.fallback = f.absent, values[0]
	}
	// A value that is returned with an error status is not the reply.
	for i, v := range values {
		if slices.ContainsFunc(values, isErrorStatus) && isAny(results.At(i).Type()) && v.kind != isConstant {
			values[i] = &value{kind: isNil, typ: anyType}
		}
	}
	last := len(values) - 1
	null, known := values[last].nilness()
	if isError(results.At(last).Type()) && !null && (known || m.failing) {
		f.failure = join(f.failure, tuple(values...))
		f.failures++
	} else {
		f.result = join(f.result, tuple(values...))
	}
	m.arrive(f.end)
}
