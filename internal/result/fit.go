package result

import (
	"github.com/portico/portico/internal/jsonscan"
)

// fit answers with as much of doc as the offset and the cap allow.
func (c *call) fit(doc jsonscan.Document, key string) Result {
	room := c.maxChars
	if key != "" {
		room -= len(key) + len(`{"":}`)
	}
	offset := c.offset()
	member := c.info.member()
	fits := doc.Chars+jsonscan.Chars(member) <= room
	if fits && offset == 0 {
		if key == "" && member == nil {
			return c.structured(doc.JSON)
		}
		return c.structured(assemble(Whole(doc), key, member))
	}

	layout := c.layOut(doc, room, jsonscan.Chars(member))
	var p Page
	var in info
	// The note takes room from the items, and its length depends on which are kept.
	for reserved := jsonscan.Chars(member); ; reserved = in.chars() {
		limit := room - reserved
		if layout.Fixed > max(limit, room/2) {
			// The cap cannot be met, and one item a call would help nobody.
			limit = layout.Fixed + c.maxChars/4
		}
		p = layout.Cut(offset, limit)
		in = c.describe(p, layout, offset, room)
		if in.chars() <= reserved || p.Chars+in.chars() <= room {
			break
		}
	}
	if size := p.Chars + c.maxChars - room; size > overshoot*c.maxChars {
		return c.unusable(c.tooLong(size, offset, p, layout), c.log)
	}
	c.info = in
	return c.structured(assemble(p, key, in.member()))
}

// assemble returns one object with the page, under key if there is one, and member.
func assemble(p Page, key string, member []byte) []byte {
	object := make([]byte, 0, p.Size()+len(key)+len(`{"":}`)+len(member))
	if key == "" {
		object = p.AppendJSON(object)
		object = object[:len(object)-1]
	} else {
		object = p.AppendJSON(append(append(append(object, `{"`...), key...), `":`...))
	}
	if len(object) == 1 && member != nil {
		member = member[1:] // nothing comes before it
	}
	return append(append(object, member...), '}')
}
