package scan

import (
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// noteFallback records a value that was made or sent while an error was handled, if it may be a
// success all the same: its status is one, and it does not report the error.
func (m *machine) noteFallback(v *value, pos token.Pos) {
	x := m.exchange
	mayFail := slices.ContainsFunc(x.status.value.options(), func(status *value) bool { return !isSuccess(status) })
	if m.left || mayFail || isEmpty(v, 3) || tellsOfError(v, 3) {
		return
	}
	t, label := shape(v, 4)
	p := Payload{Media: JSON, Type: deref(t), label: strings.TrimPrefix(label, "*"), pos: m.handlerSite(pos)}
	x.fallbacks = append(x.fallbacks, reply{Payload: p, level: x.level})
}

// tellsOfError reports whether v holds an error or its text, or fills a member with a name such as "error".
func tellsOfError(v *value, depth int) bool {
	if v.kind == isErrorText || v.kind != isNil && methodOf(v.typ, "Error") != nil {
		return true
	}
	if v.kind == isObject && depth > 0 {
		for name, c := range v.object.cells {
			filled := c.value.kind != isNil && c.value.text() != ""
			named := strings.HasPrefix(strings.ToLower(strings.Trim(name, `"`)), "err")
			if filled && named || tellsOfError(c.value, depth-1) {
				return true
			}
		}
	}
	return slices.ContainsFunc(v.items, func(item *value) bool { return tellsOfError(item, depth) })
}

// otherFallbacks returns the fallbacks that differ from the replies that are sent.
func (x *exchange) otherFallbacks(sent []Payload) []Payload {
	var others []Payload
	for _, r := range x.fallbacks {
		if !slices.ContainsFunc(sent, r.fitsIn) {
			others = append(others, r.Payload)
		}
	}
	return distinct(others)
}

// fitsIn reports whether q describes p too, because it has each of p's members.
func (p Payload) fitsIn(q Payload) bool {
	if q.Media != JSON || p.equals(q) {
		return q.Media == JSON
	}
	members, others := Members(p.Type), Members(q.Type)
	return len(members) > 0 && !slices.ContainsFunc(members, func(m Member) bool {
		return !slices.ContainsFunc(others, func(o Member) bool {
			return o.Name == m.Name && types.Identical(o.Field.Type(), m.Field.Type())
		})
	})
}
