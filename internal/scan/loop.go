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

func (m *machine) jump(s *ast.BranchStmt) {
	if s.Tok == token.GOTO && m.exchange == nil && m.frame.within.wires && m.info().Uses[s.Label].Pos() < s.Pos() {
		m.mayHaveMore(s.Pos(), "a loop that is made with goto is not followed")
	}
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

// anyRounds simulates a loop of unknown length. It runs the body once, without
// the constants that the loop changes, or the lists that it shortens.
func (m *machine) anyRounds(s ast.Stmt, body func()) {
	blur := func(target ast.Expr, k kind) {
		if id, ok := target.(*ast.Ident); ok {
			for _, c := range m.places(id) {
				if c.value.kind == k {
					m.set(c, join(c.value, unknown(c.value.typ)))
				}
			}
		}
	}
	for n := range ast.Preorder(s) {
		switch n := n.(type) {
		case *ast.IncDecStmt:
			blur(n.X, isConstant)
		case *ast.AssignStmt:
			for i, target := range n.Lhs {
				blur(target, isConstant)
				if _, cut := n.Rhs[min(i, len(n.Rhs)-1)].(*ast.SliceExpr); cut && m.exchange == nil {
					blur(target, isList)
				}
			}
		}
	}
	m.perhaps(func() { m.watchStreams(s.Pos(), body) })
}

func (m *machine) forLoop(s *ast.ForStmt, l *loop) {
	m.exec(s.Init, "")
	for i := 0; s.Cond != nil && i < maxRounds && !m.left; i++ {
		truth, known := m.eval(s.Cond).truth()
		if known && !truth {
			return
		}
		if !known || s.Post == nil || m.steps > maxSteps || (m.exchange != nil || m.detour > 0) && i >= maxOptions {
			break
		}
		m.round(l, s.Body)
		if !m.left {
			m.renew(s.Init)
			m.exec(s.Post, "")
		}
	}
	if m.left {
		return
	}
	m.anyRounds(s, func() {
		m.round(l, s.Body)
		if s.Cond != nil && !m.left && m.exchange != nil {
			m.eval(s.Cond) // it may decode the next value
		}
	})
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
