package gotype

import (
	"reflect"

	"github.com/portico/portico/internal/schema"
)

// Mask returns the members within t that are tagged hidden, or nil if there are none.
func Mask(t reflect.Type) *schema.Mask { return masks{}.of(t) }

type masks map[reflect.Type]*schema.Mask

func (done masks) of(t reflect.Type) *schema.Mask {
	if !hides(t, map[reflect.Type]bool{}) {
		return nil
	}
	for t.Kind() != reflect.Struct && t.Kind() != reflect.Map {
		t = t.Elem()
	}
	if m := done[t]; m != nil {
		return m
	}
	m := new(schema.Mask)
	done[t] = m
	if t.Kind() == reflect.Map {
		m.Values = done.of(t.Elem())
		return m
	}
	for _, f := range fields(t) {
		if IsHidden(f.Tag) {
			m.Members = append(m.Members, schema.MaskMember{Name: f.name})
		} else if inside := done.of(f.Type); inside != nil {
			m.Members = append(m.Members, schema.MaskMember{Name: f.name, Inside: inside})
		}
	}
	return m
}

// hides reports whether a hidden member can be reached from t.
func hides(t reflect.Type, seen map[reflect.Type]bool) bool {
	if seen[t] {
		return false
	}
	seen[t] = true
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		return hides(t.Elem(), seen)
	case reflect.Struct:
		for _, f := range fields(t) {
			if IsHidden(f.Tag) || hides(f.Type, seen) {
				return true
			}
		}
	}
	return false
}

// IsHidden reports whether a field is tagged hidden.
func IsHidden(tag reflect.StructTag) bool {
	hidden, _ := Flag(tag, "hidden", false) // the Walker reports a wrong value
	return hidden
}
