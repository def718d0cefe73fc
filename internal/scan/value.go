package scan

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// A kind says what is known of a value.
type kind uint8

const (
	isUnknown  kind = iota // only its type
	isNil                  // nil
	isPresent              // not nil, and no part of the request
	isConstant             // constant
	isPartial              // constant, a string with gaps
	isFunction             // function
	isObject               // object: a struct, a pointer to one, or a map
	isList                 // items
	isPointer              // target
	isTuple                // items
	isUnion                // one of items

	isRouter   // group
	isBuilder  // registration, which gorilla/mux builds step by step
	isStripped // inner, behind http.StripPrefix of constant
	isFiles    // a handler that sends files
	isToolset  // a toolset under the prefix constant
	isEncoded  // inner, as JSON
	isArgument // the text of argument
	isDerived  // computed from argument
	isMethod   // the request's method, when any is served

	isQueryText // a text that holds the whole query
	isErrorText // what an error's method Error returns

	// The parts of an exchange. A call that gets one is always followed.
	isRequest
	isWriter
	isContext // of gin or echo
	isURL
	isValues  // the values in the place that constant names: query, header, path or form
	isBody    // the body, as a reader or as bytes
	isDecoder // of JSON from the body
	isEncoder // of JSON to inner
)

// gap stands in a string for a part that is set at run time.
const gap = "\x00"

// A value is what the scanner knows of a Go value. It never changes.
type value struct {
	kind kind
	// loose says of a list that its items may be missing or repeated.
	loose bool
	// typ is the dynamic type, where that is known.
	typ types.Type

	constant     constant.Value
	items        []*value
	inner        *value
	function     *function
	object       *object
	target       *cell
	group        *group
	registration *registration
	query        *queryText

	argument *Argument
	// ifAbsent is the value when the request lacks the argument. For an error
	// value, true means that the error is not nil.
	ifAbsent constant.Value
}

// A function is a declared function, a method with its receiver, or a closure.
type function struct {
	declared *types.Func
	receiver *value

	literal  *ast.FuncLit
	within   *declaration
	captured map[types.Object]*cell

	typeArguments typeArguments
	// early says that it was made before any request came.
	early bool
	// named is where the code names it, or writes it.
	named token.Pos
}

// An object is a struct or a map.
type object struct {
	cells map[string]*cell // by field name or constant key
	keys  []*value         // of a map, in order
	// open says that a missing cell is unknown, and not zero.
	open bool
	// failing says that it was made while an error was handled.
	failing bool
}

func unknown(t types.Type) *value { return &value{typ: t} }

func text(s string) *value {
	if strings.Contains(s, gap) {
		return &value{kind: isPartial, typ: stringType, constant: constant.MakeString(s)}
	}
	return &value{kind: isConstant, typ: stringType, constant: constant.MakeString(s)}
}

func integer(n int) *value {
	return &value{kind: isConstant, typ: types.Typ[types.Int], constant: constant.MakeInt64(int64(n))}
}

func boolean(b bool) *value {
	return &value{kind: isConstant, typ: types.Typ[types.Bool], constant: constant.MakeBool(b)}
}

func tuple(items ...*value) *value { return &value{kind: isTuple, typ: invalidType, items: items} }

// behind returns a handler of type t that strips a prefix and passes the request on.
func behind(prefix string, handler *value, t types.Type) *value {
	return &value{kind: isStripped, typ: t, inner: handler, constant: constant.MakeString(prefix)}
}

func newObject(t types.Type, open bool) *value {
	return &value{kind: isObject, typ: t, object: &object{cells: map[string]*cell{}, open: open}}
}

func zero(t types.Type) *value {
	switch {
	case is[*types.Struct](t):
		return newObject(t, false)
	case isBasic(t, types.IsString):
		return text("").as(t)
	case isBasic(t, types.IsBoolean):
		return boolean(false).as(t)
	case isBasic(t, types.IsNumeric):
		return integer(0).as(t)
	case is[*types.Array](t), is[*types.Basic](t):
		return unknown(t)
	}
	return &value{kind: isNil, typ: t}
}

// as returns v with the static type t. An interface keeps the dynamic type.
func (v *value) as(t types.Type) *value {
	if v.typ == t || t == invalidType || v.kind == isTuple {
		return v
	}
	if types.IsInterface(t) && v.typ != invalidType && (v.kind != isUnknown || !isAny(v.typ)) {
		return v
	}
	c := *v
	c.typ = t
	if v.kind == isUnion {
		c.items = make([]*value, len(v.items))
		for i, item := range v.items {
			c.items[i] = item.as(t)
		}
	}
	return &c
}

// options returns the values that v may be.
func (v *value) options() []*value {
	if v.kind == isUnion {
		return v.items
	}
	return []*value{v}
}

// find returns the first option of the given kind, or nil.
func (v *value) find(k kind) *value {
	for _, option := range v.options() {
		if option.kind == k {
			return option
		}
	}
	return nil
}

// each applies f to each option, and joins the results.
func (v *value) each(f func(*value) *value) *value {
	var joined *value
	for _, option := range v.options() {
		joined = join(joined, f(option))
	}
	return joined
}

// at returns one result of a call.
func (v *value) at(i int) *value {
	if v.kind == isTuple && i < len(v.items) {
		return v.items[i]
	}
	if results, ok := v.typ.(*types.Tuple); ok && i < results.Len() {
		return unknown(results.At(i).Type())
	}
	if i == 0 {
		return v
	}
	return unknown(invalidType)
}

// text returns a string, with a gap for each part that is not known.
func (v *value) text() string {
	if (v.kind == isConstant || v.kind == isPartial) && v.constant.Kind() == constant.String {
		return constant.StringVal(v.constant)
	}
	return gap
}

func (v *value) integer() (int, bool) {
	if v.kind != isConstant || v.constant.Kind() != constant.Int {
		return 0, false
	}
	n, exact := constant.Int64Val(v.constant)
	return int(n), exact
}

func (v *value) truth() (truth, known bool) {
	if v.kind != isConstant || v.constant.Kind() != constant.Bool {
		return false, false
	}
	return constant.BoolVal(v.constant), true
}

// nilness reports whether v is nil, and whether that is known.
func (v *value) nilness() (null, known bool) {
	null = v.options()[0].kind == isNil
	for _, option := range v.options() {
		vague := option.kind == isUnknown || option.kind == isDerived || option.kind == isArgument ||
			option.kind == isBody || option.kind == isList && option.loose
		if vague || (option.kind == isNil) != null {
			return false, false
		}
	}
	return null, true
}

// source returns the argument that v comes from, or nil.
func (v *value) source() *Argument {
	for _, option := range v.options() {
		if option.argument != nil {
			return option.argument
		}
	}
	return nil
}

func same(a, b *value) bool {
	if a == b {
		return true
	}
	if a.kind != b.kind || a.object != b.object || a.target != b.target || a.group != b.group || a.query != b.query ||
		a.registration != b.registration || a.argument != b.argument || a.inner != b.inner || a.loose != b.loose {
		return false
	}
	return sameFunction(a.function, b.function) && sameConstant(a.constant, b.constant) &&
		sameConstant(a.ifAbsent, b.ifAbsent) && slices.EqualFunc(a.items, b.items, same) &&
		(a.kind == isNil || types.Identical(a.typ, b.typ))
}

func sameFunction(a, b *function) bool {
	return a == b || a != nil && b != nil && a.declared != nil && a.declared == b.declared &&
		a.receiver == b.receiver && len(a.typeArguments)+len(b.typeArguments) == 0
}

func sameConstant(a, b constant.Value) bool {
	return a == nil && b == nil || a != nil && b != nil && a.ExactString() == b.ExactString()
}

// maxOptions bounds a union. Past it, the union holds an unknown value.
const maxOptions = 24

// join returns a value that may be a or b. Either may be nil, for no value.
func join(a, b *value) *value {
	switch {
	case a == nil:
		return b
	case b == nil || same(a, b):
		return a
	case a.kind == isTuple || b.kind == isTuple:
		items := make([]*value, max(len(a.items), len(b.items)))
		for i := range items {
			items[i] = join(a.at(i), b.at(i))
		}
		return tuple(items...)
	case a.kind == isList && b.kind == isNil && !types.IsInterface(b.typ):
		return joinLists(a, b)
	case b.kind == isList && (a.kind == isList || a.kind == isNil) && types.Identical(a.typ, b.typ):
		return joinLists(b, a)
	}
	options := slices.Clone(a.options())
	for _, option := range b.options() {
		if len(options) >= maxOptions {
			option = unknown(option.typ)
		}
		if !slices.ContainsFunc(options, func(o *value) bool { return same(o, option) }) {
			options = append(options, option)
		}
	}
	if len(options) == 1 {
		return options[0]
	}
	return &value{kind: isUnion, typ: a.typ, items: options}
}

func joinLists(a, b *value) *value {
	items := slices.Clone(b.items)
	for _, item := range a.items {
		if !slices.ContainsFunc(b.items, func(o *value) bool { return same(o, item) }) {
			items = append(items, item)
		}
	}
	return &value{kind: isList, typ: a.typ, items: items, loose: true}
}
