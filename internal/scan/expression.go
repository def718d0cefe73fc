package scan

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"maps"
)

// eval returns what is known of an expression. It is never nil.
func (m *machine) eval(e ast.Expr) *value {
	t := m.typeOf(e)
	known := m.info().Types[e]
	switch {
	case known.Value != nil:
		return &value{kind: isConstant, typ: types.Default(t), constant: known.Value}
	case known.IsNil():
		return &value{kind: isNil, typ: t}
	}
	v := m.compute(e, t)
	if v == nil {
		v = unknown(t)
	}
	if _, several := t.(*types.Tuple); several {
		return v
	}
	return m.recognise(v.as(t), e.Pos())
}

// recognise tells a router or a part of the exchange by its type alone.
func (m *machine) recognise(v *value, pos token.Pos) *value {
	if v.kind == isObject && v.object.open && m.exchange != nil && roleOf(v.typ) == isRequest {
		return &value{kind: isRequest, typ: v.typ} // a copy of it
	}
	if v.kind != isUnknown {
		return v
	}
	if m.exchange == nil {
		return m.strayRouter(v, pos)
	}
	if role := roleOf(v.typ); role != isUnknown {
		return &value{kind: role, typ: v.typ}
	}
	return v
}

func (m *machine) compute(e ast.Expr, t types.Type) *value {
	switch e := e.(type) {
	case *ast.ParenExpr:
		return m.eval(e.X)
	case *ast.Ident:
		return m.name(e)
	case *ast.SelectorExpr:
		return m.selector(e)
	case *ast.FuncLit:
		return m.closure(e, t)
	case *ast.CompositeLit:
		return m.composite(e, t)
	case *ast.CallExpr:
		return m.callExpr(e, t)
	case *ast.UnaryExpr:
		return m.unary(e, t)
	case *ast.BinaryExpr:
		return m.binary(e, t)
	case *ast.StarExpr:
		return m.eval(e.X).each(func(v *value) *value {
			switch v.kind {
			case isPointer:
				return v.target.value
			case isNil:
				return nil
			}
			return v
		})
	case *ast.IndexListExpr:
		return m.eval(e.X)
	case *ast.IndexExpr:
		return m.indexExpr(e, t)
	case *ast.SliceExpr:
		return m.slice(e)
	case *ast.TypeAssertExpr:
		want := m.typeOf(e.Type)
		yes, no := assert(m.eval(e.X), want)
		if _, withOK := t.(*types.Tuple); !withOK {
			return yes
		}
		if yes == nil {
			return tuple(unknown(want), boolean(false))
		}
		if no == nil {
			return tuple(yes, boolean(true))
		}
		return tuple(yes, unknown(types.Typ[types.Bool]))
	}
	return nil
}

func (m *machine) name(id *ast.Ident) *value {
	switch object := m.info().Uses[id].(type) {
	case *types.Var:
		if isGlobal(object) {
			return m.readGlobal(object)
		}
		return m.variable(object).value
	case *types.Func:
		fn := &function{declared: object.Origin(), early: m.exchange == nil, named: id.Pos()}
		m.instantiate(fn, id)
		return &value{kind: isFunction, typ: object.Type(), function: fn}
	}
	return nil
}

// instantiate gives a generic function the type arguments that it has where id names it.
func (m *machine) instantiate(fn *function, id *ast.Ident) {
	params, args := fn.declared.Signature().TypeParams(), m.info().Instances[id].TypeArgs
	for i := range min(params.Len(), args.Len()) {
		if fn.typeArguments == nil {
			fn.typeArguments = typeArguments{}
		}
		fn.typeArguments[params.At(i)] = m.frame.typeArguments.apply(args.At(i))
	}
}

func (m *machine) closure(e *ast.FuncLit, t types.Type) *value {
	f := m.frame
	f.escapes = true
	captured := make(map[types.Object]*cell, len(f.captured)+len(f.variables))
	maps.Copy(captured, f.captured)
	maps.Copy(captured, f.variables)
	fn := &function{
		literal: e, within: f.within, captured: captured, typeArguments: f.typeArguments, early: m.exchange == nil,
		named: e.Pos(),
	}
	if fn.early && f.within.wires && m.wiresWithin(f.within.pkg, e) {
		m.callbacks = append(m.callbacks, fn)
	}
	return &value{kind: isFunction, typ: t, function: fn}
}

func (m *machine) selector(e *ast.SelectorExpr) *value {
	selection := m.info().Selections[e]
	if selection == nil {
		return m.name(e.Sel)
	}
	if selection.Kind() == types.MethodExpr {
		fn := &function{declared: selection.Obj().(*types.Func).Origin(), early: m.exchange == nil}
		return &value{kind: isFunction, typ: selection.Type(), function: fn}
	}
	base := m.eval(e.X)
	if selection.Kind() == types.FieldVal {
		held := m.walk(base, selection.Index())
		m.noteForeignRouter(held, selection.Obj(), e.Pos())
		return held
	}
	method := selection.Obj().(*types.Func)
	if _, byPointer := method.Signature().Recv().Type().(*types.Pointer); byPointer && len(selection.Index()) == 1 {
		if static := m.typeOf(e.X); !is[*types.Pointer](static) && !is[*types.Struct](static) {
			base = m.address(e.X, base, types.NewPointer(static))
		}
	}
	bound := base.each(func(receiver *value) *value { return m.method(receiver, method) })
	if bound != nil && bound.function != nil {
		bound.function.named = e.Pos()
		m.instantiate(bound.function, e.Sel)
	}
	return bound
}

// method binds a method to its receiver, through interfaces and embedded fields.
func (m *machine) method(receiver *value, method *types.Func) *value {
	if receiver.kind == isNil && types.IsInterface(receiver.typ) {
		return nil
	}
	found, path, _ := types.LookupFieldOrMethod(receiver.typ, true, method.Pkg(), method.Name())
	if actual, ok := found.(*types.Func); ok {
		method = actual
	}
	if len(path) > 1 {
		return m.walk(receiver, path[:len(path)-1]).each(func(embedded *value) *value {
			return m.method(m.recognise(embedded, method.Pos()), method)
		})
	}
	fn := &function{declared: method.Origin(), receiver: receiver, early: m.exchange == nil}
	if named, ok := types.Unalias(deref(receiver.typ)).(*types.Named); ok {
		fn.typeArguments = typeArguments{}
		params, args := fn.declared.Signature().RecvTypeParams(), named.TypeArgs()
		for i := range min(params.Len(), args.Len()) {
			fn.typeArguments[params.At(i)] = args.At(i)
		}
	}
	return &value{kind: isFunction, typ: method.Type(), function: fn}
}

func fieldAt(t types.Type, i int) *types.Var {
	if s, ok := deref(t).Underlying().(*types.Struct); ok && i < s.NumFields() {
		return s.Field(i)
	}
	return nil
}

// walk returns the field at the end of a path of field numbers.
func (m *machine) walk(v *value, path []int) *value {
	for _, i := range path {
		next := v.each(func(owner *value) *value {
			field := fieldAt(owner.typ, i)
			if field == nil || owner.kind == isNil && v.kind == isUnion {
				return nil
			}
			return m.field(owner, field).as(field.Type())
		})
		if next == nil {
			return unknown(invalidType)
		}
		v = next
	}
	return v
}

func (m *machine) field(owner *value, field *types.Var) *value {
	held := unknown(field.Type())
	switch {
	case owner.kind == isObject:
		held = owner.object.field(field).value
	case isNamed(owner.typ, "net/http", "Response") && field.Name() == "Request":
		return &value{kind: isPresent, typ: field.Type()} // one that the host has sent
	case owner.kind == isRouter && field.Embedded():
		return owner
	case owner.kind >= isRequest && m.exchange != nil:
		return m.exchangeField(owner, field)
	}
	// If the scan did not see the struct being made, assume that this field
	// holds the only router or handler that any code stores in it.
	if stored := m.stored[field.Origin()]; held.kind == isUnknown && stored != nil && stored.kind != isUnion {
		return stored
	}
	return held
}

func (m *machine) composite(e *ast.CompositeLit, t types.Type) *value {
	switch u := deref(t).Underlying().(type) {
	case *types.Struct:
		if f := familyOf(t); f != nil {
			return m.newRouter(f, t, e.Pos())
		}
		made := newObject(t, false)
		made.object.failing = m.failing
		for i, element := range e.Elts {
			field := u.Field(i)
			if pair, ok := element.(*ast.KeyValueExpr); ok {
				element = pair.Value
				field, _ = m.info().Uses[pair.Key.(*ast.Ident)].(*types.Var)
			}
			if v := m.eval(element); field != nil {
				m.noteStored(field, v, element.Pos())
				made.object.cells[field.Name()] = m.newCell(m.copyOf(v.as(m.frame.typeArguments.apply(field.Type()))))
			}
		}
		return made
	case *types.Map:
		made := newObject(t, false)
		made.object.failing = m.failing
		for _, element := range e.Elts {
			pair := element.(*ast.KeyValueExpr)
			m.put(made.object, m.eval(pair.Key), m.eval(pair.Value).as(u.Elem()))
		}
		return made
	}
	made := &value{kind: isList, typ: t}
	for _, element := range e.Elts {
		if pair, ok := element.(*ast.KeyValueExpr); ok {
			element, made.loose = pair.Value, true
		}
		made.items = append(made.items, m.eval(element).as(elementOf(t)))
	}
	made.loose = made.loose || is[*types.Array](t) && len(made.items) == 0
	return made
}

func (m *machine) unary(e *ast.UnaryExpr, t types.Type) *value {
	x := m.eval(e.X)
	switch {
	case e.Op == token.AND:
		return m.address(e.X, x, t)
	case e.Op == token.NOT && x.kind == isConstant:
		return boolean(!constant.BoolVal(x.constant))
	case e.Op == token.NOT && x.ifAbsent != nil && x.ifAbsent.Kind() == constant.Bool:
		return &value{kind: isDerived, typ: t, argument: x.argument, ifAbsent: constant.UnaryOp(e.Op, x.ifAbsent, 0)}
	}
	return nil
}

// address returns a pointer, of type t, to the expression e that has the value x.
func (m *machine) address(e ast.Expr, x *value, t types.Type) *value {
	if is[*types.Struct](deref(t)) {
		if x.kind != isUnknown {
			return x.as(t)
		}
		x = newObject(x.typ, true)
		for _, c := range m.places(e) {
			m.set(c, x)
		}
		return x.as(t)
	}
	m.frame.escapes = true
	if cells := m.places(e); len(cells) == 1 {
		return &value{kind: isPointer, typ: t, target: cells[0]}
	}
	return &value{kind: isPointer, typ: t, target: m.newCell(x)}
}

func (m *machine) indexExpr(e *ast.IndexExpr, t types.Type) *value {
	base := m.eval(e.X)
	if base.kind == isFunction {
		return base // a generic function, with its type arguments
	}
	key := m.eval(e.Index)
	found := base.each(func(v *value) *value { return m.entry(v, key, e.Pos()) })
	if _, withOK := t.(*types.Tuple); !withOK {
		return found
	}
	if base.kind == isValues {
		return tuple(found, presence(found))
	}
	if found.kind == isNil {
		return tuple(found, boolean(false))
	}
	return tuple(found, unknown(types.Typ[types.Bool]))
}

// entry returns an item of a list or a map.
func (m *machine) entry(v, key *value, pos token.Pos) *value {
	element := elementOf(v.typ)
	var found *value
	switch v.kind {
	case isValues:
		return m.read(v.place(), key, element, pos)
	case isArgument:
		if is[*types.Slice](v.typ) {
			_, first := key.integer()
			v.argument.List = v.argument.List || !first
			return &value{kind: isArgument, typ: element, argument: v.argument}
		}
	case isList:
		if i, ok := key.integer(); ok && i >= 0 && i < len(v.items) && (!v.loose || m.exchange == nil) {
			return v.items[i]
		}
		for _, item := range v.items {
			found = join(found, item)
		}
	case isObject:
		if key.kind == isConstant && v.object.cells[key.constant.ExactString()] != nil {
			return v.object.cells[key.constant.ExactString()].value
		}
		if key.kind == isConstant && !v.object.open && m.exchange != nil && isHandlerType(element) {
			return zero(element)
		}
		for _, k := range v.object.keys {
			if key.kind == isMethod {
				m.noteComparison(key, k)
			}
			if k.kind != isConstant {
				found = join(found, v.object.cells[gap].value)
			} else if key.kind != isConstant {
				found = join(found, v.object.cells[k.constant.ExactString()].value)
			}
		}
	}
	if found == nil {
		return unknown(element)
	}
	return vague(found)
}

func (m *machine) slice(e *ast.SliceExpr) *value {
	v := m.eval(e.X)
	size := len(v.items)
	if v.kind == isConstant {
		size = len(v.text())
	}
	low, high, known := 0, size, true
	if e.Low != nil {
		low, known = m.eval(e.Low).integer()
	}
	if e.High != nil && known {
		high, known = m.eval(e.High).integer()
	}
	known = known && 0 <= low && low <= high && high <= size
	switch {
	case v.kind == isConstant && known:
		return text(v.text()[low:high])
	case v.kind == isList && known:
		return &value{kind: isList, typ: v.typ, items: v.items[low:high], loose: v.loose}
	case v.kind == isList, v.kind == isBody:
		return vague(v)
	}
	m.usedAsText(v)
	m.useQuery(v)
	return nil
}
