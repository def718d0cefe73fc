package scan

import (
	"go/ast"
	"go/token"
	"go/types"
)

// A machine runs the host's code on values that are only partly known. It first
// runs the code that wires the routers, and then each route's handler.
type machine struct {
	*Program
	*index
	memory

	frame   *frame
	globals map[*types.Var]*cell
	steps   int
	// detour counts the open calls that are followed only for their result.
	detour      int
	detourStart int // the steps before the first of them
	// failing says that the path is inside a branch that handles an error.
	failing bool
	// quoted are the arguments whose text that branch has used.
	quoted []*Argument

	wiring
	// exchange is the request being served. It is nil while routers are wired.
	exchange *exchange
}

// A frame is one call of a function.
type frame struct {
	caller *frame
	site   token.Pos // of the call
	code   ast.Node
	within *declaration

	variables     map[types.Object]*cell
	captured      map[types.Object]*cell
	typeArguments typeArguments
	signature     *types.Signature

	end      *junction
	loops    []*loop
	deferred []func()
	// result is what it returns without an error, and failure what it returns with one.
	result, failure *value
	failures        int // returns with an error, so far

	// absent is an argument that the request must lack for the path to get
	// here. fallback is what the function returns when the request lacks
	// fallbackFor.
	absent, fallbackFor *Argument
	fallback            *value

	returned bool
	// escapes says that a closure or a pointer may outlive the call.
	escapes bool
}

func (m *machine) info() *types.Info { return m.frame.within.pkg.Info }

func (m *machine) typeOf(e ast.Expr) types.Type {
	if t := m.info().TypeOf(e); t != nil {
		return m.frame.typeArguments.apply(t)
	}
	return invalidType
}

func (m *machine) define(variable types.Object, v *value) {
	if variable == nil {
		return
	}
	c := m.newCell(m.copyOf(v.as(m.frame.typeArguments.apply(variable.Type()))))
	c.owner, m.frame.variables[variable] = m.frame, c
}

func (m *machine) variable(v *types.Var) *cell {
	if c := m.frame.variables[v]; c != nil {
		return c
	}
	if c := m.frame.captured[v]; c != nil {
		return c
	}
	if isGlobal(v) {
		return m.global(v)
	}
	return &cell{value: unknown(v.Type())}
}

// global returns the cell of a package-level variable, which is initialised at its first use.
func (m *machine) global(v *types.Var) *cell {
	if c := m.globals[v]; c != nil {
		return c
	}
	c := &cell{value: unknown(v.Type())}
	m.globals[v] = c
	if isNamed(v.Type(), "net/http", "ServeMux") && v.Name() == "DefaultServeMux" {
		c.value = m.defaultMux()
	}
	d := m.declarations[v]
	if d == nil || d.init == nil {
		if d != nil && is[*types.Slice](v.Type()) {
			c.value = &value{kind: isList, typ: v.Type(), loose: true}
		}
		return c
	}
	caller, exchange, detour, start := m.frame, m.exchange, m.detour, len(m.trail)
	m.frame = &frame{code: d.node, within: d, variables: map[types.Object]*cell{}}
	m.exchange, m.detour, m.ran[d.node] = nil, 0, true
	c.value = m.eval(d.init).as(v.Type())
	// No branch may undo this, since a global is initialised before any of them.
	m.frame, m.exchange, m.detour, m.trail, m.left = caller, exchange, detour, m.trail[:start], false
	return c
}

// readGlobal returns what a package-level variable holds. Code that was not
// followed may have changed it, as it does with settings.
func (m *machine) readGlobal(v *types.Var) *value {
	held := m.global(v).value
	if isError(v.Type()) && !m.assigned[v] {
		return &value{kind: isPresent, typ: v.Type()}
	}
	if m.assigned[v] || is[*types.Pointer](v.Type()) {
		m.forget(held, 4)
	}
	if m.assigned[v] {
		return vague(held)
	}
	return held
}

// ownSite returns pos, or the nearest call that leads to it from the host's code.
func (m *machine) ownSite(pos token.Pos) token.Pos {
	for f := m.frame; f != nil && f.within != nil && !f.within.pkg.own; f = f.caller {
		pos = f.site
	}
	return pos
}
