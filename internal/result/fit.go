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
	if doc.Chars+jsonscan.Chars(member) > room || c.from != nil {
		c.trimInfo(c.maxChars / 3)
		member = c.info.member()
	}
	if c.from == nil && doc.Chars <= c.dataRoom(room, jsonscan.Chars(member)) {
		if member == nil {
			whole := c.structured(doc.JSON)
			whole.Key = key
			return whole
		}
		return c.structured(assemble(page{doc: doc.JSON}, key, member))
	}
	if c.from == nil {
		return c.fitFirst(source, doc, key, room)
	}
	if c.from.spread == inParts {
		return c.fitParts(doc.JSON, key, room)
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
	items := w.itemsBy(c.from.id)
	w.skip, ok = c.resume(items)
	if !ok || c.from.inRecord() && !c.from.isNext(items, w.skip) {
		return c.placeLost()
	}
	if len(w.earlier) > 0 && w.markLists(w.earlier) != c.from.others {
		c.changed = true
	}
	if !c.leavesRoom(w.fixed+charsOf(w.whole), room) {
		w.earlier, w.whole = append(w.earlier, w.whole...), nil
	}
	if c.maxChars >= smallestCap && w.fixed > room*7/8 {
		return errorResult(Invalid, fmt.Sprintf("What lies outside the list is too long to come with its items. "+
			"Leave that out with fields, or start again without %s.", c.offsetArg), nil)
	}
	if c.from.inRecord() {
		return c.fitItem(w, key, room)
	}
	return c.fitPage(w, key, room)
}

// fitFirst answers with the first result of a document that does not fit, and so decides how all of it is cut.
func (c *call) fitFirst(source, doc jsonscan.Document, key string, room int) Result {
	l := c.layOut(doc, room)
	if len(l.walked) == 0 || !c.leavesRoom(l.fixed, room) {
		return c.fitParts(doc.JSON, key, room)
	}
	return c.fitPage(newWalk(l, source), key, room)
}

const (
	// smallestCap is the smallest cap that includes _info. Below it, a note alone could fill the result.
	smallestCap = 600
	// noteChars is room enough for the usual notes of a result that is cut.
	noteChars = 500
	// leastData is the room that JSON gets under any cap.
	leastData = 40
)

// dataRoom returns how much of room is left for data beside so many characters of _info.
func (c *call) dataRoom(room, info int) int {
	if c.maxChars < smallestCap {
		return max(room, leastData)
	}
	return max(room-info, leastData)
}

// leavesRoom reports whether chars characters can be repeated in every result and still leave room
// for a note and some items.
func (c *call) leavesRoom(chars, room int) bool {
	return chars <= max(min(room*3/4, c.dataRoom(room, c.info.chars()+noteChars)-room/8), room/8)
}

// trimInfo keeps notes and headers from crowding out the data.
func (c *call) trimInfo(limit int) {
	if c.maxChars >= smallestCap {
		c.info.trim(limit)
	}
}

// fitPage answers with the page of w that leaves room for its own note.
func (c *call) fitPage(w *walk, key string, room int) Result {
	// The note takes room from the items, and its length depends on which are kept. The real token reads the whole
	// list, so a stand-in that is no shorter is used until the page is settled.
	const anyMark = math.MaxInt32 >> 3
	longest := cursor{list: anyMark, others: anyMark, place: place{len(idPaths), len(w.doc), anyMark, anyMark, anyMark}}
	standIn := c.tokenFor(longest)
	var p page
	needed := 0
	for reserved := c.info.chars(); ; reserved = needed {
		p = w.cut(c.dataRoom(room, reserved))
		in := c.describe(p, standIn)
		needed = in.chars()
		if needed <= reserved || p.chars <= c.dataRoom(room, needed) {
			break
		}
	}

	if p.chars > c.dataRoom(room, needed) && p.first != nil {
		if c.from == nil && !c.leavesRoom(w.fixed+charsOf(w.whole), room) && len(w.whole) > 0 {
			w.walkEveryList()
			return c.fitPage(w, key, room)
		}
		return c.fitItem(w, key, room)
	}
	token := ""
	if c.offsetArg != "" && p.more {
		token = c.tokenFor(w.cursorAt(p.list, p.index))
	}
	c.info = c.describe(p, token)
	return c.structured(assemble(p, key, c.info.member()))
}

// assemble returns one object with member and then the page, under key if there is one.
func assemble(p page, key string, member []byte) []byte {
	object := make([]byte, 0, p.size()+len(key)+len(`{"":}`)+len(member))
	object = append(append(object, '{'), member...)
	if key != "" {
		return append(p.appendJSON(append(append(append(object, '"'), key...), `":`...)), '}')
	}
	// The page is an object. Its opening brace overwrites the last byte written so far.
	seam := len(object) - 1
	last := object[seam]
	object = p.appendJSON(object[:seam])
	object[seam] = last
	if isEmpty := len(object) == seam+len("{}"); isEmpty && member != nil {
		return append(object[:seam], '}')
	}
	return object
}
