package tool

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/portico/portico/internal/schema"
	"github.com/portico/portico/internal/startup"
)

// DefaultHints returns the hints that follow from a method. A function tool,
// whose method is "", is a destructive write.
func DefaultHints(method string) Hints {
	switch method {
	case http.MethodGet, http.MethodHead:
		return Hints{ReadOnly: true, Idempotent: true}
	case http.MethodPut, http.MethodDelete:
		return Hints{Destructive: true, Idempotent: true}
	}
	return Hints{Destructive: true}
}

// Override is what a host changes about a tool, whatever its source. The zero
// value changes nothing.
type Override struct {
	ReadOnly, Destructive, Idempotent, OpenWorld *bool

	// Hide and Fix name arguments by Param.Arg, or else by Param.Name, and their
	// members by a dotted path that starts with one.
	Hide []string
	Fix  map[string]any

	Rewrite        func(ctx context.Context, reply json.RawMessage) (json.RawMessage, error)
	MaxResultChars int
	Timeout        time.Duration
	Confirm        *Confirmation
	Meta           map[string]any
}

// Apply changes t, which already has its default hints and its arguments. It
// returns every problem at once.
func (o Override) Apply(t *Tool) error {
	o.applyHints(&t.Hints)
	if o.Rewrite != nil {
		t.Rewrite = o.Rewrite
	}
	if o.MaxResultChars != 0 {
		t.MaxResultChars = o.MaxResultChars
	}
	t.Timeout = cmp.Or(o.Timeout, t.Timeout)
	t.Confirm = cmp.Or(o.Confirm, t.Confirm)
	p := startup.Faults{t.setMeta(o.Meta)}
	if len(o.Hide)+len(o.Fix) == 0 {
		return p.Err()
	}

	params := slices.Clone(t.Params)
	for _, name := range slices.Sorted(maps.Keys(o.Fix)) {
		i, member := find(params, name, "Fix", &p)
		if i < 0 {
			continue
		}
		value, err := json.Marshal(o.Fix[name])
		if err == nil && member != "" {
			if err := params[i].withhold(member, value); err != nil {
				p.Addf("Fix names %q: %w", name, err)
			}
			continue
		}
		if err == nil {
			err = schema.Validate(params[i].Schema, value)
		}
		if err != nil {
			p.Addf("the fixed value of %q is invalid (%w); correct it", name, err)
		}
		params[i].Fixed = value
	}
	hidden := map[string]bool{}
	for _, name := range o.Hide {
		i, member := find(params, name, "Hide", &p)
		if i < 0 {
			continue
		}
		switch {
		case member != "":
			if err := params[i].withhold(member, nil); err != nil {
				p.Addf("Hide names %q: %w", name, err)
			}
		case params[i].Fixed != nil || params[i].Mask.Fixes():
			p.Addf("%q is both hidden and fixed; Fix alone already hides it", name)
		case params[i].Required && (params[i].In != InHeader || !IsCredentialHeader(params[i].Name)):
			p.Addf("%q is required, so it cannot be hidden; give it a value with Fix", name)
		default:
			hidden[params[i].Arg], t.Hidden = true, append(slices.Clip(t.Hidden), params[i])
		}
	}
	t.Params = slices.DeleteFunc(params, func(a Param) bool { return hidden[a.Arg] })
	return p.Err()
}

func (o Override) applyHints(h *Hints) {
	// The other hints' defaults follow from this one.
	if o.ReadOnly != nil && *o.ReadOnly != h.ReadOnly {
		h.ReadOnly, h.Idempotent, h.Destructive = *o.ReadOnly, *o.ReadOnly, !*o.ReadOnly
	}
	h.Destructive = *cmp.Or(o.Destructive, &h.Destructive)
	h.Idempotent = *cmp.Or(o.Idempotent, &h.Idempotent)
	h.OpenWorld = *cmp.Or(o.OpenWorld, &h.OpenWorld)
}

// find returns the index of the argument that name means, or -1, and the path
// of a member within it, if any.
func find(params []Param, name, setting string, p *startup.Faults) (i int, member string) {
	for end := len(name); end > 0; end = strings.LastIndexByte(name[:end], '.') {
		i := slices.IndexFunc(params, func(a Param) bool { return a.Arg == name[:end] })
		if i < 0 {
			i = slices.IndexFunc(params, func(a Param) bool { return a.Name == name[:end] })
		}
		if i >= 0 && name[end:] != "." {
			return i, strings.TrimPrefix(name[end:], ".")
		}
	}
	names := make([]string, len(params))
	for i, a := range params {
		names[i] = a.Arg
	}
	p.Addf("%s names %q, which is not an argument; the arguments are [%s]", setting, name, strings.Join(names, ", "))
	return -1, ""
}
