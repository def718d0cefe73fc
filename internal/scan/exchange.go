package scan

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// An exchange is one request to one route, and what its handler does with it.
type exchange struct {
	// method is "" when any is served. compared are then those that the code looks for.
	method   string
	compared []string

	status      *cell
	contentType *cell

	arguments []*Argument
	bodies    []Payload
	replies   []reply
	doubts    []levelDoubt
	// forwards are the routers that the request is passed to.
	forwards []forward
	stripped string

	// carried are the parts of the exchange that are put in a context, by key.
	carried map[string]*value

	readsPath bool
	// mayBeEmpty says that some path sets a status that has no body.
	mayBeEmpty bool

	// level counts the handlers that the request has passed through, and chain
	// holds those on the way to the innermost one.
	level   int
	open    []link
	chain   []link
	helpers []link       // the other functions that get the reply to write
	peeked  map[int]bool // the levels that read a header or a cookie
}

// A link is a handler, or middleware around one.
type link struct {
	within *declaration
	code   ast.Node
	named  token.Pos
}

type levelDoubt struct {
	Doubt
	level int
}

type forward struct {
	router   *router
	stripped string
}

// roleOf returns the part of an exchange that a type stands for.
func roleOf(t types.Type) kind {
	switch pkg, name := typeName(t); {
	case name == "Request" && pkg == "net/http":
		return isRequest
	case name == "ResponseWriter" && (pkg == "net/http" || pkg == ginPackage), name == "Response" && pkg == echoPackage:
		return isWriter
	case name == "Context" && (pkg == ginPackage || pkg == echoPackage):
		return isContext
	}
	return isUnknown
}

// holdsExchange reports whether a part of the exchange can be reached from v.
func holdsExchange(v *value, depth int) bool {
	switch v.kind {
	case isUnion:
		return slices.ContainsFunc(v.items, func(v *value) bool { return holdsExchange(v, depth) })
	case isPointer:
		return depth > 0 && holdsExchange(v.target.value, depth-1)
	case isObject:
		for _, c := range v.object.cells {
			if depth > 0 && holdsExchange(c.value, depth-1) {
				return true
			}
		}
		if !v.object.open {
			return false
		}
		fallthrough
	case isUnknown:
		if iface, ok := v.typ.Underlying().(*types.Interface); ok {
			return slices.ContainsFunc(slices.Collect(iface.EmbeddedTypes()), hasRole)
		}
		return depth > 0 && !isNamed(v.typ, "net/http", "Response") && contains(v.typ, 1, hasRole)
	}
	return v.kind >= isRequest
}

func hasRole(t types.Type) bool { return roleOf(t) != isUnknown }

// writes reports whether writing to v writes the reply.
func writes(v *value) bool {
	return slices.ContainsFunc(v.options(), func(v *value) bool {
		return v.kind == isWriter || v.kind == isObject && methodOf(v.typ, "Write") != nil && holdsExchange(v, 3)
	})
}

// answers reports whether a function that gets v can write the reply.
func answers(v *value) bool { return writes(v) || v.kind == isContext }

func (m *machine) newDoubt(part Part, pos token.Pos, reason string) Doubt {
	return Doubt{part, reason, m.Position(m.ownSite(pos))}
}

func (m *machine) doubt(part Part, pos token.Pos, format string, args ...any) {
	if x := m.exchange; x != nil && !m.failing && part != "" {
		x.doubts = append(x.doubts, levelDoubt{m.newDoubt(part, pos, fmt.Sprintf(format, args...)), x.level})
	}
}

// serve passes the request to a handler.
func (m *machine) serve(handler *value, pos token.Pos, args ...*value) *value {
	x, options := m.exchange, handler.options()
	if x == nil {
		return nil
	}
	var result *value
	m.fork(len(options), func(i int) {
		switch h := options[i]; {
		case h.kind == isRouter:
			x.forwards = append(x.forwards, forward{h.group.router, x.stripped})
		case h.kind == isStripped:
			outer := x.stripped
			x.stripped += constant.StringVal(h.constant)
			result = join(result, m.serve(h.inner, pos))
			x.stripped = outer
		case h.kind == isFiles:
			m.leaveLevel()
			m.emit(Payload{Media: Bytes}, pos)
		case h.kind == isFunction && (methodOf(h.typ, "ServeHTTP") == nil || !m.servesItself(h.typ)):
			c := call{pos: pos, result: invalidType, via: byVariable, args: args}
			if sig, ok := h.typ.Underlying().(*types.Signature); ok && len(args) != sig.Params().Len() {
				c.args = nil
				for param := range sig.Params().Variables() {
					c.args = append(c.args, m.recognise(unknown(param.Type()), pos))
				}
			}
			result = join(result, m.callValue(h, c))
		case h.kind != isNil:
			if len(args) != 2 {
				args = []*value{{kind: isWriter, typ: invalidType}, {kind: isRequest, typ: invalidType}}
			}
			if !m.servesItself(h.typ) {
				m.leaveLevel()
				m.doubt(HandlerPart, pos, "its handler cannot be read")
				return
			}
			m.callMethod(h, "ServeHTTP", call{pos: pos, result: invalidType, via: byVariable, args: args})
		}
	})
	return result
}

// servesItself reports whether t has a ServeHTTP method whose source is at hand.
func (m *machine) servesItself(t types.Type) bool {
	method := methodOf(t, "ServeHTTP")
	if method == nil {
		return false
	}
	return m.declarations[method.Origin()] != nil || is[*types.Struct](deref(t)) && m.isOwnType(t)
}

func (m *machine) isOwnType(t types.Type) bool {
	named, ok := types.Unalias(deref(t)).(*types.Named)
	return ok && m.ownPackages[named.Obj().Pkg()]
}

// handOver runs a call. If it passes the request on to the next handler, what
// has run so far at this level was middleware or an adapter.
func (m *machine) handOver(c *call, d *declaration, run func() *value) *value {
	x := m.exchange
	if x != nil && d.pkg.own && c.literal == nil && !m.failing && slices.ContainsFunc(c.args, answers) {
		x.helpers = append(x.helpers, link{d, d.node, c.named})
	}
	if x == nil || !m.isHandOver(c) {
		return run()
	}
	next := link{d, d.node, c.named}
	if c.literal != nil {
		next.code = c.literal
	}
	outer := x.level
	if slices.ContainsFunc(c.args, answers) ||
		slices.ContainsFunc(c.args, func(v *value) bool { return v.kind == isObject && holdsExchange(v, 2) }) {
		m.leaveLevel()
		x.level++
	}
	x.open = append(x.open, next)
	if len(x.open) >= len(x.chain) {
		x.chain = slices.Clone(x.open)
	}
	defer func() { x.level, x.open = outer, x.open[:len(x.open)-1] }()
	return run()
}

func (m *machine) isHandOver(c *call) bool {
	serves := c.declared != nil && c.declared.Name() == "ServeHTTP"
	// Generated wrappers call the method of the same name on the host's type.
	if x := m.exchange; c.declared != nil && c.receiver != nil && m.frame.code == x.innermost() && len(x.open) > 0 &&
		c.declared.Name() == m.frame.within.object.Name() && !m.failing && slices.ContainsFunc(c.args, answers) {
		return true
	}
	if c.via == byName || !c.early && !serves || m.failing || m.detour > 0 || isBasic(c.result, types.IsBoolean) {
		return false
	}
	// A closure that a handler's own factory made is its helper.
	if open := m.exchange.open; c.literal != nil && len(open) > 0 && c.within == m.frame.within &&
		!slices.ContainsFunc(c.args, answers) {
		return false
	}
	takesContext := false
	for _, arg := range c.args {
		if isError(arg.typ) {
			return false
		}
		takesContext = takesContext || isNamed(arg.typ, "context", "Context") || holdsExchange(arg, 2)
	}
	if c.via == byField {
		return len(c.args) > 0 && (writes(c.args[0]) || c.args[0].kind == isContext) ||
			takesContext && m.frame.code == m.exchange.innermost() && m.frame.within.object.Name() == "ServeHTTP"
	}
	return takesContext
}

func (x *exchange) innermost() ast.Node {
	if len(x.open) == 0 {
		return nil
	}
	return x.open[len(x.open)-1].code
}

// handlerSite returns pos, or the call in the innermost handler that leads to it.
func (m *machine) handlerSite(pos token.Pos) token.Pos {
	site := pos
	for f := m.frame; f != nil; f = f.caller {
		if f.code == m.exchange.innermost() && f.within.pkg.own {
			return site
		}
		site = f.site
	}
	return m.ownSite(pos)
}

// leaveLevel treats what the current level has done so far as middleware's doing.
// Its replies are refusals. Its query values are arguments of the route, unless
// it also looks at headers, as code that finds a credential or a tenant does.
func (m *machine) leaveLevel() {
	x := m.exchange
	x.replies = slices.DeleteFunc(x.replies, func(r reply) bool { return r.level == x.level })
	x.doubts = slices.DeleteFunc(x.doubts, func(d levelDoubt) bool { return d.level == x.level })
	for _, a := range x.arguments {
		if a.level == x.level && a.In != InPath && !a.bound && (x.peeked[x.level] || a.In.isForm()) {
			a.Incidental = true
		}
	}
}

// exchangeField returns a field of a part of the exchange.
func (m *machine) exchangeField(owner *value, field *types.Var) *value {
	x, t := m.exchange, field.Type()
	switch name := field.Name(); {
	case owner.kind == isURL && (name == "Path" || name == "RawPath"):
		x.readsPath = true
	case owner.kind == isURL && name == "RawQuery":
		return &value{kind: isURL, typ: t}
	case owner.kind == isContext && name == "Params":
		return values(InPath, t)
	case owner.kind != isRequest:
		return m.recognise(unknown(t), field.Pos())
	case name == "URL":
		return &value{kind: isURL, typ: t}
	case name == "Header":
		return values(InHeader, t)
	case name == "Form", name == "MultipartForm":
		return values(x.formOrQuery(), t)
	case name == "PostForm":
		return values(inForm, t)
	case name == "Body":
		return &value{kind: isBody, typ: t}
	case name == "Method" && x.method != "":
		return text(x.method)
	case name == "Method":
		return &value{kind: isMethod, typ: t}
	}
	return unknown(t)
}

// carry records a value that is put in a context, if it holds a part of the exchange.
func (x *exchange) carry(key, v *value) {
	if holdsExchange(v, 3) {
		x.carried[contextKey(key)] = v
	}
}

func contextKey(key *value) string { return fmt.Sprint(key.typ, key.constant) }

// takesBody reports whether the request's method usually comes with a body.
func (x *exchange) takesBody() bool {
	return !slices.Contains([]string{"GET", "HEAD", "DELETE"}, x.method)
}

// formOrQuery returns where a client would put a value that may be in either.
func (x *exchange) formOrQuery() Place {
	if x.takesBody() && x.method != "" {
		return inEither
	}
	return InQuery
}

// escape records the parts of the exchange that go to code which cannot be read.
func (m *machine) escape(c *call, name string) *value {
	pkg, result := "", c.firstResult()
	if c.declared != nil {
		pkg = packageOf(c.declared)
	}
	if c.declared != nil && (isLogging(c.declared) || pkg == porticoModule+"/caller") {
		return nil
	}
	harmless := c.declared != nil && (isStandard(pkg) || isDescribed(pkg))
	for i, arg := range c.args {
		var param types.Type = invalidType
		if c.declared != nil && c.declared.Signature().Params().Len() > 0 {
			params := c.declared.Signature().Params()
			param = params.At(min(i, params.Len()-1)).Type()
		}
		switch {
		case isNamed(param, "context", "Context"):
			continue
		case writes(arg) && methodOf(result, "Write") != nil:
			return c.giving(&value{kind: isWriter, typ: result})
		case writes(arg) && isNamed(param, "io", "Writer") && c.declared.Name() == "Reset":
			continue // a compressor from a pool, which gets what the plain path writes
		case writes(arg) && isNamed(param, "io", "Writer"):
			m.emit(Payload{Media: Bytes}, c.pos)
		case arg.find(isBody) != nil && methodOf(result, "Read") != nil:
			return c.giving(&value{kind: isBody, typ: result})
		case arg.find(isBody) != nil && !harmless && is[*types.Slice](arg.typ):
			m.doubt(BodyPart, c.pos, "it passes the body to %s", name)
		case arg.find(isBody) != nil && !is[*types.Basic](result) && pkg != "bytes" && pkg != "strings":
			m.noteBody(rawBody(pkg), c.pos)
		case harmless:
			continue
		case writes(arg) || arg.kind == isContext:
			m.doubt(ReplyPart, c.pos, "it passes the reply to %s", name)
		case arg.kind == isRequest:
			m.doubt(QueryPart, c.pos, "it passes the request to %s", name)
			if m.exchange.takesBody() {
				m.doubt(BodyPart, c.pos, "it passes the request to %s", name)
			}
		case arg.kind == isValues:
			m.doubt(arg.part(), c.pos, "it passes the %s values to %s", arg.place(), name)
		}
	}
	return nil
}

func isLogging(fn *types.Func) bool {
	pkg := packageOf(fn)
	last := pkg[strings.LastIndex(pkg, "/")+1:]
	return strings.HasSuffix(last, "log") && !strings.HasSuffix(last, "alog") && last != "blog" ||
		strings.HasPrefix(last, "logg") || last == "logrus" || last == "zap" || last == "errors" ||
		strings.HasPrefix(pkg, "go.opentelemetry.io/") || funcName(fn) == "fmt.Errorf"
}
