package scan

import (
	"go/token"
	"slices"
	"strings"
)

func (r *registration) site() token.Pos {
	if len(r.sites) == 0 {
		return token.NoPos
	}
	return r.sites[0]
}

// A placing says where a router's paths lie among the server's.
type placing struct {
	// stripped is the prefix that has been removed from the request's path.
	// prefix is the part of the path that the router does not see.
	stripped, prefix string
	gapAt            token.Pos
	bare             bool
	tree             int
	// through are the registrations that lead to the router, with their whole paths.
	through []passage
}

type passage struct {
	*registration
	path   string
	method string
	reads  []*Argument
}

// An assembly joins the routers into whole routes.
type assembly struct {
	*machine
	served map[*registration][]*exchange
	base   *string
	found  []*Route
}

func (m *machine) routes(base *string) []*Route {
	a := &assembly{machine: m, served: map[*registration][]*exchange{}, base: base}
	mounted := map[*router]bool{}
	for i := 0; i < len(m.routers); i++ {
		for _, r := range m.routers[i].registrations {
			a.served[r] = m.requests(r)
			for _, x := range a.served[r] {
				for _, f := range x.forwards {
					mounted[f.router] = mounted[f.router] || f.router != r.router
				}
			}
		}
	}
	for i, r := range m.routers {
		if !mounted[r] {
			a.place(r, placing{tree: i})
		}
	}
	// The same call is often reached twice, as with and without a base path.
	sameCall := func(a, b *Route) bool {
		return a.Method == b.Method && a.Handler().Pos == b.Handler().Pos && len(a.Sites) > 0 && len(b.Sites) > 0 &&
			a.Sites[0] == b.Sites[0]
	}
	var routes []*Route
	for _, r := range a.found {
		known := func(o *Route) bool {
			return sameCall(o, r) && len(o.Doubts(RoutePart, BasePart)) == 0 &&
				strings.HasSuffix(o.Path, r.Path)
		}
		if len(r.Doubts(RoutePart, BasePart)) > 0 && slices.ContainsFunc(a.found, known) {
			continue
		}
		if !slices.ContainsFunc(routes, func(o *Route) bool {
			return o.Pattern() == r.Pattern() && o.Handler().Pos == r.Handler().Pos
		}) {
			routes = append(routes, r)
		}
	}
	return routes
}

// place adds the routes of a router.
func (a *assembly) place(on *router, at placing) {
	if slices.ContainsFunc(at.through, func(p passage) bool { return p.router == on }) {
		return
	}
	for _, r := range on.registrations {
		path := strings.TrimSuffix(at.prefix, "/") + r.path
		if at.bare && r.path == "/" && at.prefix != "" {
			path = at.prefix
		}
		for _, x := range a.served[r] {
			if len(x.forwards) == 0 && on.family != nil {
				a.add(r, x, path, at)
			}
			for _, f := range unique(x.forwards) {
				a.forward(passage{r, path, x.method, x.arguments}, f, at)
			}
		}
	}
}

// forward adds the routes of a router that a registration passes requests to.
func (a *assembly) forward(from passage, f forward, at placing) {
	next := placing{stripped: at.stripped + f.stripped, gapAt: at.gapAt, tree: at.tree}
	next.prefix, next.through = next.stripped, append(slices.Clone(at.through), from)
	if from.mounts && f.router.family == chi {
		next.prefix, next.bare = from.path, true
	}
	if strings.Contains(next.prefix, gap) && !next.gapAt.IsValid() {
		next.gapAt = from.site()
	}
	before := len(a.found)
	a.place(f.router, next)
	if len(a.found) > before || !from.subtree || len(f.router.registrations) == 0 {
		return
	}
	// No route fits, so the code must change the path in a way that was not seen.
	next.prefix, next.through = strings.TrimSuffix(strings.TrimSuffix(from.path, "*"), "/"), at.through
	a.place(f.router, next)
	for _, r := range a.found[before:] {
		a.note(r, RoutePart, from.site(), "how the prefix is taken off cannot be told")
	}
}

// admits reports whether a request for the path and method can come this way.
func (p passage) admits(method, path string) bool {
	if p.method != "" && method != "" && p.method != method {
		return false
	}
	if strings.Contains(p.path+path, gap) {
		return true
	}
	fixed := p.path
	if i := strings.IndexAny(fixed, "{:*"); i >= 0 {
		fixed = fixed[:i]
	} else if !p.subtree {
		return path == fixed
	}
	return strings.HasPrefix(path, fixed) || path+"/" == fixed && p.router.family != serveMux
}

func (a *assembly) add(r *registration, x *exchange, path string, at placing) {
	if !strings.HasPrefix(path, "/") && !strings.HasPrefix(path, gap) {
		path = "/" + path
	}
	made := &Route{
		Method: x.method, Subtree: r.subtree, ReadsPath: x.readsPath, Tree: at.tree, Sites: r.sites,
		Bare: at.bare && r.path == "/" || r.bare && r.path == r.prefix,
	}
	if r.within != nil {
		made.Package = r.within.pkg
	}
	arguments := slices.Clone(x.arguments)
	for _, p := range at.through {
		if !p.admits(x.method, path) {
			return
		}
		if made.Method == "" {
			made.Method = p.method
		}
		for _, read := range p.reads {
			inherited := *read
			inherited.Incidental = true
			arguments = append(arguments, &inherited)
		}
	}
	a.setPath(made, path, max(r.gapAt, at.gapAt), r.site())
	for _, l := range slices.Backward(x.chain) {
		if l.within.pkg.own {
			made.Handlers = append(made.Handlers, handlerOf(l))
		}
	}
	for _, l := range x.helpers {
		helper := handlerOf(l)
		helper.Sole = len(x.chain) > 0 && onlyCalls(x.chain[len(x.chain)-1].code, l.named)
		made.Helpers = append(made.Helpers, helper)
	}
	a.setArguments(made, arguments)
	a.setPayloads(made, x)
	made.Unsure = unique(made.Unsure)
	a.found = append(a.found, made)
}

func (r *Route) site() token.Pos {
	if len(r.Sites) == 0 {
		return token.NoPos
	}
	return r.Sites[0]
}
