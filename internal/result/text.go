package result

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/portico/portico/internal/jsontree"
	"github.com/portico/portico/internal/text"
)

// linesMark stands for a text's lines where a cursor names its list.
const linesMark mark = 1

// text answers a 2xx whose body is text, which may not be valid UTF-8.
func (c *call) text(media mediaType, words []byte) Result {
	if c.output != nil {
		c.noteWriteSucceeded()
		name := text.Clip(string(media), maxNameBytes)
		c.info.add(fmt.Sprintf("The reply is %s, not JSON, and stands under %q.", name, c.spareKey))
	}
	if len(c.paths()) > 0 {
		c.info.add("The reply is not JSON, so fields was not applied.")
	}
	if c.from != nil || len(words) > c.maxChars {
		var ok bool
		words, ok = c.cutText(words, media.isCSV())
		if !ok {
			return c.placeLost()
		}
	}
	if !utf8.Valid(words) && !slices.Contains(c.info.notes, repairedNote) {
		c.info.add(repairedNote)
	}
	if bytes.IndexByte(words, 0) >= 0 {
		c.info.add("The reply holds NUL characters, so it may be in another encoding than it says, or not be text.")
	}
	valid := strings.ToValidUTF8(string(words), "\uFFFD")
	if c.output == nil {
		return Result{Blocks: append([]Block{{Text: valid}}, c.info.blocks()...)}
	}
	object := jsontree.AppendString(append(jsontree.AppendString([]byte{'{'}, c.spareKey), ':'), valid)
	return c.structured(append(append(object, c.info.member()...), '}'))
}

// cutText returns this result's share of words, and notes how to go on. It reports false if the call's cursor is
// no longer in them.
func (c *call) cutText(words []byte, csv bool) ([]byte, bool) {
	lines := hashLines(linesOf(words, csv))
	skip, skipBytes := 0, 0
	if c.from != nil {
		index, ok := c.resume(lines)
		if !ok || c.from.list != linesMark {
			return nil, false
		}
		skip, skipBytes = index, c.from.part
	}
	e := cutLines(words, csv, skip, skipBytes, c.maxChars)
	if skipBytes > 0 && markOf(hash(e.before)) != c.from.partMark {
		return nil, false
	}
	if c.from == nil && !e.more {
		return e.text, true
	}

	to := cursor{list: linesMark}
	if e.partial != nil {
		to.part, to.partMark = len(e.partial), markOf(hash(e.partial))
		c.info.add(fmt.Sprintf("Showing part of line %d of %d, which is over %d characters.",
			skip+1, e.total, c.maxChars))
	} else {
		c.info.add("Showing " + share(skip, e.kept, e.total, "lines") + ".")
	}
	token := ""
	if e.more && c.offsetArg != "" {
		to.place = placeAt(lines, skip+e.kept)
		token = c.tokenFor(to)
	}
	c.continuation(&c.info, e.more, token)
	return e.text, true
}
