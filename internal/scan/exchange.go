package scan

import (
	"fmt"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// An exchange is one request to one route, and what its handler does with it.
type exchange struct {
	// method is "" for a route that serves any method. compared then lists the methods that the
	// code checks for.
	method   string
	compared []string

	status      *cell
	contentType *cell

	arguments []*Argument
	bodies    []Payload
	replies   []reply
	doubts    []levelDoubt
	// fallbacks are the replies that may be a success, though they come from code that handles an error.
	fallbacks []reply
	// streams are the reply, and then each decoder of the body.
	streams []*stream
	// forwards are the routers that the request is passed to.
	forwards []forward
	stripped string

	// carried are the parts of the exchange that are put in a context, by key.
	carried map[string]*value

	readsPath    bool
	hasQueryText bool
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

type levelDoubt struct {
	Doubt
	level int
	query *queryText // the text that it is about, or nil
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
		x.doubts = append(x.doubts, levelDoubt{m.newDoubt(part, pos, fmt.Sprintf(format, args...)), x.level, nil})
	}
}

// exchangeField returns a field of a part of the exchange.
func (m *machine) exchangeField(owner *value, field *types.Var) *value {
	x, t := m.exchange, field.Type()
	switch name := field.Name(); {
	case owner.kind == isURL && (name == "Path" || name == "RawPath"):
		x.readsPath = true
	case owner.kind == isURL && name == "RawQuery":
		return m.queryAsText(t, token.NoPos, readsRawQuery)
	case owner.kind == isContext && name == "Params":
		return values(InPath, t)
	case owner.kind != isRequest:
		return m.recognise(unknown(t), field.Pos())
	case name == "URL":
		return &value{kind: isURL, typ: t}
	case name == "RequestURI":
		return m.urlAsText(t, token.NoPos)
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
	// The tables cover the standard library and the routers, except for these handlers.
	serves := pkg == "net/http/pprof" || pkg == "net/http/cgi"
	harmless := c.declared != nil && (isStandard(pkg) || isDescribed(pkg)) && !serves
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
