package scan

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/portico/portico/internal/route"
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
			// Of two places that may call the method, neither is known to.
			if slices.ContainsFunc(calls, func(o postponed) bool {
				return o.callee.function.declared == p.callee.function.declared && !slices.EqualFunc(o.args, p.args, same)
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

// A router is one tree of routes.
type router struct {
	family        *family // nil for a server, which has one route for every path
	pos           token.Pos
	root          *group
	registrations []*registration
}

// A group is a router, or the part of one under a prefix.
type group struct {
	router     *router
	prefix     string
	gapAt      token.Pos // where the prefix got a gap
	middleware []*value
	methods    []string
	// bare says that its route "/" is the prefix without a final slash.
	bare bool
}

// A registration is a call that adds a route.
type registration struct {
	group
	path    string
	subtree bool // it takes every path that starts with path
	mounts  bool // a chi router behind it sees only the rest of the path
	queries []string
	handler *value
	// sites are the call and those that led to it, innermost first.
	sites  []token.Pos
	within *declaration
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
			slices.ContainsFunc(d.fn.Type.Params.List, func(f *ast.Field) bool { return types.ExprString(f.Type) == "string" })
		if d.fn != nil {
			start(&function{declared: d.object.(*types.Func)}, d)
		} else {
			m.global(d.object.(*types.Var))
		}
		runCallbacks()
	}
	runCallbacks()
}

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
	if field.Name() == "Handler" && packageOf(field) == "net/http" {
		m.serveAll(v, pos)
	} else if m.matters(v) && m.ownPackages[field.Pkg()] {
		m.stored[field.Origin()] = join(m.stored[field.Origin()], v)
	}
}

// serveAll records a server's handler, which may strip a prefix before a router.
func (m *machine) serveAll(handler *value, pos token.Pos) {
	server := m.newRouter(nil, invalidType, pos).group
	r := m.begin(server, pos)
	r.path, r.subtree = "/", true
	m.add(r, handler)
}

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
		if t := params.At(i).Type(); c.args[i].kind == isRouter && !isNamed(t, "net/http", "Handler") && !isAny(t) {
			m.unsure = append(m.unsure, m.newDoubt(RoutePart, c.pos, "a router is passed to "+name))
		}
	}
}

// expectRoutes returns a check for after a call. A dependency that takes a router
// and adds no route may keep it, to add them out of sight.
func (m *machine) expectRoutes(c *call, d *declaration) func() {
	before := m.added
	return func() {
		if m.exchange == nil && !d.pkg.own && m.frame.within.pkg.own && m.added == before && !isHandlerType(c.firstResult()) {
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

// begin starts a registration in g.
func (m *machine) begin(g *group, pos token.Pos) *registration {
	r := &registration{group: *g}
	r.middleware = slices.Clone(g.middleware)
	for f := m.frame; f != nil; f = f.caller {
		if f.within.pkg.own && f.code != nil {
			r.sites, r.within = append(r.sites, pos), cmp.Or(r.within, f.within)
		}
		pos = f.site
	}
	return r
}

// extend adds a part to the path that ends at g.
func (m *machine) extend(g *group, part string, pos token.Pos) string {
	if strings.Contains(part, gap) && !g.gapAt.IsValid() {
		g.gapAt = m.ownSite(pos)
	}
	f := g.router.family
	switch {
	case part == "/" && g.bare && g.prefix != "":
		return g.prefix
	case f.cleans && part != "" && part != gap:
		return strings.TrimSuffix(g.prefix, "/") + "/" + strings.TrimPrefix(part, "/")
	case f != echo && strings.HasPrefix(part, "/"):
		return strings.TrimSuffix(g.prefix, "/") + part
	}
	return g.prefix + part
}

func (m *machine) add(r *registration, handler *value) {
	r.handler = handler
	if strings.HasSuffix(r.path, gap) && (m.idle || m.guessing && handler.kind == isUnknown) {
		return
	}
	r.router.registrations = append(r.router.registrations, r)
	m.added++
}

// routerCall does what a router's method does.
func (m *machine) routerCall(on *value, c *call) *value {
	g, name := on.group, c.declared.Name()
	if name == "ServeHTTP" {
		m.serve(on, c.pos)
		return nil
	}
	if m.exchange != nil {
		return nil
	}
	f := g.router.family
	child := func(prefix *value, middleware []*value) *value {
		sub := *g
		sub.middleware = slices.Concat(g.middleware, middleware)
		if prefix != nil {
			sub.prefix, sub.bare = m.extend(&sub, prefix.text(), c.pos), f == chi
		}
		return &value{kind: isRouter, typ: c.firstResult(), group: &sub}
	}
	switch act := f.action(name); act {
	case use:
		g.middleware = slices.Concat(g.middleware, c.args)
		return on
	case itself:
		return on
	case with:
		return child(nil, c.args)
	case subgroup:
		return child(c.arg(0), c.args[min(1, len(c.args)):])
	case withinPrefix, withinGroup:
		sub := child(nil, nil)
		if act == withinPrefix {
			sub = child(c.arg(0), nil)
		}
		m.callValue(c.arg(len(c.args)-1), call{pos: c.pos, args: []*value{sub}, result: invalidType})
		return sub
	case addPattern, addNamed, addAny, addMethod, addFiles, addFile, mount:
		m.register(g, act, c)
		return on
	case noAction, create:
		return nil
	}
	return m.build(m.begin(g, c.pos), c)
}

func (m *machine) register(g *group, act action, c *call) {
	r, args := m.begin(g, c.pos), c.args
	if act == addMethod {
		r.methods, args = m.methodsIn(args[:1]), args[1:]
	}
	path, handlers := args[0].text(), args[1:]
	switch act {
	case addNamed:
		r.methods = []string{strings.ToUpper(c.declared.Name())}
	case addPattern:
		if method, rest, found := strings.Cut(strings.ReplaceAll(path, "\t", " "), " "); found {
			r.methods, path = []string{strings.ToUpper(method)}, strings.TrimSpace(rest)
		}
		if host := strings.Index(path, "/"); host > 0 && !strings.Contains(path[:host], gap) {
			path = path[host:]
		}
		r.subtree = g.router.family == serveMux && strings.HasSuffix(path, "/")
		path = strings.TrimSuffix(path, "{$}")
	case addFiles, addFile:
		r.methods, r.subtree, handlers = []string{"GET"}, act == addFiles, []*value{{kind: isFiles, typ: invalidType}}
	case mount:
		r.subtree, r.mounts, r.bare = true, true, true
	}
	r.path = m.extend(&r.group, path, c.pos)
	if len(handlers) == 0 {
		handlers = []*value{unknown(invalidType)}
	}
	handler, middleware := handlers[0], handlers[1:]
	if g.router.family.handlerLast {
		handler, middleware = handlers[len(handlers)-1], handlers[:len(handlers)-1]
	}
	r.middleware = append(r.middleware, middleware...)
	m.add(r, handler)
}

func (m *machine) methodsIn(args []*value) []string {
	var methods []string
	for _, arg := range args {
		for _, option := range arg.options() {
			if option.kind == isList {
				methods = append(methods, m.methodsIn(option.items)...)
			} else {
				methods = append(methods, strings.ToUpper(option.text()))
			}
		}
	}
	return methods
}

// build takes one step in making a route of gorilla/mux.
func (m *machine) build(r *registration, c *call) *value {
	act := gorilla.action(c.declared.Name())
	if act == buildPath || act == buildPrefix || act == buildBoth {
		r.prefix = m.extend(&r.group, c.arg(0).text(), c.pos)
		r.subtree = act == buildPrefix
	}
	r.path = r.prefix
	switch act {
	case noAction:
		return nil
	case buildMethods:
		r.methods = m.methodsIn(c.args)
	case buildQueries:
		for i := 0; i < len(c.args); i += 2 {
			r.queries = append(r.queries, c.args[i].text())
		}
	case buildHandler, buildBoth:
		m.add(r, c.arg(len(c.args)-1))
	case buildSubrouter:
		return &value{kind: isRouter, typ: c.result, group: new(r.group)}
	}
	return &value{kind: isBuilder, typ: c.result, registration: r}
}

// An annotation is a tool that the host has described by hand.
type annotation struct {
	method, path string
	tool         *value
	pos          token.Pos
}

// catalogCall does what a call of package toolcatalog does.
func (m *machine) catalogCall(c *call) *value {
	prefix := gap
	if c.receiver != nil && c.receiver.kind == isToolset {
		prefix = c.receiver.inner.text()
	}
	switch c.declared.Name() {
	case "Toolset":
		return &value{kind: isToolset, typ: c.result, inner: text("")}
	case "Under":
		return &value{kind: isToolset, typ: c.result, inner: text(prefix + strings.TrimSuffix(c.arg(0).text(), "/"))}
	case "WithSkill":
		return c.receiver
	case "Describe", "Handle", "HandleFunc":
		method, path := route.Split(c.arg(0).text())
		if prefix != "" && path != "" && path[0] != '/' {
			path = "/" + path
		}
		m.annotations = append(m.annotations,
			&annotation{method, prefix + path, m.copyOf(c.arg(len(c.args) - 1)), m.ownSite(c.pos)})
		return tuple(c.arg(0), c.arg(1))
	}
	return nil
}
