package scan

import (
	"go/types"
	"slices"
	"strings"
)

// Limits on following calls.
const (
	maxDepth           = 120
	maxRecursion       = 6
	maxDetour          = 4
	maxImplementations = 16
	// A detour goes no further after detourSteps statements. After maxSteps in
	// all, no call is followed.
	detourSteps = 3000
	maxSteps    = 1_000_000
)

// takesStream reports whether fn takes a reader or a writer first, as a compressor does.
func takesStream(fn *types.Func) bool {
	params := fn.Signature().Params()
	return params.Len() > 0 &&
		(isNamed(params.At(0).Type(), "io", "Writer") || isNamed(params.At(0).Type(), "io", "Reader"))
}

// matters reports whether a call that gets v has to be followed.
func (m *machine) matters(v *value) bool {
	if m.exchange != nil {
		return holdsExchange(v, 3)
	}
	return slices.ContainsFunc(v.options(), func(v *value) bool {
		return v.kind == isRouter || v.kind == isBuilder || v.kind == isToolset || v.kind == isStripped ||
			v.kind == isFunction && isHandlerType(v.typ) || addsRoutes(v) ||
			v.kind == isList && slices.ContainsFunc(v.items, m.matters)
	})
}

// reportsError reports whether a call is given the reply to write and the error
// that is being handled. Most of a handler's calls are of that kind, and need not
// be followed.
func (m *machine) reportsError(c *call) bool {
	return m.exchange != nil && m.failing && slices.ContainsFunc(c.inputs(), answers) &&
		slices.ContainsFunc(c.args, func(v *value) bool { return isError(v.typ) && v.kind != isNil })
}

func (m *machine) mustFollow(c *call, d *declaration) bool {
	if m.exchange == nil && d.wires || slices.ContainsFunc(c.inputs(), m.matters) {
		return true
	}
	if !d.pkg.own {
		return m.exchange == nil && (familyOf(c.firstResult()) != nil ||
			isHandlerType(c.firstResult()) && slices.ContainsFunc(c.args, isCallable) ||
			slices.ContainsFunc(c.args, func(v *value) bool { return opensRouter(v, v.typ, 2) }))
	}
	return slices.ContainsFunc(c.inputs(), isCallable) && m.detour == 0 ||
		contains(c.firstResult(), 0, func(t types.Type) bool { return is[*types.Signature](t) || isHandlerType(t) })
}

func isCallable(v *value) bool { return v.find(isFunction) != nil || v.find(isEncoded) != nil }

// mayFollow reports whether a call's result may be worth a detour.
func (m *machine) mayFollow(c *call) bool {
	if m.detour >= maxDetour || m.detour > 0 && m.steps > m.detourStart+detourSteps {
		return false
	}
	result := c.firstResult()
	silent := is[*types.Tuple](result) || isError(result)
	onObject := c.receiver != nil && c.receiver.kind == isObject
	// Any constructor or setter may make what a router or a handler is built from.
	if m.exchange == nil {
		return m.detour == 0 || m.detour < maxDetour-1 && (!silent || onObject)
	}
	parses := isParsed(result) &&
		slices.ContainsFunc(c.inputs(), func(v *value) bool { return v.find(isArgument) != nil })
	encodes := (isBasic(result, types.IsString) || isBasic(elementOf(result), types.IsUnsigned)) &&
		slices.ContainsFunc(slices.Collect(c.declared.Signature().Params().Variables()), isAnyVar)
	switch {
	case parses || encodes || len(m.queryTexts(c.args...)) > 0:
		return true
	case is[*types.Basic](result): // it may make a key from constants
		return !slices.ContainsFunc(c.inputs(), func(v *value) bool { return v.kind != isConstant })
	case silent: // it may fill an envelope
		return onObject && contains(c.receiver.typ, 1, isAny) && m.detour == 0
	}
	// The static type of the result may not be all there is to know.
	pkg, _ := typeName(result)
	return types.IsInterface(result) && (pkg == "" || !isStandard(pkg)) || contains(result, 2, isAny) ||
		onObject && types.Identical(result, c.receiver.typ)
}

func isAnyVar(v *types.Var) bool { return isAny(v.Type()) }

// skip simulates a call that is not followed.
func (m *machine) skip(c *call) *value {
	for _, v := range c.inputs() {
		if !is[*types.Struct](v.typ) {
			m.forget(v, 4)
		}
	}
	if c.declared == nil || !isLogging(c.declared) {
		m.usedAsText(c.args...)
	}
	if c.declared == nil || !isLogging(c.declared) && !strings.HasPrefix(funcName(c.declared), "fmt.Print") {
		m.useQuery(c.inputs()...)
	}
	return nil
}

// unseen simulates a call of code that cannot be read.
func (m *machine) unseen(c *call, name string) *value {
	if m.exchange == nil {
		m.noteLostRouter(c, name)
		if c.declared != nil && !isLogging(c.declared) {
			m.noteForeignRouter(unknown(c.firstResult()), c.declared, c.pos)
			for _, arg := range c.args {
				if is[*types.Pointer](arg.typ) {
					m.lengthen(arg, 4)
				}
			}
		}
		m.skip(c)
		return wrapped(c)
	}
	if passed := wrapped(c); passed != nil {
		return passed
	}
	for _, arg := range c.args {
		if fn := arg.function; fn != nil && fn.literal != nil && !fn.early {
			m.perhaps(func() { m.enter(&call{function: fn, pos: c.pos, result: invalidType}, fn.within) })
		}
	}
	m.skip(c)
	return m.escape(c, name)
}

// wrapped returns the handler that a call of third-party middleware wraps, or nil.
func wrapped(c *call) *value {
	if !isHandlerType(c.firstResult()) {
		return nil
	}
	for _, arg := range c.args {
		if arg.kind != isUnknown && arg.kind != isNil && isHandlerType(arg.typ) && !takesMore(arg.typ) {
			return c.giving(behind("", arg, c.firstResult()))
		}
	}
	return nil
}

// takesMore reports whether t is a function that takes more than a handler does.
func takesMore(t types.Type) bool {
	sig, ok := t.Underlying().(*types.Signature)
	return ok && sig.Params().Len() > 2
}

func (m *machine) tooDeep(f *frame, c *call) bool {
	depth, repeats := 0, 0
	for outer := f.caller; outer != nil; outer = outer.caller {
		depth++
		if outer.code == f.code {
			repeats++
		}
	}
	if depth > maxDepth || m.steps > maxSteps {
		m.giveUp(c.pos)
		return true
	}
	nests := c.literal != nil && c.early || slices.ContainsFunc(c.inputs(), isCallable) ||
		c.declared != nil && c.declared.Name() == "ServeHTTP" || m.exchange == nil && f.within.wires
	if nests && m.exchange != nil {
		return repeats >= 3*maxRecursion
	}
	stops := repeats >= maxRecursion || repeats >= 1 && (!nests || m.detour > 0)
	takesRouter := slices.ContainsFunc(c.inputs(), func(v *value) bool { return v.kind == isRouter })
	if stops && takesRouter && m.exchange == nil {
		m.giveUp(c.pos)
	}
	return stops
}
