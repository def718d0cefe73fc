package result

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/portico/portico/internal/jsonscan"
	"github.com/portico/portico/internal/page"
	"github.com/portico/portico/internal/schema"
	"github.com/portico/portico/internal/tool"
)

// json answers a 2xx whose body is valid JSON.
func (c *call) json(ctx context.Context, doc jsonscan.Document) Result {
	if doc.Repaired {
		c.info.add(repairedNote)
	}
	if c.tool.Rewrite != nil {
		var err error
		if doc, err = c.rewrite(ctx, doc.JSON); err != nil {
			why := "The server could not prepare the API's reply."
			if visible, ok := errors.AsType[*tool.VisibleError](err); ok {
				why = clip(visible.Message, maxReasonChars)
			}
			return c.unusable(why, fmt.Errorf("rewriting the reply: %w", err))
		}
	}
	if c.body != nil && c.body.Types&schema.Array != 0 && string(doc.JSON) == "null" {
		doc = c.rescan([]byte("[]")) // how Go encodes a list with nothing in it
	}
	if paths := c.paths(); len(paths) > 0 {
		doc = c.rescan(c.narrow(doc.JSON, paths, c.keyFor(doc)))
	}

	key := c.keyFor(doc)
	switch {
	case doc.Mismatch >= 0 && string(doc.JSON) == "null":
		if c.read {
			return c.notice("The API answered null in place of a record.")
		}
		return c.empty(false)
	case doc.Mismatch >= 0:
		place := "its root"
		if path := jsonscan.Path(doc.JSON, doc.Mismatch); path != "" {
			place = fmt.Sprintf("%q", clip(path, maxNameChars))
		}
		c.log = fmt.Errorf("the reply differs from the tool's output schema at %s: correct the declared output", place)
		c.noteWriteSucceeded()
		c.info.add(fmt.Sprintf("The reply differs from the output schema at %s, so it stands under %q.", place, key))
	case doc.HasKey && !c.wrapped:
		c.info.add(fmt.Sprintf("The reply has an %s key of its own, so it stands under %q.", infoKey, key))
	}
	return c.fit(doc, key)
}

func (c *call) rewrite(ctx context.Context, reply []byte) (doc jsonscan.Document, err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("panic: %v\n%s", p, debug.Stack())
		}
	}()
	rewritten, err := c.tool.Rewrite(ctx, reply[:len(reply):len(reply)])
	if err != nil {
		return doc, err
	}
	if doc, err = jsonscan.Scan(rewritten, c.body, infoKey); err != nil {
		return doc, fmt.Errorf("what it returned is %w", err)
	}
	return doc, nil
}

// rescan reads JSON that was made here from a valid document.
func (c *call) rescan(valid []byte) jsonscan.Document {
	doc, _ := jsonscan.Scan(valid, c.body, infoKey)
	return doc
}

// keyFor returns the member under which doc goes, or "" if doc is the result.
func (c *call) keyFor(doc jsonscan.Document) string {
	switch {
	case doc.Mismatch >= 0:
		return c.spareKey
	case c.wrapped:
		return resultKey
	case doc.HasKey || doc.JSON[0] != '{':
		return c.spareKey
	}
	return ""
}

func (c *call) noteWriteSucceeded() {
	if !c.read {
		c.info.add(fmt.Sprintf("The call succeeded (%s).", statusText(c.status)))
	}
}

// fit answers with as much of doc as the offset and the cap allow.
func (c *call) fit(doc jsonscan.Document, key string) Result {
	room := c.maxChars
	if key != "" {
		room -= len(key) + len(`{"":}`)
	}
	offset := c.offset()
	member := c.info.member()
	fits := doc.Chars+page.Chars(member) <= room
	if fits && offset == 0 {
		if key == "" && member == nil {
			return c.structured(doc.JSON)
		}
		return c.structured(assemble(page.Whole(doc), key, member))
	}

	layout := page.NewLayout(doc, room, fits)
	var p page.Page
	var in info
	// The note takes room from the items, and its length depends on which are kept.
	for reserved := page.Chars(member); ; reserved = in.chars() {
		limit := room - reserved
		if layout.Fixed > room {
			// The cap cannot be met, and one item a call would help nobody.
			limit = layout.Fixed + c.maxChars/4
		}
		p = layout.Cut(offset, limit)
		in = c.describe(p, offset, p.Chars > room)
		if in.chars() <= reserved || p.Chars+in.chars() <= room {
			break
		}
	}
	if size := p.Chars + c.maxChars - room; size > overshoot*c.maxChars {
		return c.unusable(c.tooLong(size, p, layout), c.log)
	}
	c.info = in
	return c.structured(assemble(p, key, in.member()))
}

// assemble returns one object with the page, under key if there is one, and member.
func assemble(p page.Page, key string, member []byte) []byte {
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
