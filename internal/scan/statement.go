package scan

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// maxRounds bounds a loop whose condition is known.
const maxRounds = 2000

// A loop is a statement that break can leave.
type loop struct {
	label     string
	end, next *junction // next is nil for a switch
}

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
		m.eval(s.Value)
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
	// What comes with an error's status is not the reply.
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

func (m *machine) jump(s *ast.BranchStmt) {
	if s.Tok != token.BREAK && s.Tok != token.CONTINUE {
		return // the path goes on, so that the code at a label is reached
	}
	for _, l := range slices.Backward(m.frame.loops) {
		if s.Label != nil && s.Label.Name != l.label || s.Tok == token.CONTINUE && l.next == nil {
			continue
		}
		if s.Tok == token.BREAK {
			m.arrive(l.end)
		} else {
			m.arrive(l.next)
		}
		return
	}
}

func (m *machine) breakable(label string, body func(*loop)) {
	f, l := m.frame, &loop{label: label, end: m.open()}
	f.loops = append(f.loops, l)
	body(l)
	f.loops = f.loops[:len(f.loops)-1]
	m.merge(l.end)
}

func (m *machine) round(l *loop, body *ast.BlockStmt) {
	l.next = m.open()
	m.run(body.List)
	m.merge(l.next)
}

// anyRounds stands for a loop of unknown length. It runs the body once, without
// the constants that the loop changes.
func (m *machine) anyRounds(s ast.Stmt, body func()) {
	blur := func(target ast.Expr) {
		if id, ok := target.(*ast.Ident); ok {
			for _, c := range m.places(id) {
				if c.value.kind == isConstant {
					m.set(c, join(c.value, unknown(c.value.typ)))
				}
			}
		}
	}
	for n := range ast.Preorder(s) {
		switch n := n.(type) {
		case *ast.IncDecStmt:
			blur(n.X)
		case *ast.AssignStmt:
			for _, target := range n.Lhs {
				blur(target)
			}
		}
	}
	m.perhaps(body)
}

func (m *machine) forLoop(s *ast.ForStmt, l *loop) {
	m.exec(s.Init, "")
	for i := 0; s.Cond != nil && i < maxRounds && !m.left; i++ {
		truth, known := m.eval(s.Cond).truth()
		if known && !truth {
			return
		}
		if !known || s.Post == nil || m.exchange != nil && i >= maxOptions {
			break
		}
		m.round(l, s.Body)
		if !m.left {
			m.renew(s.Init)
			m.exec(s.Post, "")
		}
	}
	if !m.left {
		m.anyRounds(s, func() { m.round(l, s.Body) })
	}
}

// renew gives the next round its own copies of a loop's variables.
func (m *machine) renew(init ast.Stmt) {
	if s, ok := init.(*ast.AssignStmt); ok && s.Tok == token.DEFINE {
		for _, name := range s.Lhs {
			if v, ok := m.info().Defs[name.(*ast.Ident)].(*types.Var); ok {
				m.define(v, m.variable(v).value)
			}
		}
	}
}

func (m *machine) rangeLoop(s *ast.RangeStmt, l *loop) {
	round := func(key, item *value) {
		if !m.left {
			m.assign(s.Key, key)
			m.assign(s.Value, item)
			m.round(l, s.Body)
		}
	}
	options := m.eval(s.X).options()
	m.fork(len(options), func(i int) {
		over := options[i]
		if n, known := over.integer(); known && n <= maxOptions {
			for i := range n {
				round(integer(i), nil)
			}
			return
		}
		switch {
		case over.kind == isNil:
			return
		case over.kind == isList && len(over.items) > 0 && (!over.loose || m.exchange == nil):
			for i, item := range over.items {
				round(integer(i), item)
			}
			return
		case over.kind == isList && !over.loose:
			return
		case over.kind == isObject && len(over.object.keys) > 0:
			for _, key := range over.object.keys {
				round(key, m.entry(over, key, s.Pos()))
			}
			return
		case over.kind == isValues && over.place() != InHeader:
			m.doubt(over.part(), s.Pos(), "it reads every %s value", over.place())
		}
		key := unknown(invalidType)
		m.anyRounds(s, func() {
			if over.kind == isValues {
				round(key, key)
			} else {
				round(key, m.entry(over, key, s.Pos()))
			}
		})
	})
}
