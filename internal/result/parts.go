package result

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"

	"github.com/portico/portico/internal/jsonscan"
	"github.com/portico/portico/internal/text"
)

const (
	// longMember is the size in bytes from which a member counts as long. In a record that is cut,
	// long members go last.
	longMember = 1024
	// maxPathBytes is the most of a path that the note on a part repeats.
	maxPathBytes = 60
)

// shortFirst appends value with the long members of its objects last, so that a record's first part has its id, its
// title and its cursor. Lists keep their order, and so do the records in them.
func shortFirst(dst, value []byte, depth int) []byte {
	if isShortFirst(value, depth) {
		return append(dst, value...)
	}
	type member struct{ name, value []byte }
	var long []member
	dst = append(dst, '{')
	for i := 1; i < len(value)-1; {
		start := jsonscan.Skip(value, i) + len(":")
		end := jsonscan.Skip(value, start)
		if end-start < longMember {
			dst = append(append(dst, value[i:end]...), ',')
		} else {
			long = append(long, member{value[i:start], value[start:end]})
		}
		i = end + 1
	}
	slices.SortStableFunc(long, func(a, b member) int { return cmp.Compare(magnitude(a.value), magnitude(b.value)) })
	for _, m := range long {
		dst = append(shortFirst(append(dst, m.name...), m.value, depth+1), ',')
	}
	return closeWith(dst, '}')
}

// magnitude orders members. It is coarse, so that an edit seldom changes the order.
func magnitude(value []byte) int { return bits.Len(uint(len(value) / longMember)) }

// isShortFirst reports whether shortFirst would leave value as it is.
func isShortFirst(value []byte, depth int) bool {
	if value[0] != '{' || len(value) < longMember || depth > jsonscan.MaxEnvelope {
		return true
	}
	longest := 0
	for i := 1; i < len(value)-1; {
		start := jsonscan.Skip(value, i) + len(":")
		end := jsonscan.Skip(value, start)
		if magnitude(value[start:end]) < longest || !isShortFirst(value[start:end], depth+1) {
			return false
		}
		longest, i = magnitude(value[start:end]), end+1
	}
	return true
}

// A longRecord is a value that is too long for one result, and is given in parts.
type longRecord struct {
	from jsonscan.Trail
	name string // such as "item 3 of 10"
	// at is the cursor that leads to the record. after continues past it, and is nil if nothing follows.
	at    cursor
	after *cursor
}

// enter returns the trail at which the call goes on within value. It reports false if that place is gone.
func (c *call) enter(value []byte) (jsonscan.Trail, bool) {
	if !isShortFirst(value, 0) {
		value = shortFirst(make([]byte, 0, len(value)+len(",")), value, 0)
	}
	if c.from == nil || !c.from.inRecord() {
		return jsonscan.NewTrail(value), true
	}
	t, found := jsonscan.Seek(value, jsonscan.Position{Offset: c.from.offset, Path: c.from.path})
	if !found && len(c.paths()) > 0 {
		c.info.add("fields leaves out the place where the last result ended, so that record is shown from its start.")
		return jsonscan.NewTrail(value), true
	}
	if !found {
		return t, false
	}
	if entered := t.Enter(c.from.part); !entered || markOf(hash(t.Passed())) != c.from.partMark {
		return t, false
	}
	if markOf(hash(t.Before())) != c.from.before {
		c.changed = true
	}
	return t, true
}

// cutRecord returns the part of r that leaves room for its own note, and sets the call's info. It returns nil if no
// part fits.
func (c *call) cutRecord(r longRecord, room int) []byte {
	for reserved := c.info.chars(); ; {
		part, next := r.from.Cut(c.dataRoom(room, reserved))
		if part == nil {
			return nil
		}
		in := c.describePart(r, next)
		if needed := in.chars(); needed > reserved && jsonscan.Chars(part) > c.dataRoom(room, needed) {
			reserved = needed
			continue
		}
		c.info = in
		return part
	}
}

// describePart returns the call's info with what there is to say of the part of r that ends at next.
func (c *call) describePart(r longRecord, next *jsonscan.Trail) info {
	in, to := c.info, r.after
	if next != nil {
		p := next.Position()
		to = &r.at
		to.offset, to.path, to.part = p.Offset, p.Path, p.Within
		to.before, to.partMark = markOf(hash(next.Before())), markOf(hash(next.Passed()))
	}
	if next == nil && r.from.Position() == (jsonscan.Position{}) {
		in.add("Showing " + r.name + ".")
	} else {
		in.add("Showing part of " + r.name + bounds(r.from, next) + ".")
	}
	token := ""
	if to != nil && c.offsetArg != "" {
		token = c.tokenFor(*to)
	}
	c.continuation(&in, to != nil, token)
	if next != nil && c.hasFields && c.from == nil {
		in.add("fields can leave out what is long.")
	}
	return in
}

// bounds says where a part starts and ends.
func bounds(from jsonscan.Trail, next *jsonscan.Trail) string {
	words := ""
	start := from.Position()
	if start.Within > 0 {
		passed, _ := from.Progress()
		words = fmt.Sprintf(", from character %d of %s", passed+1, nameOf(from))
	} else if start.Offset > 0 {
		words = ", from " + nameOf(from)
	}
	if next == nil {
		return words + " to its end"
	}
	if next.Position().Within == 0 {
		return words + ", up to but not including " + nameOf(*next)
	}
	passed, total := next.Progress()
	return words + fmt.Sprintf(": %s is cut after %d of its %d characters", nameOf(*next), passed, total)
}

func nameOf(t jsonscan.Trail) string {
	if path := t.Path(); path != "" {
		return fmt.Sprintf("%q", text.Clip(path, maxPathBytes))
	}
	return "the text"
}

// fitParts answers with a part of a document that has no list at which it could be cut.
func (c *call) fitParts(doc []byte, key string, room int) Result {
	from, ok := c.enter(doc)
	if !ok {
		return c.placeLost()
	}
	part := c.cutRecord(longRecord{from: from, name: "the reply", at: cursor{spread: inParts}}, room)
	if part == nil {
		return c.unusable(c.uncuttable(""), c.log)
	}
	return c.structured(assemble(page{doc: part}, key, c.info.member()))
}

// fitItem answers with a part of the next item of w, which is too long to come whole.
func (c *call) fitItem(w *walk, key string, room int) Result {
	p := w.cut(0)
	list := w.walked[p.firstList]
	r := longRecord{name: itemName(list, p.firstIndex), at: w.cursorAt(p.firstList, p.firstIndex)}
	if p.more {
		r.after = new(w.cursorAt(p.list, p.index))
	}
	var ok bool
	if r.from, ok = c.enter(p.first); !ok {
		return c.placeLost()
	}
	if len(w.walked)+len(w.earlier) > 1 {
		c.info.add("Some other lists are left empty here.")
	}
	p.part = c.cutRecord(r, room-(p.chars-jsonscan.Chars(p.first)))
	if p.part == nil {
		// Offer to skip it even if it is the last item, because the Link header or the API's cursor
		// comes after it.
		return c.unusable(c.uncuttable(c.tokenFor(w.cursorAt(p.list, p.index))), c.log)
	}
	return c.structured(assemble(p, key, c.info.member()))
}

func itemName(list namedList, index int) string {
	name := fmt.Sprintf("item %d of %d", index+1, list.Items)
	if list.Key != nil {
		name += fmt.Sprintf(" in %q", text.Clip(list.name, maxPathBytes))
	}
	return name
}

// uncuttable explains why a record is not returned. token, if there is one, continues after it.
func (c *call) uncuttable(token string) string {
	why := fmt.Sprintf("A record cannot be cut to the limit of %d characters: it has a name or a number that is too "+
		"long, or is nested too deeply.", c.maxChars)
	if c.hasFields {
		why += " Use fields to ask for only the keys that you need."
	}
	if token != "" && c.offsetArg != "" {
		why += fmt.Sprintf(" To skip it, repeat this call with %s=%q.", c.offsetArg, token)
	}
	return why
}
