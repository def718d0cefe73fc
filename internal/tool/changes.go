package tool

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/portico/portico/internal/schema"
	"github.com/portico/portico/internal/startup"
)

// Changes is what a host changes about a tool's arguments. Each setting names an argument or a member of the
// body, by the model's name for it or else by the API's. A dotted path names a member inside one.
type Changes struct {
	Flat   bool
	Rename map[string]string
	// Restate has, for each name, a function that returns the replacement for its schema.
	Restate map[string]func(*schema.Schema) *schema.Schema
	Require []string
	Fix     map[string]any
	Hide    []string
	Pick    []string // nil keeps everything
}

// A revision is one tool's arguments while they are being changed.
type revision struct {
	params   []Param
	renamed  map[string]string // the new names of the body's members
	hidden   map[*Param]bool
	kept     map[*Param][]string // the paths that Pick leaves, where "" is the whole
	problems startup.Faults
}

func (a Changes) apply(t *Tool) error {
	r := &revision{params: slices.Clone(t.Params), renamed: map[string]string{}, hidden: map[*Param]bool{},
		kept: map[*Param][]string{}}
	r.rename(a.Rename)
	r.each("Tags", slices.Sorted(maps.Keys(a.Restate)), func(at target) error { return at.restate(a.Restate[at.name]) })
	r.each("Require", a.Require, r.require)
	r.each("Fix", slices.Sorted(maps.Keys(a.Fix)), func(at target) error { return r.fix(at, a.Fix[at.name]) })
	r.each("Hide", a.Hide, r.hide)
	if a.Pick != nil {
		r.each("Pick", a.Pick, r.pick)
		r.hideTheRest()
	}

	t.Params = nil
	for i, p := range r.params {
		if r.hidden[&r.params[i]] {
			t.Hidden = append(slices.Clip(t.Hidden), p)
		} else {
			t.Params = append(t.Params, p)
		}
	}
	isFlat := a.Flat && flatten(t, r.renamed)
	r.problems.AddIf(len(r.renamed) > 0 && !isFlat && t.Body() != nil,
		"Rename names a member of the body, which is no argument; set Flat, which needs an object with fixed members")
	return r.problems.Err()
}

// A target is what a setting names.
type target struct {
	name   string // as the setting has it
	param  *Param
	member string // a dotted path within param, or "" for all of it
}

// each calls do on the target of each name in a setting.
func (r *revision) each(setting string, names []string, do func(target) error) {
	for _, name := range names {
		at, err := r.find(name)
		if err != nil {
			r.problems.Addf("%s names %q, %w", setting, name, err)
			continue
		}
		if at.member != "" {
			at.param.keepFirstForm()
		}
		if err := do(at); err != nil {
			r.problems.Addf("%s names %q: %w", setting, name, err)
		}
	}
}

// find returns what name means among the arguments of a finished tool. The error's text is written
// to follow the name in a sentence.
func (t *Tool) find(name string) (target, error) {
	r := revision{params: t.Params, renamed: map[string]string{}}
	if body := t.Body(); body != nil {
		for _, m := range body.Members {
			r.renamed[m.Name] = m.Arg
		}
	}
	return r.find(name)
}

func (r *revision) find(name string) (target, error) {
	body := r.first(func(p Param) bool { return p.In == InBody })
	members := membersOf(body)
	for end := len(name); end > 0; end = strings.LastIndexByte(name[:end], '.') {
		head, rest := name[:end], name[end:]
		if rest == "." {
			continue
		}
		if p := r.first(func(p Param) bool { return p.Arg == head }); p != nil {
			return target{name, p, strings.TrimPrefix(rest, ".")}, nil
		}
		if i := slices.IndexFunc(members, func(m string) bool { return r.renamed[m] == head }); i >= 0 {
			return target{name, body, members[i] + rest}, nil
		}
		p, inBody := r.first(func(p Param) bool { return p.Name == head }), slices.Contains(members, head)
		switch {
		case p != nil && inBody:
			return target{}, fmt.Errorf("which has two meanings; write %s or %s.%s", p.Arg, body.Arg, head)
		case p != nil:
			return target{name, p, strings.TrimPrefix(rest, ".")}, nil
		case inBody:
			return target{name, body, name}, nil
		}
	}
	var names []string
	for _, p := range r.params {
		names = append(names, p.Arg)
	}
	valid := fmt.Sprintf("the arguments are [%s]", strings.Join(names, ", "))
	if members != nil {
		valid += fmt.Sprintf(", and the body's members are [%s]",
			strings.Join(members, ", "))
	}
	return target{}, errors.New("which is not an argument; " + valid)
}

func (r *revision) first(match func(Param) bool) *Param {
	if i := slices.IndexFunc(r.params, match); i >= 0 {
		return &r.params[i]
	}
	return nil
}

// membersOf names the members of p, which may be nil, and of its choices. Hidden and fixed ones are included.
func membersOf(p *Param) (names []string) {
	if p == nil {
		return nil
	}
	cleaner := schema.NewCleaner()
	for _, part := range append([]*schema.Schema{p.Schema}, cleaner.Flat(p.Schema).AnyOf...) {
		for _, member := range cleaner.Flat(part).Properties {
			names = append(names, member.Name)
		}
	}
	if p.Mask != nil {
		for _, member := range p.Mask.Members {
			if member.Inside == nil {
				names = append(names, member.Name)
			}
		}
	}
	return names
}

// rename finds every target before it changes a name, so that two can be swapped.
func (r *revision) rename(names map[string]string) {
	var targets []target
	r.each("Rename", slices.Sorted(maps.Keys(names)), func(at target) error {
		isSame := func(other target) bool { return other.param == at.param && other.member == at.member }
		switch {
		case at.member != "" && (at.param.In != InBody || !slices.Contains(membersOf(at.param), at.member)):
			return errors.New("only an argument or one of the body's own members can be renamed; correct the name")
		case !IsArgumentName(names[at.name]):
			return fmt.Errorf("the name %q is illegal; use 1 to 64 letters, digits, _, . and -", names[at.name])
		case slices.ContainsFunc(targets, isSame):
			return errors.New("it is renamed twice; remove one")
		}
		targets = append(targets, at)
		return nil
	})
	for _, at := range targets {
		if at.member == "" {
			at.param.Arg = names[at.name]
		} else {
			r.renamed[at.member] = names[at.name]
		}
	}
	// If two arguments shared a name, Hide would hide one and leave the other visible under that
	// name.
	for _, at := range targets {
		to := names[at.name]
		isRival := func(other target) bool { return other != at && names[other.name] == to }
		holder := slices.IndexFunc(r.params, func(p Param) bool {
			return p.Arg == to && (at.member != "" || !p.SameAs(*at.param))
		})
		r.problems.AddIf(holder >= 0 || slices.ContainsFunc(targets, isRival),
			"Rename names %q: another argument is also named %q; choose another name", at.name, to)
	}
}

func (at target) restate(change func(*schema.Schema) *schema.Schema) error {
	p := at.param
	if at.member != "" {
		return p.changeMember(at.member, func(object *schema.Schema, i int, last bool) {
			if last {
				object.Properties[i].Schema = change(object.Properties[i].Schema)
			}
		})
	}
	p.Schema = change(p.Schema)
	if p.In != InPath && p.In != InBody {
		p.Default = nil
		p.SendDefault()
	}
	return nil
}

func (r *revision) require(at target) error {
	at.param.Required, at.param.Default = true, nil
	r.kept[at.param] = append(r.kept[at.param], at.member)
	if at.member == "" {
		return nil
	}
	return at.param.changeMember(at.member, requireMember)
}

func (r *revision) fix(at target, fixed any) error {
	r.kept[at.param] = append(r.kept[at.param], at.member)
	value, err := json.Marshal(fixed)
	if err == nil && at.member != "" {
		return at.param.withhold(at.member, value)
	}
	if err == nil {
		err = schema.Validate(at.param.Schema, value)
	}
	if err != nil {
		r.problems.Addf("the fixed value of %q is invalid (%w); correct it", at.name, err)
	}
	at.param.Fixed = value
	return nil
}

func (r *revision) hide(at target) error {
	switch p := at.param; {
	case at.member != "":
		return p.withhold(at.member, nil)
	case p.Fixed != nil || p.Mask.Fixes():
		r.problems.Addf("%q is both hidden and fixed; Fix alone already hides it", at.name)
	case !p.canBeLeftOut():
		r.problems.Addf("%q is required, so it cannot be hidden; give it a value with Fix", at.name)
	default:
		r.hidden[p] = true
	}
	return nil
}

func (p *Param) canBeLeftOut() bool {
	return !p.Required || p.In == InHeader && IsCredentialHeader(p.Name)
}

func (r *revision) pick(at target) error {
	if r.hidden[at.param] || at.param.Fixed != nil {
		return errors.New("it is hidden or fixed; remove one of the two")
	}
	r.kept[at.param] = append(r.kept[at.param], at.member)
	if at.member == "" {
		return nil
	}
	return at.param.changeMember(at.member, func(*schema.Schema, int, bool) {}) // only to see that it is there
}

// hideTheRest hides what neither Pick, Require nor Fix has named.
func (r *revision) hideTheRest() {
	for i := range r.params {
		p := &r.params[i]
		if p.In == InPath || p.Fixed != nil || slices.Contains(r.kept[p], "") {
			continue
		}
		switch {
		case r.kept[p] != nil || p.In == InBody && p.Required:
			p.keepFirstForm()
			r.problems.About("Pick", p.keepOnly(r.kept[p]))
		case p.canBeLeftOut():
			r.hidden[p] = true
		default:
			r.problems.About("Pick", leftOut(p.Arg))
		}
	}
}
