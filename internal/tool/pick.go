package tool

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/portico/portico/internal/schema"
)

// keepOnly hides every member of p but those at the dotted paths, and closes the objects on the way to them.
func (p *Param) keepOnly(paths []string) error {
	k := keeper{param: p, cleaner: schema.NewCleaner()}
	p.Schema = k.within(p.Schema, paths, nil)
	if p.Default != nil && !p.allowsDefault(p.Mask) {
		k.problems = append(k.problems, fmt.Errorf("the default of %s sets a member that is left out; name it", p.Arg))
	}
	return errors.Join(k.problems...)
}

type keeper struct {
	param    *Param
	cleaner  *schema.Cleaner
	problems []error
}

// within returns s with only the members at paths. steps leads to s.
func (k *keeper) within(s *schema.Schema, paths, steps []string) *schema.Schema {
	f, at := k.cleaner.Flat(s), strings.Join(append([]string{k.param.Arg}, steps...), ".")
	if f.Items != nil && k.cleaner.Flat(f.Items).Items == nil {
		f.Items = k.within(f.Items, paths, steps)
		return f
	}
	if f.Types&^schema.Null != schema.Object || len(f.AnyOf) > 0 || len(steps) > 0 && !k.param.IsJSON() {
		k.problems = append(k.problems, fmt.Errorf("the members of %s cannot be picked; name all of it", at))
		return s
	}
	all := f.Properties
	f.Properties, f.Closed, f.AdditionalProperties = nil, true, nil
	for _, member := range all {
		var inner []string
		for _, path := range paths {
			if rest, ok := strings.CutPrefix(path, member.Name+"."); ok {
				inner = append(inner, rest)
			}
		}
		here := append(slices.Clip(steps), member.Name)
		if slices.Contains(paths, member.Name) {
			f.Properties = append(f.Properties, member)
			continue
		}
		if inner != nil {
			member.Schema = k.within(member.Schema, inner, here)
			f.Properties = append(f.Properties, member)
			continue
		}
		if slices.Contains(f.Required, member.Name) && !k.cleaner.Flat(member.Schema).ReadOnly {
			k.problems = append(k.problems, leftOut(at+"."+member.Name))
		}
		f.Required = slices.DeleteFunc(slices.Clone(f.Required), func(name string) bool { return name == member.Name })
		k.param.Mask, _ = k.param.Mask.With(here, nil) // what holds a fixed member is among the paths
	}
	return f
}

func leftOut(name string) error {
	return fmt.Errorf("%s is required, so it cannot be left out; name it, or give it a value with Fix", name)
}

// A memberChange is given a copy of an object on the way to a member, and the index of the property that leads on.
// last says that the property is the member itself.
type memberChange func(object *schema.Schema, i int, last bool)

// changeMember changes the member of p at a dotted path, which passes through lists and choices.
func (p *Param) changeMember(path string, change memberChange) error {
	e := editor{cleaner: schema.NewCleaner(), change: change, done: map[removed]*schema.Schema{}}
	changed := e.within(p.Schema, path)
	if changed == p.Schema {
		return noMember(p)
	}
	p.Schema = changed
	return nil
}

type editor struct {
	cleaner *schema.Cleaner
	change  memberChange
	done    map[removed]*schema.Schema
}

// within returns s itself if it has no member at path.
func (e *editor) within(s *schema.Schema, path string) *schema.Schema {
	if changed, ok := e.done[removed{s, path}]; ok || s == nil {
		return changed
	}
	e.done[removed{s, path}] = s // what a cycle finds
	f, found := e.cleaner.Flat(s), false
	descend := func(slot **schema.Schema, path string) bool {
		before := *slot
		*slot = e.within(before, path)
		found = found || *slot != before
		return *slot != before
	}
	f.Properties, f.AnyOf, f.Required = slices.Clone(f.Properties), slices.Clone(f.AnyOf), slices.Clone(f.Required)
	for i, p := range f.Properties {
		rest, leadsOn := strings.CutPrefix(path, p.Name+".")
		if leadsOn {
			leadsOn = descend(&f.Properties[i].Schema, rest)
		}
		if leadsOn || p.Name == path {
			e.change(f, i, !leadsOn)
			found = true
		}
	}
	descend(&f.Items, path)
	for i := range f.AnyOf {
		descend(&f.AnyOf[i], path)
	}
	if !found {
		return s
	}
	e.done[removed{s, path}] = f
	return f
}

func requireMember(object *schema.Schema, i int, _ bool) {
	if name := object.Properties[i].Name; !slices.Contains(object.Required, name) {
		object.Required = append(object.Required, name)
	}
}
