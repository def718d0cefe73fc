package scan

import (
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// Media is the kind of a body or a reply.
type Media string

// The kinds of body and reply.
const (
	None  Media = "none"
	JSON  Media = "json"
	Text  Media = "text"
	Bytes Media = "bytes"
	Form  Media = "form"
)

// A Payload is a body or a reply.
type Payload struct {
	Media Media
	// Type is what JSON is encoded from or decoded into. For a map literal or an
	// envelope it is a struct that the scanner has made.
	Type types.Type
	// ContentType is the media type of text, bytes or a form, if it is known.
	ContentType string
	// Members are a form's.
	Members []*Argument

	label string
	pos   token.Pos
	// weak says that any other payload takes precedence. It is set for an empty
	// literal, and for bytes that may still be decoded.
	weak bool
}

// String returns the Go type, or else the kind. It is "" for none.
func (p Payload) String() string {
	switch {
	case p.Media == None || p.Media == "" || p.weak && p.Type == anyType: // the last is null
		return ""
	case p.Media != JSON:
		return string(p.Media)
	case p.label != "":
		return p.label
	}
	return TypeString(p.Type)
}

// Inferred reports whether Type was made from the values that the code puts in a map or an envelope.
func (p Payload) Inferred() bool { return p.label != "" && p.label != TypeString(p.Type) }

// IsFile reports whether a form's member is a file.
func (a *Argument) IsFile() bool { return a.file }

// A reply is one that a handler may send with a status that is no error.
type reply struct {
	Payload
	level int
	// failing says that it is sent while an error is handled.
	failing bool
	// vague says that its status is computed, as that of an error is.
	vague bool
}

func isSuccess(status *value) bool {
	n, known := status.integer()
	return known && n < 400
}

func isErrorStatus(v *value) bool {
	n, known := v.integer()
	return known && 400 <= n && n < 600
}

// succeeds reports whether the reply's status may be a success.
func (m *machine) succeeds() bool {
	return slices.ContainsFunc(m.exchange.status.value.options(), func(status *value) bool {
		return isSuccess(status) || status.kind != isConstant && !m.failing
	})
}

func (m *machine) setStatus(status *value, pos token.Pos) {
	m.set(m.exchange.status, status)
	m.emit(Payload{Media: None}, pos)
	if n, _ := status.integer(); n == 204 {
		m.exchange.mayBeEmpty = true
	}
}

func (m *machine) emit(p Payload, pos token.Pos) {
	x := m.exchange
	if !m.succeeds() || m.left {
		return
	}
	if declared := x.contentType.value.text(); declared != gap && p.Media != JSON && p.Media != None {
		p.ContentType, _, _ = strings.Cut(declared, ";")
		if strings.HasSuffix(p.ContentType, "json") {
			p = Payload{Media: JSON, Type: anyType}
		} else if strings.HasPrefix(p.ContentType, "text/") || strings.HasSuffix(p.ContentType, "xml") {
			p.Media = Text
		}
	}
	p.pos = m.handlerSite(pos)
	vague := !slices.ContainsFunc(x.status.value.options(), isSuccess)
	x.replies = append(x.replies, reply{p, x.level, m.failing, vague})
}

func (m *machine) emitJSON(v *value, pos token.Pos) {
	for _, option := range v.options() {
		if m.failing || option.kind == isObject && option.object.failing {
			m.noteFallback(option, pos)
		}
	}
	for _, option := range withoutErrors(v.options()) {
		if option.kind == isNil && !is[*types.Slice](option.typ) && !is[*types.Map](option.typ) &&
			!is[*types.Pointer](option.typ) {
			m.emit(Payload{Media: JSON, Type: anyType, weak: true}, pos)
			continue
		}
		if isError(option.typ) {
			continue
		}
		t, label := shape(option, 4)
		label = strings.TrimPrefix(label, "*")
		m.emit(Payload{Media: JSON, Type: deref(t), label: label, weak: isEmpty(option, 3)}, pos)
	}
}

// distinct returns the payloads that differ, without those that give way to others.
func distinct(all []Payload) []Payload {
	if slices.ContainsFunc(all, func(p Payload) bool { return !p.weak }) {
		all = slices.DeleteFunc(slices.Clone(all), func(p Payload) bool { return p.weak })
	}
	var kept []Payload
	for _, p := range all {
		if slices.ContainsFunc(all, func(q Payload) bool { return q.extends(p) }) {
			continue
		}
		i := slices.IndexFunc(kept, p.equals)
		if i < 0 {
			kept = append(kept, p)
		} else if kept[i].ContentType != p.ContentType {
			kept[i].ContentType = ""
		}
	}
	return kept
}

// successes returns the replies that a successful call may get from the innermost
// level that sends any. around holds the replies of other types that outer levels
// send, which the caller may get instead.
func (x *exchange) successes() (sent, around []Payload) {
	replies := slices.DeleteFunc(slices.Clone(x.replies), func(r reply) bool { return r.failing })
	if len(replies) == 0 {
		replies = x.replies
	}
	if slices.ContainsFunc(replies, func(r reply) bool { return !r.vague }) {
		replies = slices.DeleteFunc(slices.Clone(replies), func(r reply) bool { return r.vague })
	}
	level := 0
	for _, r := range replies {
		if r.Media != None {
			level = max(level, r.level)
		}
	}
	for _, r := range replies {
		if r.level == level && r.Media != None {
			sent = append(sent, r.Payload)
		}
	}
	for _, r := range replies {
		if r.level < level && r.Media == JSON && !types.IsInterface(r.Type) && !slices.ContainsFunc(sent, r.equals) {
			around = append(around, r.Payload)
		}
	}
	return distinct(sent), around
}

// extends reports whether p and q are map literals, and p has all of q's keys and more.
func (p Payload) extends(q Payload) bool {
	more, ok := p.Type.(*types.Struct)
	fewer, alsoOK := q.Type.(*types.Struct)
	if !ok || !alsoOK || fewer.NumFields() == 0 || more.NumFields() <= fewer.NumFields() {
		return false
	}
	for field := range fewer.Fields() {
		if field.Pkg() != nil || !slices.ContainsFunc(slices.Collect(more.Fields()), func(f *types.Var) bool {
			return f.Pkg() == nil && f.Name() == field.Name() && types.Identical(f.Type(), field.Type())
		}) {
			return false
		}
	}
	return true
}

func (p Payload) equals(q Payload) bool {
	return p.Media == q.Media && (p.Media != JSON || types.Identical(p.Type, q.Type) || p.String() == q.String())
}
