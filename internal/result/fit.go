package result

import (
	"fmt"
	"math"

	"github.com/portico/portico/internal/jsonscan"
)

// fit answers with as much of doc as the cursor and the cap allow. doc is source, or what fields left of it.
func (c *call) fit(source, doc jsonscan.Document, key string) Result {
	room := c.maxChars
	if key != "" {
		room -= len(key) + len(`{"":}`)
	}
	member := c.info.member()
	reserved := jsonscan.Chars(member)
	if c.from == nil && doc.Chars+reserved <= room {
		if member == nil {
			whole := c.structured(doc.JSON)
			whole.Key = key
			return whole
		}
		return c.structured(assemble(page{doc: doc.JSON}, key, member))
	}
	if c.from == nil {
		return c.fitPage(newWalk(c.layOut(doc, room, reserved), source), key, room)
	}

	l, ok := laterLayout(doc, c.from, room)
	if !ok {
		if _, inSource := laterLayout(source, c.from, room); inSource {
			return errorResult(Invalid, fmt.Sprintf("fields leaves out the list that this %[1]s continues. "+
				"Name keys within that list too, or start again without %[1]s.", c.offsetArg), nil)
		}
		return c.placeLost()
	}
	w := newWalk(l, source)
	w.skip, ok = c.resume(w.itemsBy(c.from.id))
	if !ok {
		return c.placeLost()
	}
	if len(w.earlier) > 0 && w.markLists(w.earlier) != c.from.others {
		c.changed = true
	}
	return c.fitPage(w, key, room)
}

// fitPage answers with the page of w that leaves room for its own note.
func (c *call) fitPage(w *walk, key string, room int) Result {
	// The note takes room from the items, and its length depends on which are kept. The real token reads the whole
	// list, so a stand-in that is no shorter is used until the page is settled.
	const anyMark = math.MaxInt32 >> 3
	longest := cursor{list: anyMark, others: anyMark, place: place{len(idPaths), len(w.doc), anyMark, anyMark, anyMark}}
	standIn := c.tokenFor(longest)
	var p page
	for reserved := c.info.chars(); ; {
		limit := room - reserved
		if w.fixed > max(limit, room/2) {
			// The cap cannot be met, and one item a call would help nobody.
			limit = w.fixed + c.maxChars/4
		}
		p = w.cut(limit)
		in := c.describe(p, w.layout, standIn, room)
		needed := in.chars()
		if needed <= reserved || p.chars+needed <= room {
			break
		}
		reserved = needed
	}

	size := p.chars + c.maxChars - room
	tooLong := size > overshoot*c.maxChars
	if tooLong && c.offsetArg != "" && w.spread == othersFirst && len(w.whole) > 0 {
		// The lists that come only with the first result would be lost with it.
		w.walkEveryList()
		return c.fitPage(w, key, room)
	}
	token := ""
	// An item that is too long can be skipped even if it is the last: past it lies the Link or the API's cursor.
	if c.offsetArg != "" && (p.more || tooLong && p.first != nil) {
		token = c.tokenFor(w.cursorAfter(p))
	}
	if tooLong {
		return c.unusable(c.tooLong(size, p, w.layout, token), c.log)
	}
	c.info = c.describe(p, w.layout, token, room)
	return c.structured(assemble(p, key, c.info.member()))
}

// assemble returns one object with the page, under key if there is one, and member.
func assemble(p page, key string, member []byte) []byte {
	object := make([]byte, 0, p.size()+len(key)+len(`{"":}`)+len(member))
	if key == "" {
		object = p.appendJSON(object)
		object = object[:len(object)-1]
	} else {
		object = p.appendJSON(append(append(append(object, `{"`...), key...), `":`...))
	}
	if len(object) == 1 && member != nil {
		member = member[1:] // nothing comes before it
	}
	return append(append(object, member...), '}')
}
