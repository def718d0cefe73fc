package scan

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
)

// A link is a handler, or middleware around one.
type link struct {
	within *declaration
	code   ast.Node
	named  token.Pos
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

// leaveLevel reclassifies all that the current level has done so far as the work
// of middleware. Its replies count as refusals. The query values that it read
// count as arguments of the route, unless it also read headers, as code that
// finds a credential or a tenant does.
func (m *machine) leaveLevel() {
	x := m.exchange
	x.replies = slices.DeleteFunc(x.replies, func(r reply) bool { return r.level == x.level })
	x.fallbacks = slices.DeleteFunc(x.fallbacks, func(r reply) bool { return r.level == x.level })
	x.doubts = slices.DeleteFunc(x.doubts, func(d levelDoubt) bool { return d.level == x.level })
	for _, a := range x.arguments {
		if a.level == x.level && a.In != InPath && !a.bound && (x.peeked[x.level] || a.In.isForm()) {
			a.Incidental = true
		}
	}
}

// onlyCalls reports whether the code at n does nothing on the way to the call of
// the function that is named at pos, or after it, but choose that way.
func onlyCalls(n ast.Node, pos token.Pos) bool {
	if n == nil || pos < n.Pos() || pos >= n.End() {
		return false
	}
	var list []ast.Stmt
	switch n := n.(type) {
	case *ast.CallExpr:
		return pos < n.Lparen
	case *ast.FuncDecl:
		return onlyCalls(n.Body, pos)
	case *ast.FuncLit:
		return onlyCalls(n.Body, pos)
	case *ast.ExprStmt:
		return onlyCalls(n.X, pos)
	case *ast.ReturnStmt:
		return len(n.Results) == 1 && onlyCalls(n.Results[0], pos)
	case *ast.IfStmt:
		return n.Init == nil && (onlyCalls(n.Body, pos) || onlyCalls(n.Else, pos))
	case *ast.SwitchStmt:
		return n.Init == nil && slices.ContainsFunc(n.Body.List, func(s ast.Stmt) bool { return onlyCalls(s, pos) })
	case *ast.BlockStmt:
		list = n.List
	case *ast.CaseClause:
		list = n.Body
	}
	return len(list) == 1 && onlyCalls(list[0], pos)
}
