package scan

import (
	"cmp"
	"go/token"
	"slices"
	"strings"
)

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

// routerCall simulates a call of a router's method.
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
	case addUnread:
		m.mayHaveMore(c.pos, "a route is added with "+name)
		return nil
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
