package scan

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

func (m *machine) binary(e *ast.BinaryExpr, t types.Type) *value {
	x := m.eval(e.X)
	if e.Op != token.LAND && e.Op != token.LOR {
		y := m.eval(e.Y)
		if y.kind == isNil && types.IsInterface(m.typeOf(e.X)) && !slices.ContainsFunc(x.options(), mayBeNilInterface) {
			return boolean(e.Op == token.NEQ)
		}
		return m.operate(e.Op, x, y, t)
	}
	if truth, known := x.truth(); known && truth == (e.Op == token.LOR) {
		return x
	}
	return logical(e.Op, x, m.eval(e.Y))
}

func mayBeNilInterface(v *value) bool {
	return v.kind == isNil || types.IsInterface(v.typ) || v.typ == invalidType
}

// logical returns x && y, or x || y.
func logical(op token.Token, x, y *value) *value {
	decisive := op == token.LOR
	for _, pair := range [][2]*value{{x, y}, {y, x}} {
		if truth, known := pair[0].truth(); known && truth == decisive {
			return pair[0]
		} else if known {
			return pair[1]
		}
	}
	for _, v := range []*value{x, y} {
		if sameConstant(v.ifAbsent, constant.MakeBool(decisive)) {
			return v
		}
	}
	if x.argument == y.argument && x.ifAbsent != nil && y.ifAbsent != nil {
		return x
	}
	return unknown(x.typ)
}

func isComparison(op token.Token) bool { return op.Precedence() == token.EQL.Precedence() }

// operate applies a binary operator that gives a value of type t.
func (m *machine) operate(op token.Token, x, y *value, t types.Type) *value {
	if (op == token.EQL || op == token.NEQ) && (x.kind == isConstant || x.kind == isNil) {
		x, y = y, x
	}
	if x.kind == isConstant && y.kind == isConstant {
		if result := fold(op, x.constant, y.constant); result != nil {
			return &value{kind: isConstant, typ: t, constant: result}
		}
	}
	if op == token.ADD && isBasic(t, types.IsString) {
		m.usedAsText(x, y)
		if made := m.textFrom(x, y); made != nil {
			return made.as(t)
		}
		if encoded := x.find(isEncoded); encoded != nil && strings.TrimSpace(y.text()) == "" {
			return encoded
		}
		return text(strings.ReplaceAll(x.text()+y.text(), gap+gap, gap)).as(t)
	}
	if !isComparison(op) {
		return unknown(t)
	}
	if y.kind == isNil {
		if null, known := x.nilness(); known {
			return boolean(null == (op == token.EQL))
		}
		if x.ifAbsent != nil && isError(x.typ) {
			return derived(x.argument, t, constant.MakeBool(constant.BoolVal(x.ifAbsent) == (op == token.NEQ)))
		}
	}
	if y.kind != isConstant {
		return unknown(t)
	}
	m.noteComparison(x, y)
	if x.ifAbsent != nil && !isError(x.typ) {
		return derived(x.argument, t, fold(op, x.ifAbsent, y.constant))
	}
	if x.kind == isUnion && !slices.ContainsFunc(x.items, func(v *value) bool { return v.kind != isConstant }) {
		return x.each(func(v *value) *value { return m.operate(op, v, y, t) })
	}
	return unknown(t)
}

// fold computes with constants. It returns nil for what routing has no use for.
func fold(op token.Token, x, y constant.Value) constant.Value {
	if x.Kind() != y.Kind() || x.Kind() == constant.Complex {
		return nil
	}
	switch {
	case isComparison(op):
		return constant.MakeBool(constant.Compare(x, op, y))
	case op == token.ADD, op == token.SUB:
		return constant.BinaryOp(x, op, y)
	}
	return nil
}

func (m *machine) builtin(name string, e *ast.CallExpr, t types.Type) *value {
	var args []*value
	for _, arg := range e.Args {
		if !m.info().Types[arg].IsType() {
			args = append(args, m.eval(arg))
		}
	}
	switch name {
	case "new":
		held := zero(deref(t))
		if len(args) > 0 {
			held = m.copyOf(args[0])
		}
		if f := familyOf(t); f != nil {
			return m.newRouter(f, t, e.Pos())
		}
		if held.kind == isObject && is[*types.Struct](held.typ) {
			return held
		}
		return &value{kind: isPointer, typ: t, target: m.newCell(held)}
	case "make":
		if is[*types.Map](t) {
			return newObject(t, false)
		}
		if is[*types.Slice](t) {
			return &value{kind: isList, typ: t, loose: !sameConstant(args[0].constant, constant.MakeInt64(0))}
		}
	case "len":
		return length(args[0], m.exchange == nil)
	case "append":
		return m.appended(args, e.Ellipsis.IsValid(), t)
	case "copy":
		if args[0].kind == isList && args[1].kind == isList {
			m.assign(e.Args[0], joinLists(args[1], args[0]))
		}
	case "min", "max":
		return &value{kind: isUnknown, typ: t}
	case "recover":
		return &value{kind: isNil, typ: t}
	case "panic":
		m.stop()
	}
	return nil
}

// length returns len(v). While routers are wired, a loose list counts in full,
// so that a loop over it reaches every item.
func length(v *value, wiring bool) *value {
	switch {
	case v.kind == isNil:
		return integer(0)
	case v.kind == isConstant:
		return integer(len(v.text()))
	case v.kind == isList && (!v.loose || wiring && len(v.items) > 0):
		return integer(len(v.items))
	case v.kind == isArgument && (v.ifAbsent != nil || is[*types.Slice](v.typ)):
		return derived(v.argument, types.Typ[types.Int], constant.MakeInt64(0))
	}
	return nil
}

func (m *machine) appended(args []*value, spread bool, t types.Type) *value {
	if args[0].kind == isEncoded {
		return args[0]
	}
	made := &value{kind: isList, typ: t}
	for i, arg := range args {
		switch {
		case i > 0 && !spread:
			made.items = append(made.items, m.copyOf(arg.as(elementOf(t))))
		case arg.kind == isList || arg.kind == isNil:
			made.items, made.loose = append(made.items, arg.items...), made.loose || arg.loose
		default:
			item := arg.each(func(v *value) *value { return m.entry(v, unknown(invalidType), token.NoPos) })
			made.items, made.loose = append(made.items, item), true
		}
	}
	return made
}

// convert returns T(v).
func (m *machine) convert(v *value, t types.Type) *value {
	return v.each(func(v *value) *value {
		switch {
		case v.kind == isArgument && isBasic(t, types.IsString) && len(m.Enum(t)) > 0:
			v.argument.parsedAs(t, "")
			return derived(v.argument, t, v.ifAbsent)
		case v.kind == isConstant && !types.IsInterface(t) &&
			isBasic(t, types.IsString) != isBasic(v.typ, types.IsString):
			return unknown(t)
		}
		return v.as(t)
	})
}
