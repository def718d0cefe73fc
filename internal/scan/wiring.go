package scan

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// wiring is what running the host's set-up code has found.
type wiring struct {
	routers     []*router
	added       int    // registrations, in all routers
	mux         *value // http.DefaultServeMux
	annotations []*annotation
	// unsure are the reasons why there may be more routes than were found.
	unsure []Doubt

	stored    map[*types.Var]*value // the routers and handlers put in each field
	callbacks []*function           // closures that wire, which others' code may call
	postponed []postponed
	ran       map[ast.Node]bool
	// guessing says that the running function was not reached from main, so its
	// arguments are unknown.
	guessing bool
	// idle says that it takes a path, and nothing calls it.
	idle bool
}

// A postponed call is one of a method that an interface may stand for. It is made
// only if no code is seen to call that method directly.
type postponed struct {
	callee *value
	call
	from *frame
}

func (m *machine) callPostponed() {
	for len(m.postponed) > 0 {
		calls := slices.DeleteFunc(m.postponed, func(p postponed) bool {
			return p.callee == nil || p.callee.function == nil || m.declarations[p.callee.function.declared] == nil ||
				m.ran[m.declarations[p.callee.function.declared].node]
		})
		m.postponed = nil
		for _, p := range calls {
			// If two places may call the method with different arguments, we cannot tell which one
			// does.
			if slices.ContainsFunc(calls, func(o postponed) bool {
				return o.callee.function.declared == p.callee.function.declared &&
					!slices.EqualFunc(o.args, p.args, same)
			}) {
				p.args = slices.Clone(p.args)
				for i, arg := range p.args {
					if arg.kind == isRouter {
						unplaced := *arg.group
						unplaced.prefix, unplaced.gapAt = gap, p.pos
						p.args[i] = &value{kind: isRouter, typ: arg.typ, group: &unplaced}
					}
				}
			}
			m.frame, m.steps, m.left = p.from, 0, false
			m.callValue(p.callee, p.call)
		}
	}
	m.trail, m.left = m.trail[:0], false
}

// wire runs every function that touches a router, from main where it can.
func (m *machine) wire() {
	start := func(fn *function, d *declaration) {
		m.frame, m.steps = &frame{within: d, variables: map[types.Object]*cell{}}, 0
		m.enter(&call{function: fn, pos: d.node.Pos(), result: invalidType}, d)
		m.trail, m.left = m.trail[:0], false
	}
	runCallbacks := func() {
		for i := 0; i < len(m.callbacks); i++ {
			if fn := m.callbacks[i]; !m.ran[fn.literal] {
				start(fn, fn.within)
			}
		}
		m.callbacks = nil
		m.callPostponed()
	}
	for _, d := range m.own {
		if d.fn != nil && d.fn.Recv == nil && d.object.Name() == "init" {
			start(&function{declared: d.object.(*types.Func)}, d)
		}
	}
	for _, d := range m.wiringOrder() {
		if m.ran[d.node] {
			continue
		}
		m.guessing = d.object.Name() != "main" && d.fn != nil
		m.idle = m.guessing && len(d.users) == 0 &&
			slices.ContainsFunc(d.fn.Type.Params.List, isStringParam)
		if d.fn != nil {
			start(&function{declared: d.object.(*types.Func)}, d)
		} else {
			m.global(d.object.(*types.Var))
		}
		runCallbacks()
	}
	runCallbacks()
}

func isStringParam(f *ast.Field) bool { return types.ExprString(f.Type) == "string" }

func (m *machine) newRouter(f *family, t types.Type, pos token.Pos) *value {
	r := &router{family: f, pos: pos}
	r.root = &group{router: r}
	m.routers = append(m.routers, r)
	return &value{kind: isRouter, typ: t, group: r.root}
}

func (m *machine) defaultMux() *value {
	if m.mux == nil {
		m.mux = m.newRouter(serveMux, invalidType, token.NoPos)
	}
	return m.mux
}

// strayRouter returns v as a router if it has the type of one, though the code
// that made it was not seen. A group then has a prefix that is not known.
func (m *machine) strayRouter(v *value, pos token.Pos) *value {
	f := familyOf(v.typ)
	if f == nil {
		return v
	}
	stray := m.newRouter(f, v.typ, pos)
	if _, name := typeName(v.typ); slices.Contains(f.groups, name) {
		stray.group.prefix, stray.group.gapAt = gap, m.ownSite(pos)
	}
	return stray
}

// noteStored records a value that is put in a field.
func (m *machine) noteStored(field *types.Var, v *value, pos token.Pos) {
	m.usedAsText(v)
	if m.exchange != nil {
		return
	}
	switch {
	case field.Name() == "Handler" && packageOf(field) == "net/http":
		m.serveAll(v, pos)
	case m.matters(v) && m.ownPackages[field.Pkg()]:
		m.stored[field.Origin()] = join(m.stored[field.Origin()], v)
	case m.frame.within.pkg.own && m.isForeign(field.Pkg()) && opensRouter(v, field.Type(), 0):
		m.mayHaveMore(pos, "a router is passed to "+field.Pkg().Path())
	}
}

// serveAll records a server's handler, which may strip a prefix before a router.
func (m *machine) serveAll(handler *value, pos token.Pos) {
	server := m.newRouter(nil, invalidType, pos).group
	r := m.begin(server, pos)
	r.path, r.subtree = "/", true
	m.add(r, handler)
}
