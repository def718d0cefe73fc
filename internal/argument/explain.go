package argument

import (
	"cmp"
	"errors"
	"slices"
	"strconv"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"

	"github.com/portico/portico/internal/jsontree"
	"github.com/portico/portico/internal/text"
	"github.com/portico/portico/internal/tool"
)

// rootName stands for the path of the arguments as a whole.
const rootName = "The input"

type faultKind int

const (
	unknownName faultKind = iota
	missingName
	wrongValue
)

// A fault is one thing that the validator found.
type fault struct {
	kind faultKind
	at   []string
	rule *rule // of the object, for a name; else of the value
	enum bool  // the value is not in its enum
}

// explain words the validator's findings, in an order that does not depend on
// the order in which it walked its maps.
func explain(root *rule, instance any, err error) error {
	failure, ok := errors.AsType[*jsonschema.ValidationError](err)
	if !ok {
		return err
	}
	faults := root.faults(nil, failure)
	undeclared := func(f fault) int { // made-up names cannot crowd out real ones
		if len(f.at) > 0 && root.members[f.at[0]] == nil {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(faults, func(a, b fault) int {
		return cmp.Or(undeclared(a)-undeclared(b), slices.CompareFunc(a.at, b.at, compareSteps), int(a.kind-b.kind))
	})
	faults = slices.CompactFunc(faults, func(a, b fault) bool { return a.rule == b.rule && slices.Equal(a.at, b.at) })

	var list tool.Mistakes
	for _, f := range faults {
		name := ""
		if len(f.at) > 0 {
			name = f.at[0]
		}
		path, value := locate(instance, f.at)
		list.Add(name, cmp.Or(path, rootName), func() string { return f.reason(value) })
	}
	return list.Err()
}

// compareSteps puts item 2 before item 10.
func compareSteps(a, b string) int {
	if a != "" && b != "" && a[0] <= '9' && b[0] <= '9' {
		return cmp.Or(len(a)-len(b), cmp.Compare(a, b))
	}
	return cmp.Compare(a, b)
}

// faults appends the leaves of e. r is the root.
func (r *rule) faults(faults []fault, e *jsonschema.ValidationError) []fault {
	index, _ := strconv.Atoi(e.SchemaURL) // every Location is an index
	f := fault{kind: wrongValue, at: e.InstanceLocation, rule: r.all[index]}
	named := func(k faultKind, names []string) []fault {
		for _, name := range names {
			faults = append(faults, fault{kind: k, at: append(slices.Clip(f.at), name), rule: f.rule})
		}
		return faults
	}
	switch k := e.ErrorKind.(type) {
	case *kind.Schema, *kind.Group:
		for _, cause := range e.Causes {
			faults = r.faults(faults, cause)
		}
		return faults
	case *kind.Required:
		return named(missingName, k.Missing)
	case *kind.AdditionalProperties:
		return named(unknownName, k.Properties)
	case *kind.FalseSchema:
		f.kind = unknownName
	case *kind.Enum:
		f.enum = true
	case *kind.AnyOf:
		if inner := r.nearestBranch(e); inner != nil {
			return append(faults, inner...)
		}
	}
	return append(faults, f)
}

// nearestBranch returns the faults inside the value under the one branch that
// it was most likely meant for, or nil if there is none.
func (r *rule) nearestBranch(e *jsonschema.ValidationError) []fault {
	var nearest []fault
	least, depth := 0, len(e.InstanceLocation)
	for _, cause := range e.Causes {
		faults, cost := r.faults(nil, cause), 0
		if !slices.ContainsFunc(faults, func(f fault) bool { return len(f.at) > depth }) {
			continue
		}
		for _, f := range faults {
			if cost++; f.enum && len(f.at) == depth+1 && len(f.rule.enum) == 1 {
				cost += 1000 // the member that tells the branches apart names another
			}
		}
		if least == 0 || cost < least {
			nearest, least = faults, cost
		} else if cost == least {
			nearest = nil
		}
	}
	return nearest
}

// locate returns the path and the value at a location.
func locate(value any, at []string) (string, any) {
	path := ""
	for _, step := range at {
		switch v := value.(type) {
		case []any:
			i, _ := strconv.Atoi(step) // the validator wrote it
			path, value = path+"["+step+"]", v[i]
		case map[string]any:
			path, value = jsontree.Join(path, text.Clip(step, 64)), v[step]
		}
	}
	return path, value
}
