package scan

import (
	"fmt"
	"go/constant"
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
	// weak says that it gives way to any other: an empty literal, or the bytes
	// that may yet be decoded.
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
	x.replies = append(x.replies, reply{p, x.level, m.failing, !slices.ContainsFunc(x.status.value.options(), isSuccess)})
}

func (m *machine) emitJSON(v *value, pos token.Pos) {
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
		m.emit(Payload{Media: JSON, Type: deref(t), label: strings.TrimPrefix(label, "*"), weak: isEmpty(option, 3)}, pos)
	}
}

// withoutErrors drops the values that were made while an error was handled, if there are others.
func withoutErrors(options []*value) []*value {
	rest := slices.DeleteFunc(slices.Clone(options), func(v *value) bool { return v.kind == isObject && v.object.failing })
	if len(rest) == 0 {
		return options
	}
	return rest
}

// isEmpty reports whether v is an empty literal, or an envelope around one.
func isEmpty(v *value, depth int) bool {
	s, isStruct := deref(v.typ).Underlying().(*types.Struct)
	switch {
	case v.kind == isList:
		return len(v.items) == 0 && !v.loose
	case v.kind != isObject || depth == 0:
		return v.kind == isNil
	case !isStruct:
		return len(v.object.keys) == 0 && !v.object.open
	}
	held := 0
	for field := range s.Fields() {
		if c := v.object.cells[field.Name()]; c != nil && isAny(field.Type()) {
			if held++; !isEmpty(c.value, depth-1) {
				return false
			}
		}
	}
	return held > 0 || s.NumFields() == 0
}

// shape returns the type that describes v's JSON, and its name. Where v is a map
// literal, or a struct whose fields of type any hold known values, it makes a struct.
func shape(v *value, depth int) (types.Type, string) {
	t := v.typ
	switch {
	case t == invalidType || t == types.Typ[types.UntypedNil]:
		return anyType, "any"
	case v.kind == isUnion:
		return commonShape(withoutErrors(v.items), depth)
	case depth == 0 || methodOf(t, "MarshalJSON") != nil:
		return t, TypeString(t)
	case v.kind == isPointer:
		return shape(v.target.value, depth-1)
	case v.kind == isList && len(v.items) > 0 && contains(elementOf(t), 1, types.IsInterface):
		if item, label := commonShape(v.items, depth-1); !isAny(item) {
			return types.NewSlice(item), "[]" + label
		}
	case v.kind == isObject && is[*types.Map](t) && !v.object.open && len(v.object.keys) > 0:
		return mapShape(v, depth)
	case v.kind == isObject && is[*types.Struct](deref(t)):
		return envelopeShape(v, depth)
	}
	return t, TypeString(t)
}

// commonShape returns the shape that the values share, or any. A nil shares any shape.
func commonShape(list []*value, depth int) (types.Type, string) {
	var common types.Type
	name := "any"
	for _, v := range list {
		if v.kind == isNil && (types.IsInterface(v.typ) || is[*types.Basic](v.typ)) {
			continue
		}
		t, label := shape(v, depth)
		if common != nil && !types.Identical(deref(t), deref(common)) {
			if !slices.ContainsFunc(list, func(o *value) bool { return !types.Identical(o.typ, v.typ) }) {
				return v.typ, TypeString(v.typ)
			}
			return anyType, "any"
		}
		common, name = t, label
	}
	if common == nil {
		return anyType, name
	}
	return common, name
}

func mapShape(v *value, depth int) (types.Type, string) {
	var fields []*types.Var
	var tags, labels []string
	for _, key := range v.object.keys {
		if key.constant.Kind() != constant.String || strings.ContainsAny(key.text(), "\",\\`") || key.text() == "" {
			return v.typ, TypeString(v.typ)
		}
		t, label := shape(v.object.cells[key.constant.ExactString()].value, depth-1)
		name := GoName(key.text())
		for slices.ContainsFunc(fields, func(f *types.Var) bool { return f.Name() == name }) {
			name += "_"
		}
		fields = append(fields, types.NewField(token.NoPos, nil, name, t, false))
		tags = append(tags, fmt.Sprintf(`json:"%s,omitempty"`, key.text()))
		labels = append(labels, key.text()+": "+label)
	}
	return types.NewStruct(fields, tags), TypeString(v.typ) + "{" + strings.Join(labels, ", ") + "}"
}

func envelopeShape(v *value, depth int) (types.Type, string) {
	s := deref(v.typ).Underlying().(*types.Struct)
	fields, tags := slices.Collect(s.Fields()), make([]string, s.NumFields())
	var labels []string
	for i, field := range fields {
		tags[i] = s.Tag(i)
		c := v.object.cells[field.Name()]
		if c == nil || !field.Exported() || field.Embedded() || strings.Contains(tags[i], `json:"-"`) ||
			!contains(field.Type(), 2, isAny) {
			continue
		}
		if t, label := shape(c.value, depth-1); !isAny(t) && !types.Identical(deref(t), deref(field.Type())) {
			fields[i] = types.NewField(field.Pos(), field.Pkg(), field.Name(), t, false)
			labels = append(labels, field.Name()+": "+label)
		}
	}
	if len(labels) == 0 {
		return v.typ, TypeString(v.typ)
	}
	return types.NewStruct(fields, tags), TypeString(deref(v.typ)) + "{" + strings.Join(labels, ", ") + "}"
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
// level that sends any. around are those of another type that an outer level
// sends, which may be in their place.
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
