package scan

import (
	"fmt"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// withoutErrors drops the values that were made while an error was handled, if there are others.
func withoutErrors(options []*value) []*value {
	rest := slices.DeleteFunc(slices.Clone(options), func(v *value) bool {
		return v.kind == isObject && v.object.failing
	})
	if len(rest) == 0 {
		return options
	}
	return rest
}

// isEmpty reports whether v is an empty literal, or an envelope around one.
func isEmpty(v *value, depth int) bool {
	s, isStruct := deref(v.typ).Underlying().(*types.Struct)
	switch {
	case v.kind == isList:
		return len(v.items) == 0 && !v.loose
	case v.kind != isObject || depth == 0:
		return v.kind == isNil
	case !isStruct:
		return len(v.object.keys) == 0 && !v.object.open
	}
	held := 0
	for field := range s.Fields() {
		if c := v.object.cells[field.Name()]; c != nil && isAny(field.Type()) {
			if held++; !isEmpty(c.value, depth-1) {
				return false
			}
		}
	}
	return held > 0 || s.NumFields() == 0
}

// shape returns the type that describes v's JSON, and its name. Where v is a map
// literal, or a struct whose fields of type any hold known values, it makes a struct.
func shape(v *value, depth int) (types.Type, string) {
	t := v.typ
	switch {
	case t == invalidType || t == types.Typ[types.UntypedNil]:
		return anyType, "any"
	case v.kind == isUnion:
		return commonShape(withoutErrors(v.items), depth)
	case depth == 0 || methodOf(t, "MarshalJSON") != nil:
		return t, TypeString(t)
	case v.kind == isPointer:
		return shape(v.target.value, depth-1)
	case v.kind == isList && len(v.items) > 0 && contains(elementOf(t), 1, types.IsInterface):
		if item, label := commonShape(v.items, depth-1); !isAny(item) {
			return types.NewSlice(item), "[]" + label
		}
	case v.kind == isObject && is[*types.Map](t) && !v.object.open && len(v.object.keys) > 0:
		return mapShape(v, depth)
	case v.kind == isObject && is[*types.Struct](deref(t)):
		return envelopeShape(v, depth)
	}
	return t, TypeString(t)
}

// commonShape returns the shape that the values share, or any. A nil shares any shape.
func commonShape(list []*value, depth int) (types.Type, string) {
	var common types.Type
	name := "any"
	for _, v := range list {
		if v.kind == isNil && (types.IsInterface(v.typ) || is[*types.Basic](v.typ)) {
			continue
		}
		t, label := shape(v, depth)
		if common != nil && !types.Identical(deref(t), deref(common)) {
			if !slices.ContainsFunc(list, func(o *value) bool { return !types.Identical(o.typ, v.typ) }) {
				return v.typ, TypeString(v.typ)
			}
			return anyType, "any"
		}
		common, name = t, label
	}
	if common == nil {
		return anyType, name
	}
	return common, name
}

func mapShape(v *value, depth int) (types.Type, string) {
	var fields []*types.Var
	var tags, labels []string
	for _, key := range v.object.keys {
		if key.constant.Kind() != constant.String || strings.ContainsAny(key.text(), "\",\\`") || key.text() == "" {
			return v.typ, TypeString(v.typ)
		}
		t, label := shape(v.object.cells[key.constant.ExactString()].value, depth-1)
		name := GoName(key.text())
		for slices.ContainsFunc(fields, func(f *types.Var) bool { return f.Name() == name }) {
			name += "_"
		}
		fields = append(fields, types.NewField(token.NoPos, nil, name, t, false))
		tags = append(tags, fmt.Sprintf(`json:"%s,omitempty"`, key.text()))
		labels = append(labels, key.text()+": "+label)
	}
	return types.NewStruct(fields, tags), TypeString(v.typ) + "{" + strings.Join(labels, ", ") + "}"
}

func envelopeShape(v *value, depth int) (types.Type, string) {
	s := deref(v.typ).Underlying().(*types.Struct)
	fields, tags := slices.Collect(s.Fields()), make([]string, s.NumFields())
	var labels []string
	for i, field := range fields {
		tags[i] = s.Tag(i)
		c := v.object.cells[field.Name()]
		if c == nil || !field.Exported() || field.Embedded() || strings.Contains(tags[i], `json:"-"`) ||
			!contains(field.Type(), 2, isAny) {
			continue
		}
		if t, label := shape(c.value, depth-1); !isAny(t) && !types.Identical(deref(t), deref(field.Type())) {
			fields[i] = types.NewField(field.Pos(), field.Pkg(), field.Name(), t, false)
			labels = append(labels, field.Name()+": "+label)
		}
	}
	if len(labels) == 0 {
		return v.typ, TypeString(v.typ)
	}
	return types.NewStruct(fields, tags), TypeString(deref(v.typ)) + "{" + strings.Join(labels, ", ") + "}"
}
