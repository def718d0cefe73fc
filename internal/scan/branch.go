package scan

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
)

// branch takes the path that the condition picks, or both if it is not known.
func (m *machine) branch(test ast.Expr, condition *value, yes, no func()) {
	take := func(outcome bool) {
		path := no
		if outcome {
			path = yes
		}
		if m.meansFailure(test, outcome) {
			m.handleError(path)
		} else {
			path()
		}
	}
	f, absent := m.frame, m.frame.absent
	if truth, known := condition.truth(); known && (m.exchange != nil || !m.isLinkerSetting(test)) {
		take(truth)
		return
	}
	// The condition may tell whether the request has an argument.
	var arg *Argument
	if condition.ifAbsent != nil && condition.ifAbsent.Kind() == constant.Bool && !condition.argument.present {
		arg = condition.argument
	}
	order := []bool{true, false}
	if arg != nil && !constant.BoolVal(condition.ifAbsent) {
		order = []bool{false, true} // the path without the argument comes first
	}
	var ended [2]bool
	j := m.fork(2, func(i int) {
		f.absent = nil
		if arg != nil && i == 0 {
			f.absent = arg
		} else if arg != nil {
			arg.present = true
			defer func() { arg.present = false }()
		}
		m.narrow(test, order[i])
		take(order[i])
		ended[i] = m.left
	})
	f.absent = absent
	if arg != nil && !ended[0] && !ended[1] {
		arg.defaultFrom(j)
	}
	if arg != nil && !ended[0] && ended[1] {
		f.absent = arg
	}
}

// nilTest returns x if the test, with the given outcome, compares x with nil.
func (m *machine) nilTest(test ast.Expr, outcome bool) (x ast.Expr, null bool) {
	b, ok := ast.Unparen(test).(*ast.BinaryExpr)
	if !ok || b.Op != token.EQL && b.Op != token.NEQ || !m.info().Types[b.Y].IsNil() {
		return nil, false
	}
	return b.X, outcome == (b.Op == token.EQL)
}

// meansFailure reports whether the test has that outcome when there is an error.
func (m *machine) meansFailure(test ast.Expr, outcome bool) bool {
	if x, null := m.nilTest(test, outcome); x != nil {
		return !null && types.Implements(m.typeOf(x), errorType.Underlying().(*types.Interface))
	}
	switch e := ast.Unparen(test).(type) {
	case *ast.UnaryExpr:
		return e.Op == token.NOT && m.meansFailure(e.X, !outcome)
	case *ast.BinaryExpr:
		if e.Op == token.LAND && outcome || e.Op == token.LOR {
			return m.meansFailure(e.X, outcome) || m.meansFailure(e.Y, outcome)
		}
		return e.Op == token.EQL && outcome && isError(m.typeOf(e.X))
	case *ast.CallExpr: // errors.Is and its like
		return outcome && len(e.Args) > 0 && isError(m.typeOf(e.Args[0]))
	}
	return false
}

// narrow records what a test against nil says of a local variable.
func (m *machine) narrow(test ast.Expr, outcome bool) {
	x, null := m.nilTest(test, outcome)
	id, ok := x.(*ast.Ident)
	if !ok {
		return
	}
	c := m.frame.variables[m.info().Uses[id]]
	if c == nil {
		return
	}
	if null {
		if isError(m.typeOf(id)) {
			m.set(c, &value{kind: isNil, typ: errorType})
		}
		return
	}
	rest := c.value.each(func(v *value) *value {
		if v.kind == isNil {
			return nil
		}
		return v
	})
	if rest != nil {
		m.set(c, rest)
	}
}

func (m *machine) valueSwitch(s *ast.SwitchStmt) {
	m.exec(s.Init, "")
	tag := boolean(true)
	if s.Tag != nil {
		tag = m.eval(s.Tag)
	}
	clauses := s.Body.List
	var body func(i int)
	body = func(i int) {
		list := clauses[i].(*ast.CaseClause).Body
		m.run(list)
		if len(list) > 0 && !m.left {
			if last, ok := list[len(list)-1].(*ast.BranchStmt); ok && last.Tok == token.FALLTHROUGH {
				body(i + 1)
			}
		}
	}
	var try func(i int)
	try = func(i int) {
		if i == len(clauses) {
			if i := slices.IndexFunc(clauses, isDefault); i >= 0 {
				body(i)
			}
			return
		}
		var test ast.Expr
		matches := boolean(false)
		for _, e := range clauses[i].(*ast.CaseClause).List {
			condition := m.eval(e)
			if test = e; s.Tag != nil {
				test = &ast.BinaryExpr{X: s.Tag, Op: token.EQL, Y: e}
				condition = m.operate(token.EQL, tag, condition, types.Typ[types.Bool])
			}
			matches = logical(token.LOR, matches, condition)
		}
		m.branch(test, matches, func() { body(i) }, func() { try(i + 1) })
	}
	try(0)
}

func isDefault(clause ast.Stmt) bool { return clause.(*ast.CaseClause).List == nil }

func (m *machine) typeSwitch(s *ast.TypeSwitchStmt) {
	m.exec(s.Init, "")
	var assertion ast.Expr
	if assign, ok := s.Assign.(*ast.AssignStmt); ok {
		assertion = assign.Rhs[0]
	} else {
		assertion = s.Assign.(*ast.ExprStmt).X
	}
	rest := m.eval(assertion.(*ast.TypeAssertExpr).X)
	type path struct {
		clause *ast.CaseClause
		value  *value
	}
	var paths []path
	for _, clause := range s.Body.List {
		clause := clause.(*ast.CaseClause)
		var matched *value
		for _, e := range clause.List {
			if rest == nil {
				break
			}
			var yes *value
			yes, rest = assert(rest, m.typeOf(e))
			matched = join(matched, yes)
		}
		if matched != nil {
			paths = append(paths, path{clause, matched})
		}
	}
	if rest != nil {
		last := path{new(ast.CaseClause), rest}
		if i := slices.IndexFunc(s.Body.List, isDefault); i >= 0 {
			last.clause = s.Body.List[i].(*ast.CaseClause)
		}
		paths = append(paths, last)
	}
	m.fork(len(paths), func(i int) {
		m.define(m.info().Implicits[paths[i].clause], paths[i].value)
		m.run(paths[i].clause.Body)
	})
}

// assert splits v into the options that may have type t and those that may not.
// Either is nil if there are none.
func assert(v *value, t types.Type) (yes, no *value) {
	wantsNil := t == types.Typ[types.UntypedNil]
	for _, option := range v.options() {
		iface, isInterface := t.Underlying().(*types.Interface)
		switch {
		case option.kind == isNil && (types.IsInterface(option.typ) || option.typ == types.Typ[types.UntypedNil]):
			if wantsNil {
				yes = join(yes, option)
			} else {
				no = join(no, option)
			}
		case wantsNil && option.kind != isUnknown:
			no = join(no, option)
		case types.IsInterface(option.typ) || option.typ == invalidType:
			yes, no = join(yes, option.as(t)), join(no, option)
		case isInterface && types.Implements(option.typ, iface) || types.Identical(option.typ, t):
			yes = join(yes, option)
		default:
			no = join(no, option)
		}
	}
	return yes, no
}
