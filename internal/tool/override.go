package tool

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"time"
)

// DefaultHints returns the hints that follow from a method. A function tool,
// whose method is "", is a destructive write.
func DefaultHints(method string) Hints {
	switch method {
	case http.MethodGet, http.MethodHead, MethodQuery:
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

	Changes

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
	if !t.Hints.ReadOnly {
		t.needRecord()
	}
	if o.Rewrite != nil {
		t.Rewrite = o.Rewrite
	}
	if o.MaxResultChars != 0 {
		t.MaxResultChars = o.MaxResultChars
	}
	t.Timeout = cmp.Or(o.Timeout, t.Timeout)
	t.Confirm = cmp.Or(o.Confirm, t.Confirm)
	return errors.Join(t.setMeta(o.Meta), o.apply(t))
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
