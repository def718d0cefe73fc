package scan

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// A call is a function value about to be called.
type call struct {
	*function
	pos token.Pos
	// args are the arguments, with those of a variadic parameter one by one.
	args []*value
	// loose says that the variadic arguments may be missing or repeated.
	loose  bool
	result types.Type
	via    source
}

// A source is how the code got hold of the function that it calls.
type source uint8

const (
	byName source = iota
	byField
	byVariable
)

func (c *call) arg(i int) *value {
	if i < 0 || i >= len(c.args) {
		return unknown(invalidType)
	}
	return c.args[i]
}

// inputs returns the receiver, if there is one, and the arguments.
func (c *call) inputs() []*value {
	if c.receiver == nil {
		return c.args
	}
	return append([]*value{c.receiver}, c.args...)
}

// firstResult returns the type of the first result.
func (c *call) firstResult() types.Type { return unknown(c.result).at(0).typ }

// giving returns the call's results, with v as the first one.
func (c *call) giving(v *value) *value {
	results, ok := c.result.(*types.Tuple)
	if !ok {
		return v
	}
	items := []*value{v.as(c.firstResult())}
	for i := 1; i < results.Len(); i++ {
		items = append(items, unknown(results.At(i).Type()))
	}
	return tuple(items...)
}

func (m *machine) callExpr(e *ast.CallExpr, t types.Type) *value {
	callee := ast.Unparen(e.Fun)
	if m.info().Types[callee].IsType() {
		return m.convert(m.eval(e.Args[0]), t)
	}
	if m.info().Types[callee].IsBuiltin() {
		return m.builtin(types.ExprString(callee), e, t)
	}
	return m.callValue(m.operands(e, t))
}

// prepare evaluates the operands of a deferred call.
func (m *machine) prepare(e *ast.CallExpr) func() {
	if m.info().Types[ast.Unparen(e.Fun)].IsBuiltin() {
		return func() {}
	}
	callee, c := m.operands(e, invalidType)
	return func() { m.callValue(callee, c) }
}

func (m *machine) operands(e *ast.CallExpr, t types.Type) (*value, call) {
	callee, c := m.eval(e.Fun), call{pos: e.Pos(), result: t, via: m.sourceOf(e.Fun)}
	n := len(e.Args)
	if n == 1 {
		if results, ok := m.info().TypeOf(e.Args[0]).(*types.Tuple); ok {
			n = results.Len()
		}
	}
	c.args = m.evalAll(e.Args, n)
	if e.Ellipsis.IsValid() {
		rest := m.appended(c.args[n-1:], true, c.args[n-1].typ)
		c.args, c.loose = append(c.args[:n-1], rest.items...), rest.loose
	}
	// A gin context that is passed as a context.Context is treated as a plain context.
	if sig, ok := callee.typ.Underlying().(*types.Signature); ok && len(c.args) > 0 && sig.Params().Len() > 0 {
		if t := sig.Params().At(0).Type(); isNamed(t, "context", "Context") && holdsExchange(c.args[0], 1) {
			c.args[0] = unknown(t)
		}
	}
	return callee, c
}

func (m *machine) sourceOf(callee ast.Expr) source {
	switch e := ast.Unparen(callee).(type) {
	case *ast.Ident:
		if v, ok := m.info().Uses[e].(*types.Var); ok && !isGlobal(v) {
			return byVariable
		}
	case *ast.SelectorExpr:
		if v, ok := m.info().Uses[e.Sel].(*types.Var); ok && v.IsField() {
			return byField
		}
		if e.Sel.Name == "ServeHTTP" {
			return byVariable
		}
	case *ast.CallExpr:
		return byVariable
	case *ast.IndexExpr:
		if !is[*types.Signature](m.typeOf(e.X)) {
			return byVariable
		}
	}
	return byName
}

// callValue calls each function that callee may be.
func (m *machine) callValue(callee *value, c call) *value {
	options := slices.DeleteFunc(slices.Clone(callee.options()), func(v *value) bool { return v.kind == isNil })
	if m.left || len(options) == 0 {
		return nil
	}
	var result *value
	m.fork(len(options), func(i int) {
		c := c
		var v *value
		if c.function = options[i].function; c.function != nil {
			v = m.call(&c)
		} else if k := options[i].kind; k == isFiles || k == isStripped {
			m.serve(options[i], c.pos)
		} else {
			c.function = new(function)
			v = m.unseen(&c, "a function that cannot be told")
		}
		if v == nil {
			v = unknown(c.result)
		}
		if !m.left {
			result = join(result, v)
		}
	})
	return result
}

// callMethod calls the named method of v, if it has one.
func (m *machine) callMethod(v *value, name string, c call) *value {
	bound := v.each(func(receiver *value) *value {
		if method := methodOf(receiver.typ, name); method != nil {
			return m.method(receiver, method)
		}
		return nil
	})
	if bound == nil {
		return nil
	}
	return m.callValue(bound, c)
}

// call returns the call's results, or nil if nothing is known of them.
func (m *machine) call(c *call) *value {
	if c.literal != nil {
		return m.handOver(c, c.within, func() *value { return m.enter(c, c.within) })
	}
	if c.receiver == nil && c.declared.Signature().Recv() != nil && len(c.args) > 0 { // a method expression
		receiver, method := c.args[0], c.declared
		c.args = c.args[1:]
		return m.callMethod(receiver, method.Name(), *c)
	}
	d := m.declarations[c.declared]
	if d == nil || !d.pkg.own {
		if result, described := m.library(c); described {
			return result
		}
	}
	if c.declared.Name() == "WriteHeader" && m.exchange != nil && c.receiver != nil && writes(c.receiver) {
		m.setStatus(c.arg(0), c.pos) // a wrapper may pass it on only later
		return nil
	}
	if isAbstract(c.declared) {
		return m.dispatch(c)
	}
	if d == nil || !d.pkg.own && takesStream(c.declared) {
		return m.unseen(c, c.declared.FullName())
	}
	if m.reportsError(c) {
		m.setStatus(integer(500), c.pos)
		return nil
	}
	if m.mustFollow(c, d) {
		defer m.expectRoutes(c, d)()
		return m.handOver(c, d, func() *value { return m.enter(c, d) })
	}
	return m.handOver(c, d, func() *value {
		if !d.pkg.own || !m.mayFollow(c) {
			return m.skip(c)
		}
		if m.detour == 0 {
			m.detourStart = m.steps
		}
		m.detour++
		defer func() { m.detour-- }()
		return m.enter(c, d)
	})
}

// dispatch calls a method of an interface whose dynamic type is not known, on
// each of the host's types that has it.
func (m *machine) dispatch(c *call) *value {
	found := m.implementations(c.declared, c.receiver.typ)
	wanted := slices.ContainsFunc(c.args, m.matters) ||
		m.exchange == nil && slices.ContainsFunc(m.meanings(c.declared), func(d *declaration) bool { return d.wires })
	if m.exchange != nil && len(found) > maxImplementations || !wanted && (len(found) > 3 || !m.mayFollow(c)) {
		found = nil
	}
	var callee *value
	for _, t := range found {
		bound := m.method(unknown(t), c.declared)
		if m.exchange == nil && wanted && len(found) > 1 {
			m.postponed = append(m.postponed, postponed{bound, *c, m.frame})
			continue
		}
		callee = join(callee, bound)
	}
	if len(found) == 0 {
		return m.unseen(c, c.declared.FullName())
	}
	if callee == nil {
		return nil
	}
	return m.callValue(callee, *c)
}

// enter runs a function's body.
func (m *machine) enter(c *call, d *declaration) *value {
	f := &frame{
		caller: m.frame, site: c.pos, within: d, variables: map[types.Object]*cell{},
		captured: c.captured, typeArguments: c.typeArguments,
	}
	var body *ast.BlockStmt
	if c.literal != nil {
		f.code, body = c.literal, c.literal.Body
		f.signature, _ = d.pkg.Info.TypeOf(c.literal).(*types.Signature)
	} else {
		f.code, body, f.signature = d.fn, d.fn.Body, c.declared.Signature()
	}
	if f.signature == nil || m.tooDeep(f, c) {
		return m.skip(c)
	}
	m.frame, m.ran[f.code] = f, true
	f.end = m.open()
	m.bind(c)
	m.run(body.List)
	f.returned = len(f.deferred) == 0
	m.merge(f.end)
	for _, deferred := range slices.Backward(f.deferred) {
		deferred()
	}
	m.frame, f.returned = f.caller, true
	return f.results()
}

func (m *machine) bind(c *call) {
	f := m.frame
	if recv := f.signature.Recv(); recv != nil && c.receiver != nil {
		receiver := c.receiver
		if receiver.kind == isPointer && !is[*types.Pointer](recv.Type()) {
			receiver = receiver.target.value
		}
		m.define(recv, receiver)
	}
	params := f.signature.Params()
	for i := range params.Len() {
		v := c.arg(i)
		if f.signature.Variadic() && i == params.Len()-1 && i <= len(c.args) {
			v = &value{kind: isList, typ: invalidType, loose: c.loose}
			for _, item := range c.args[i:] {
				v.items = append(v.items, item.as(f.typeArguments.apply(elementOf(params.At(i).Type()))))
			}
		}
		m.define(params.At(i), v)
	}
	for result := range f.signature.Results().Variables() {
		if result.Name() != "" {
			m.define(result, zero(f.typeArguments.apply(result.Type())))
		}
	}
}

// results returns the call's results. If the function can succeed, the values
// that it returns with an error are left out.
func (f *frame) results() *value {
	all := f.result
	if all == nil {
		all = f.failure
	} else if f.failure != nil {
		last := len(all.items) - 1
		all = tuple(append(slices.Clone(all.items[:last]), join(all.at(last), f.failure.at(last)))...)
	}
	if all == nil {
		return nil
	}
	if f.fallbackFor != nil && all.at(0).source() == f.fallbackFor {
		f.fallbackFor.setDefault(f.fallback)
	}
	if len(all.items) == 1 {
		return all.items[0]
	}
	return all
}

// stop ends a path that panics or exits. What it has wired still counts.
func (m *machine) stop() {
	if m.exchange == nil && m.frame.end != nil && !m.failing {
		m.arrive(m.frame.end)
	}
	m.left = true
}
