package scan

import (
	"cmp"
	"go/types"
	"reflect"
	"slices"
	"strings"
)

// A Member is a field of a struct, under the name that it has in JSON.
type Member struct {
	Name  string
	Field *types.Var
	Tag   reflect.StructTag
}

// Members returns the JSON members of a struct or of a pointer to one, with those
// of its embedded structs. It returns none for a type that decodes itself.
func Members(t types.Type) []Member {
	if EncodesItself(t) {
		return nil
	}
	var members []Member
	seen := map[*types.Struct]bool{}
	for queue := []types.Type{t}; len(queue) > 0; queue = queue[1:] {
		s, ok := deref(queue[0]).Underlying().(*types.Struct)
		if !ok || seen[s] {
			continue
		}
		seen[s] = true
		for i := range s.NumFields() {
			field, tag := s.Field(i), reflect.StructTag(s.Tag(i))
			name, _, _ := strings.Cut(tag.Get("json"), ",")
			if name == "" && field.Embedded() && is[*types.Struct](deref(field.Type())) {
				queue = append(queue, field.Type())
				continue
			}
			name = cmp.Or(name, field.Name())
			hidden := slices.ContainsFunc(members, func(m Member) bool { return m.Name == name })
			if field.Exported() && tag.Get("json") != "-" && !hidden {
				members = append(members, Member{name, field, tag})
			}
		}
	}
	return members
}

// EncodesItself reports whether t has its own way to or from JSON.
func EncodesItself(t types.Type) bool {
	return slices.ContainsFunc([]string{"MarshalJSON", "UnmarshalJSON", "MarshalText", "UnmarshalText", "JSONSchema"},
		func(name string) bool { return methodOf(t, name) != nil })
}
