package tool

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/portico/portico/internal/jsontree"
	"github.com/portico/portico/internal/schema"
)

// withhold hides the member of p at a dotted path, and always sends fixed for
// it unless that is nil.
func (p *Param) withhold(path string, fixed json.RawMessage) error {
	r := removal{cleaner: schema.NewCleaner(), fix: fixed != nil, done: map[removed]*schema.Schema{}}
	rest := r.from(p.Schema, path, nil, false)
	switch {
	case p.Fixed != nil:
		return fmt.Errorf("all of %s is fixed; remove one of the two", p.Arg)
	case r.member == nil:
		return noMember(p)
	case len(r.steps) > 1 && !p.IsJSON():
		return errors.New("servers disagree about how a nested member of a form or query is named; name the outer " +
			"member")
	case r.fix && r.inList:
		return errors.New("it lies within a list; use Hide, or a function tool")
	case !r.fix && r.required:
		return errors.New("it is required, so it cannot be hidden; give it a value with Fix. If the API does not " +
			"need it, list in Require the members that it does need")
	}
	var value *jsontree.Node
	if r.fix {
		n, bad := jsontree.Parse(fixed, 0)
		if bad != nil {
			return fmt.Errorf("its value %w", bad)
		}
		if err := schema.Validate(r.member, fixed); err != nil {
			return fmt.Errorf("its value is invalid (%w); correct it", err)
		}
		value, p.Required = &n, p.Required || len(rest.Required) > 0
	}
	mask, ok := p.Mask.With(r.steps, value)
	if !ok {
		return errors.New("it holds a fixed member; remove one of the two")
	}
	if p.Default != nil && !p.allowsDefault(mask) {
		return fmt.Errorf("the default of %s sets it; take it out of the default", p.Arg)
	}
	p.Schema, p.Mask = rest, mask
	return nil
}

func noMember(p *Param) error {
	return fmt.Errorf("%s has no such member, or it is hidden or fixed already; correct the name", p.Arg)
}

// allowsDefault reports whether p's default sets no member that mask withholds.
func (p *Param) allowsDefault(mask *schema.Mask) bool {
	if mask == nil {
		return true
	}
	n, _ := jsontree.Parse(p.Default, 0) // SendDefault has parsed it
	_, bad := mask.Apply(n)
	return bad == nil
}

// A removal makes a copy of a schema without one member. It does not change the original.
type removal struct {
	cleaner *schema.Cleaner
	fix     bool
	done    map[removed]*schema.Schema

	member           *schema.Schema // nil until it is found
	steps            []string
	required, inList bool
}

type removed struct {
	from *schema.Schema
	path string
}

// from returns s without the member at path, which passes through lists and
// choices. steps leads to s.
func (r *removal) from(s *schema.Schema, path string, steps []string, inList bool) *schema.Schema {
	if rest, ok := r.done[removed{s, path}]; ok || s == nil {
		return rest
	}
	r.done[removed{s, path}] = s // what a cycle finds
	f, changed := r.cleaner.Flat(s), false
	within := func(slot **schema.Schema, path string, steps []string, inList bool) bool {
		before := *slot
		*slot = r.from(before, path, steps, inList)
		changed = changed || *slot != before
		return *slot != before
	}
	f.Properties, f.AnyOf, f.Required = slices.Clone(f.Properties), slices.Clone(f.AnyOf), slices.Clone(f.Required)
	if i := slices.Index(f.Required, path); i >= 0 {
		f.Required, r.required, changed = slices.Delete(f.Required, i, i+1), true, true
	}
	if member := f.Property(path); member != nil {
		f.Properties = slices.DeleteFunc(f.Properties, func(p schema.Property) bool { return p.Name == path })
		r.member, r.steps, r.inList, changed = member, append(slices.Clip(steps), path), r.inList || inList, true
	} else {
		for i := range f.Properties {
			p := &f.Properties[i]
			rest, ok := strings.CutPrefix(path, p.Name+".")
			if !ok {
				continue
			}
			removed := within(&p.Schema, rest, append(slices.Clip(steps), p.Name), inList)
			// An object that is always sent needs its required members.
			if removed && r.fix && len(p.Schema.Required) > 0 && !slices.Contains(f.Required, p.Name) {
				f.Required = append(f.Required, p.Name)
			}
		}
	}
	within(&f.Items, path, steps, true)
	for i := range f.AnyOf {
		within(&f.AnyOf[i], path, steps, inList)
	}
	if !changed {
		return s
	}
	if r.fix {
		f.Types &^= schema.Null
	}
	r.done[removed{s, path}] = f
	return f
}
