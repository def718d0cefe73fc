package result

import (
	"bytes"
	"fmt"
	"unicode/utf8"

	"github.com/portico/portico/internal/jsontree"
	"github.com/portico/portico/internal/page"
	"github.com/portico/portico/internal/schema"
)

func (c *call) text(media mediaType, text []byte) Result {
	if !utf8.Valid(text) {
		text = bytes.ToValidUTF8(text, []byte("\uFFFD"))
		c.info.add(repairedNote)
	}
	if c.output != nil {
		c.noteWriteSucceeded()
		c.info.add(fmt.Sprintf("The reply is %s, not JSON, and stands under %q.", schema.Clip(string(media), maxNameBytes), c.spareKey))
	}
	if len(c.paths()) > 0 {
		c.info.add("The reply is not JSON, so fields was not applied.")
	}
	if offset := c.offset(); offset > 0 || len(text) > c.maxChars {
		lines := page.CutLines(text, offset, c.maxChars, media.isCSV())
		text = lines.Text
		c.noteLines(lines, offset)
	}
	if c.output == nil {
		return Result{Blocks: append([]Block{{Text: string(text)}}, c.info.blocks()...)}
	}
	object := jsontree.AppendString(append(jsontree.AppendString([]byte{'{'}, c.spareKey), ':'), string(text))
	return c.structured(append(append(object, c.info.member()...), '}'))
}

func (c *call) noteLines(lines page.Lines, offset int) {
	switch lines.Kept {
	case lines.Total:
		return
	case 0:
		c.info.add(c.pastEnd(offset, lines.Total, "lines"))
		return
	}
	c.info.add("Showing " + share(offset, lines.Kept, lines.Total, "lines") + ".")
	if lines.Split {
		c.info.add(fmt.Sprintf("A line of over %d characters counts as several.", c.maxChars))
	}
	c.continuation(&c.info, offset, lines.Next, false)
}
