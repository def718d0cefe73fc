package scan

import (
	"go/types"
	"slices"
)

// otherMethod stands for a method that a handler does not look for.
const otherMethod = "OTHER"

// request runs a registration's middleware and handler.
func (m *machine) request(r *registration, method string) *exchange {
	x := &exchange{
		method: method, peeked: map[int]bool{}, carried: map[string]*value{},
		status: &cell{value: integer(200)}, contentType: &cell{value: unknown(stringType)},
		streams: []*stream{newStream(ReplyPart)},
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
	x.doubts = slices.DeleteFunc(x.doubts, levelDoubt.isSettled)
	return x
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
		streams: []*stream{newStream(ReplyPart)},
	}
	if m.exchange = own; middleware != nil {
		m.serve(middleware, r.site())
	}
	m.undo(start)
	for _, a := range own.arguments {
		a.Incidental = a.In != InPath && (len(own.peeked) > 0 || a.In.isForm())
		if !slices.ContainsFunc(x.arguments, a.Is) {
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
