package gotype

import (
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/portico/portico/internal/schema"
	"github.com/portico/portico/internal/startup"
)

// Descriptions holds, for each struct, the descriptions that its JSON members have in a reply.
type Descriptions map[reflect.Type]map[string]string

// Add describes members of t, which may be a pointer to the struct. It reports the names that t lacks.
func (d Descriptions) Add(t reflect.Type, members map[string]string) error {
	if t = indirect(t); t.Kind() != reflect.Struct {
		return fmt.Errorf("DescribeReply is given %s, which has no members; give it a struct", t)
	}
	if d[t] == nil {
		d[t] = map[string]string{}
	}
	maps.Copy(d[t], members)
	var problems startup.Faults
	all := candidates(t, nil)
	for _, name := range slices.Sorted(maps.Keys(members)) {
		problems.AddIf(!slices.ContainsFunc(all, func(f field) bool { return f.name == name }),
			"DescribeReply names %q, which is no JSON member of %s; correct it, or run portico gen again", name, t)
	}
	return problems.Err()
}

// apply returns s, the schema of a member of t, with its description.
func (d Descriptions) apply(t reflect.Type, name string, s *schema.Schema) *schema.Schema {
	description, ok := d[t][name]
	if !ok {
		return s
	}
	described := *s
	described.Description = description
	return &described
}
