package tool

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/portico/portico/internal/jsontree"
	"github.com/portico/portico/internal/schema"
)

// Confirmation is toolcatalog.Confirmation.
type Confirmation struct {
	When      func(ctx context.Context, args Arguments) (bool, error)
	Question  func(ctx context.Context, args Arguments) (string, error)
	InBrowser bool
}

// Arguments are the checked arguments of one call.
type Arguments struct {
	tool   *Tool
	values map[string]json.RawMessage
}

// NewArguments returns the arguments of a call of t. values are keyed by Param.Arg.
func NewArguments(t *Tool, values map[string]json.RawMessage) Arguments { return Arguments{t, values} }

// Tool returns the name of the tool that is called.
func (a Arguments) Tool() string { return a.tool.Name }

// ErrUnclear is returned by [Arguments.Get] when the API might read a different
// value from the call than Get would. A person is always asked about such a
// call.
var ErrUnclear = errors.New("the call may set it in another way")

// Get decodes an argument, or a member of one such as "requestBody.amount", and stores it
// in the value that into points to. It leaves that value unchanged if the call has no such
// value. A name that the tool does not declare is an error, so that a misspelt rule cannot
// let calls through.
func (a Arguments) Get(name string, into any) error {
	at, err := a.tool.find(name)
	if err != nil {
		return fmt.Errorf("Arguments.Get names %q, %w", name, err)
	}
	p := at.param
	steps, declared := p.stepsTo(at.member)
	if !declared {
		return fmt.Errorf("%s has no member %q outside a list", p.Arg, at.member)
	}
	value, sent := a.valueOf(p)
	if a.othersMaySet(p, steps) || p.mayBeFile(value) {
		return fmt.Errorf("reading %s: %w", name, ErrUnclear)
	}
	for _, step := range steps {
		if mayHide(value, step) {
			return fmt.Errorf("reading %s: %w", name, ErrUnclear)
		}
		value, sent = value.Member(step)
	}
	if !sent {
		return nil
	}
	if err := json.Unmarshal(value.AppendCompact(nil), into); err != nil {
		return fmt.Errorf("reading %s: %w", name, err)
	}
	return nil
}

// valueOf returns the value of p with its defaults, which a function's request leaves to the API.
func (a Arguments) valueOf(p *Param) (value jsontree.Node, sent bool) {
	raw := a.values[p.Arg]
	if raw == nil {
		raw = p.Default
	}
	value, bad := jsontree.Parse(raw, 0) // all that was sent has been parsed before
	if bad != nil {
		return jsontree.Node{}, false
	}
	return p.MemberDefaults.Fill(value), true
}

// mayHide reports whether value could set a member other than under its exact name:
// as a JSON Patch or encoded text can, or by a spelling that many APIs accept.
func mayHide(value jsontree.Node, name string) bool {
	if value.Kind != jsontree.Object {
		return value.Kind == jsontree.Array || value.Kind == jsontree.String
	}
	isTwin := func(n jsontree.Node) bool { return n.Name != name && maySet(n.Name, name) }
	return slices.ContainsFunc(value.Items, isTwin)
}

// maySet reports whether an API could read the field given as the one that is named, or as a part of it.
func maySet(given, name string) bool {
	stem := given
	if i := strings.IndexAny(given, "[."); i > 0 {
		stem = given[:i]
	}
	return schema.SameName(given, name) || schema.SameName(stem, name)
}

// othersMaySet reports whether another argument could give a field of the same name another value.
// Many APIs read the query and a form as one set of fields, and Rails and Grape add a JSON body to it.
func (a Arguments) othersMaySet(p *Param, steps []string) bool {
	if !a.givesFields(p) {
		return false
	}
	read := []string{p.Name}
	if p.spreads() && len(steps) > 0 {
		read = steps[:1]
	} else if p.spreads() {
		read = append(read, membersOf(p)...)
	}
	own := a.fieldsOf(p)
	contradicts := func(field jsontree.Node) bool {
		if !slices.ContainsFunc(read, func(name string) bool { return maySet(field.Name, name) }) {
			return false
		}
		seen := own.Get(field.Name)
		return seen == nil || !slices.Equal(seen.AppendCompact(nil), field.AppendCompact(nil))
	}
	return slices.ContainsFunc(a.tool.Params, func(other Param) bool {
		if other.Arg == p.Arg || !a.givesFields(&other) {
			return false
		}
		fields := a.fieldsOf(&other)
		return other.isForm() && fields.Kind == jsontree.String || // a form that the model encoded
			slices.ContainsFunc(fields.Items, contradicts)
	})
}

func (a Arguments) givesFields(p *Param) bool {
	return p.In == InQuery || p.In == InBody && (p.isForm() || a.tool.Documented)
}

// fieldsOf returns an object of the fields that p sends, or a body that is no object as it is.
func (a Arguments) fieldsOf(p *Param) jsontree.Node {
	value, sent := a.valueOf(p)
	if !sent || p.In == InBody || p.spreads() && value.Kind == jsontree.Object {
		return value
	}
	value.Name = p.Name
	return jsontree.Node{Kind: jsontree.Object, Items: []jsontree.Node{value}}
}

// spreads reports whether each member of an object is sent as a field of its own.
func (p Param) spreads() bool {
	return p.In == InBody || p.Explode && p.Style != DeepObject && !p.IsJSON()
}

// isForm reports whether a body can be sent as the fields of a form.
func (p Param) isForm() bool {
	t := Essence(p.MediaType)
	return t == "application/x-www-form-urlencoded" || strings.HasPrefix(t, "multipart/") ||
		slices.ContainsFunc(p.Forms, Param.isForm)
}

// mayBeFile reports whether value could choose a form of the body that is a file, whose content no rule sees.
func (p Param) mayBeFile(value jsontree.Node) bool {
	return value.Get("base64") != nil && slices.ContainsFunc(p.Forms, func(form Param) bool { return form.File })
}

// stepsTo splits the dotted path of a member that p declares, or that is hidden or fixed.
func (p *Param) stepsTo(path string) (steps []string, declared bool) {
	if path == "" {
		return nil, true
	}
	r := removal{cleaner: schema.NewCleaner(), done: map[removed]*schema.Schema{}}
	r.from(p.Schema, path, nil, false)
	if r.member != nil {
		return r.steps, !r.inList
	}
	steps = strings.Split(path, ".")
	return steps, p.Mask.Withholds(steps)
}
