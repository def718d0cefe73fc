package result

import (
	"bytes"
	"fmt"
	"unicode/utf8"

	"github.com/portico/portico/internal/jsontree"
	"github.com/portico/portico/internal/text"
)

func (c *call) text(media mediaType, words []byte) Result {
	if !utf8.Valid(words) {
		words = bytes.ToValidUTF8(words, []byte("\uFFFD"))
		c.info.add(repairedNote)
	}
	if c.output != nil {
		c.noteWriteSucceeded()
		c.info.add(fmt.Sprintf("The reply is %s, not JSON, and stands under %q.", text.Clip(string(media), maxNameBytes), c.spareKey))
	}
	if len(c.paths()) > 0 {
		c.info.add("The reply is not JSON, so fields was not applied.")
	}
	if offset := c.offset(); offset > 0 || len(words) > c.maxChars {
		lines := CutLines(words, offset, c.maxChars, media.isCSV())
		words = lines.Text
		c.noteLines(lines, offset)
	}
	if c.output == nil {
		return Result{Blocks: append([]Block{{Text: string(words)}}, c.info.blocks()...)}
	}
	object := jsontree.AppendString(append(jsontree.AppendString([]byte{'{'}, c.spareKey), ':'), string(words))
	return c.structured(append(append(object, c.info.member()...), '}'))
}

func (c *call) noteLines(lines Lines, offset int) {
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
