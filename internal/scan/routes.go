package scan

import (
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"github.com/portico/portico/internal/tool"
)

// otherMethod stands for a method that a handler does not look for.
const otherMethod = "OTHER"

// request runs a registration's middleware and handler.
func (m *machine) request(r *registration, method string) *exchange {
	x := &exchange{
		method: method, peeked: map[int]bool{}, carried: map[string]*value{},
		status: &cell{value: integer(200)}, contentType: &cell{value: unknown(stringType)},
	}
	m.frame = &frame{within: r.within, variables: map[types.Object]*cell{}}
	m.steps, m.failing = 0, false
	start, pos := m.open(), r.site()
	for _, middleware := range r.middleware {
		m.runMiddleware(x, middleware, r)
	}
	m.exchange = x
	for _, name := range r.queries {
		m.read(InQuery, text(name), stringType, pos)
	}
	m.serve(r.handler, pos)
	m.undo(start)
	m.exchange = nil
	return x
}

func (r *registration) site() token.Pos {
	if len(r.sites) == 0 {
		return token.NoPos
	}
	return r.sites[0]
}

// runMiddleware runs one of the host's own middleware, for the arguments that it reads.
func (m *machine) runMiddleware(x *exchange, middleware *value, r *registration) {
	fn := middleware.function
	if fn == nil || fn.literal != nil && !fn.within.pkg.own || fn.literal == nil && !m.ownPackages[fn.declared.Pkg()] {
		return
	}
	start := m.open()
	if !r.router.family.handlerLast {
		m.exchange = nil
		end := &value{kind: isFiles, typ: invalidType} // any handler will do
		middleware = m.callValue(middleware, call{pos: r.site(), args: []*value{end}, result: invalidType})
	}
	own := &exchange{
		method: x.method, peeked: map[int]bool{}, carried: x.carried, status: x.status, contentType: x.contentType,
	}
	if m.exchange = own; middleware != nil {
		m.serve(middleware, r.site())
	}
	m.undo(start)
	for _, a := range own.arguments {
		a.Incidental = a.In != InPath && (len(own.peeked) > 0 || a.In.isForm())
		if !slices.ContainsFunc(x.arguments, func(b *Argument) bool { return b.In == a.In && b.Name == a.Name }) {
			a.level, x.arguments = -1, append(x.arguments, a)
		}
	}
	// Middleware that decodes into a struct binds the body for the handler.
	for _, body := range own.bodies {
		if body.Media == JSON && is[*types.Struct](body.Type) && r.router.family.handlerLast {
			body.weak = true
			x.bodies = append(x.bodies, body)
		}
	}
}

// requests returns an exchange for each method that a registration serves.
func (m *machine) requests(r *registration) []*exchange {
	var all []*exchange
	for _, method := range r.methods {
		all = append(all, m.request(r, method))
	}
	if len(all) > 0 {
		return all
	}
	every := m.request(r, "")
	compared := slices.DeleteFunc(every.compared, func(s string) bool { return !slices.Contains(httpMethods, s) })
	if len(compared) == 0 || len(every.forwards) > 0 {
		return []*exchange{every}
	}
	succeeds := func(x *exchange) bool {
		return len(x.replies) > 0 || len(x.bodies) > 0 || len(x.doubts) > 0
	}
	other := m.request(r, otherMethod)
	for _, method := range compared {
		x := m.request(r, method)
		if method != "OPTIONS" && (!succeeds(other) || succeeds(x) && !x.isLike(other)) {
			all = append(all, x)
		}
	}
	if succeeds(other) || len(all) == 0 {
		other.method, all = "", append(all, other)
	}
	return all
}

// isLike reports whether two exchanges took the same course.
func (x *exchange) isLike(y *exchange) bool {
	return slices.EqualFunc(x.replies, y.replies, func(a, b reply) bool { return a.pos == b.pos }) &&
		len(x.bodies) == len(y.bodies) && slices.Equal(x.chain, y.chain)
}

// A placing says where a router's paths lie among the server's.
type placing struct {
	// stripped is the prefix that is gone from the request's path, and prefix the
	// one that the router does not see.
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
		r.Unsure = append(r.Unsure, Doubt{RoutePart, "how the prefix is taken off cannot be told", a.Position(from.site())})
	}
}

var wildcard = regexp.MustCompile(`\{([^/:}.$]+)(?:\.\.\.|:(?:[^{}]|\{[^{}]*\})*)?\}|(?:^|/)[:*]([\pL\pN_-]+)`)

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
		made.Helpers = append(made.Helpers, handlerOf(l))
	}
	a.setArguments(made, arguments)
	a.setPayloads(made, x)
	made.Unsure = unique(made.Unsure)
	a.found = append(a.found, made)
}

func (a *assembly) setPath(r *Route, path string, gapAt, site token.Pos) {
	if !gapAt.IsValid() {
		gapAt = site
	}
	if rest := strings.TrimLeft(strings.TrimPrefix(path, "/"), gap); len(rest) < len(strings.TrimPrefix(path, "/")) &&
		strings.HasPrefix(rest, "/") {
		if path = rest; a.base != nil {
			path = strings.TrimSuffix(*a.base, "/") + rest
		} else {
			r.Unsure = append(r.Unsure, Doubt{BasePart, "the path follows a prefix that is set at run time", a.Position(gapAt)})
		}
	}
	if strings.Contains(path, gap) {
		r.Unsure = append(r.Unsure, Doubt{RoutePart, "a part of the path is set at run time", a.Position(gapAt)})
	}
	if strings.Contains(r.Method, gap) {
		r.Method = ""
		r.Unsure = append(r.Unsure, Doubt{RoutePart, "the method is set at run time", a.Position(site)})
	}
	r.Path = strings.ReplaceAll(path, gap, "{?}")
}

func handlerOf(l link) Handler {
	d := l.within
	h := Handler{Name: d.object.Name(), Package: d.pkg, Doc: d.doc, Pos: d.node.Pos(), Named: l.named}
	if fn, ok := d.object.(*types.Func); ok && fn.Signature().Recv() != nil {
		_, receiver := typeName(fn.Signature().Recv().Type())
		h.Name = receiver + "." + h.Name
	}
	h.Name = d.pkg.Types.Name() + "." + h.Name
	if l.code != d.node && d.wires {
		h.Doc, h.Pos, h.Inline = nil, l.code.Pos(), true
	}
	return h
}

// setArguments gives r an argument for each wildcard of its path, and then the others that are read.
func (a *assembly) setArguments(r *Route, reads []*Argument) {
	add := func(read Argument) {
		if !slices.ContainsFunc(r.Arguments, func(o *Argument) bool { return o.In == read.In && o.Name == read.Name }) {
			read.finish()
			r.Arguments = append(r.Arguments, &read)
		}
	}
	var names []string
	for _, match := range wildcard.FindAllStringSubmatch(r.Path, -1) {
		names = append(names, match[1]+match[2])
	}
	for _, name := range names {
		read := Argument{In: InPath, Name: name}
		if i := slices.IndexFunc(reads, func(o *Argument) bool { return o.In == InPath && o.Name == name }); i >= 0 {
			read = *reads[i]
		}
		read.Incidental, read.List, read.Comma = false, false, false
		add(read)
	}
	for _, read := range reads {
		if read.In == InPath {
			continue
		}
		read := *read
		read.Incidental = read.Incidental || read.In == InQuery && tool.IsCredentialHeader(read.Name) &&
			slices.ContainsFunc(reads, func(o *Argument) bool { return o.In == InHeader && strings.EqualFold(o.Name, read.Name) })
		add(read)
	}
}

func (a *assembly) setPayloads(r *Route, x *exchange) {
	for _, d := range x.doubts {
		r.Unsure = append(r.Unsure, d.Doubt)
	}
	bodies := x.bodies
	if members := append(r.In(inForm), r.In(inEither)...); len(members) > 0 {
		form := Payload{Media: Form, Members: members, ContentType: "application/x-www-form-urlencoded", pos: r.site()}
		if slices.ContainsFunc(members, (*Argument).IsFile) {
			form.ContentType = "multipart/form-data"
		}
		// A client that sends JSON can only put a form's values in the query.
		if slices.ContainsFunc(bodies, isJSON) && !slices.ContainsFunc(members, (*Argument).IsFile) {
			for _, member := range r.In(inEither) {
				member.In = InQuery
			}
		} else {
			bodies = append(slices.Clone(bodies), form)
		}
	}
	r.Arguments = slices.DeleteFunc(r.Arguments, func(a *Argument) bool { return a.In.isForm() })
	if slices.ContainsFunc(bodies, isJSON) {
		bodies = slices.DeleteFunc(slices.Clone(bodies), func(p Payload) bool { return p.Media == Bytes })
	}
	if r.Method == "GET" || r.Method == "HEAD" {
		bodies = nil
	}
	r.Body = a.theOne(r, BodyPart, distinct(bodies))
	replies, around := x.successes()
	for _, p := range around {
		r.Unsure = append(r.Unsure, Doubt{ReplyPart, "middleware may send " + p.String() + " instead", a.Position(p.pos)})
	}
	r.Reply = a.theOne(r, ReplyPart, replies)
	if len(replies) > 1 {
		r.Replies = replies
	}
	if r.Reply.Media == JSON && types.IsInterface(r.Reply.Type) && !r.Reply.weak {
		r.Unsure = append(r.Unsure, Doubt{ReplyPart, "the type that is encoded cannot be told", a.Position(r.Reply.pos)})
	}
	r.MayBeEmpty = x.mayBeEmpty
}

func isJSON(p Payload) bool { return p.Media == JSON }

func (r *Route) site() token.Pos {
	if len(r.Sites) == 0 {
		return token.NoPos
	}
	return r.Sites[0]
}

// theOne returns the only payload. Of several it returns the last that has a
// type, with a doubt.
func (a *assembly) theOne(r *Route, part Part, all []Payload) Payload {
	if len(all) == 0 {
		return Payload{Media: None}
	}
	one := all[len(all)-1]
	if len(all) == 1 {
		return one
	}
	var names []string
	for _, p := range all {
		names = append(names, p.String())
		if p.Media == JSON && !types.IsInterface(p.Type) {
			one = p
		}
	}
	r.Unsure = append(r.Unsure, Doubt{part, "it is one of " + strings.Join(names, ", "), a.Position(one.pos)})
	return one
}
