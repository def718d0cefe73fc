package contract

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"

	"github.com/portico/portico/internal/jsontree"
)

// walk visits each schema within node, and no value that only looks like one,
// such as a default or a property named "$ref". at is node's JSON pointer.
func walk(node any, at string, visit func(node any, at string)) {
	visit(node, at)
	s, _ := node.(object)
	for _, key := range slices.Sorted(maps.Keys(s)) {
		switch value := s[key]; key {
		case "additionalProperties": // where every client takes a boolean
			if _, ok := value.(object); ok {
				walk(value, at+"/"+key, visit)
			}
		case "items", "contains", "not", "if", "then", "else", "propertyNames", "unevaluatedItems",
			"unevaluatedProperties":
			walk(value, at+"/"+key, visit)
		case "anyOf", "oneOf", "allOf", "prefixItems":
			list, _ := value.([]any)
			for i, child := range list {
				walk(child, at+jsontree.Pointer(key, strconv.Itoa(i)), visit)
			}
		case "properties", "patternProperties", "dependentSchemas", "$defs", "definitions":
			members, _ := value.(object)
			for _, name := range slices.Sorted(maps.Keys(members)) {
				walk(members[name], at+jsontree.Pointer(key, name), visit)
			}
		}
	}
}

func hasAny(s object, keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool {
		_, ok := s[key]
		return ok
	})
}

func isNumber(v any) bool {
	_, ok := v.(json.Number)
	return ok
}
