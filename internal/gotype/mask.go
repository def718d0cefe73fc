package gotype

import (
	"reflect"

	"github.com/portico/portico/internal/schema"
)

// Mask returns the members within t that are tagged hidden, or nil if there are none.
func Mask(t reflect.Type) *schema.Mask { return masks{}.of(t) }

type masks map[reflect.Type]*schema.Mask

func (done masks) of(t reflect.Type) *schema.Mask {
	if !reaches(t, IsHidden) {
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

// reaches reports whether a member whose tag matches can be reached from t.
func reaches(t reflect.Type, match func(reflect.StructTag) bool) bool {
	return reachesUnseen(t, match, map[reflect.Type]bool{})
}

func reachesUnseen(t reflect.Type, match func(reflect.StructTag) bool, seen map[reflect.Type]bool) bool {
	if seen[t] {
		return false
	}
	seen[t] = true
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		return reachesUnseen(t.Elem(), match, seen)
	case reflect.Struct:
		for _, f := range fields(t) {
			if match(f.Tag) || reachesUnseen(f.Type, match, seen) {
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
