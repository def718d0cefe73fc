package result

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/portico/portico/internal/jsonscan"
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
	before, limit := c.info, c.maxChars
	if len(words) > utf8.UTFMax*limit && limit >= smallestCap {
		limit -= min(noteChars, limit/3) // which mostly spares a second try
	}
	// The note and any escapes take room from the text, and depend on how much of it is kept.
	for {
		kept, ok := words, true
		if c.from != nil || len(words) > limit {
			kept, ok = c.cutText(words, media.isCSV(), limit)
		}
		if !ok {
			return c.placeLost()
		}
		r, size := c.textResult(kept)
		if size <= c.maxChars || c.maxChars < smallestCap || limit == 1 {
			return r
		}
		_, chars := firstChars(kept, limit)
		limit = max(chars-(size-c.maxChars), chars/2, 1)
		c.info = before
		c.trimInfo(c.maxChars / 3)
	}
}

// textResult returns the result that holds words, and its size in characters.
func (c *call) textResult(words []byte) (Result, int) {
	if !utf8.Valid(words) && !slices.Contains(c.info.notes, repairedNote) {
		c.info.add(repairedNote)
	}
	if bytes.IndexByte(words, 0) >= 0 {
		c.info.add("The reply holds NUL characters, so it may be in another encoding than it says, or not be text.")
	}
	valid := strings.ToValidUTF8(string(words), "\uFFFD")
	if c.output == nil {
		r := Result{Blocks: append([]Block{{Text: valid}}, c.info.blocks()...)}
		size := 0
		for _, b := range r.Blocks {
			size += utf8.RuneCountInString(b.Text)
		}
		return r, size
	}
	object := jsontree.AppendString(append([]byte{'{'}, c.info.member()...), c.spareKey)
	object = append(jsontree.AppendString(append(object, ':'), valid), '}')
	return c.structured(object), jsonscan.Chars(object)
}

// cutText returns this result's share of words, and notes how to go on. It reports false if the call's cursor is
// no longer in them.
func (c *call) cutText(words []byte, csv bool, limit int) ([]byte, bool) {
	lines := hashLines(linesOf(words, csv))
	skip, skipBytes := 0, 0
	if c.from != nil {
		index, ok := c.resume(lines)
		if !ok || c.from.list != linesMark {
			return nil, false
		}
		skip, skipBytes = index, c.from.part
	}
	e := cutLines(words, csv, skip, skipBytes, limit)
	if skipBytes > 0 && markOf(hash(e.before)) != c.from.partMark {
		return nil, false
	}
	if c.from == nil && !e.more {
		return e.text, true
	}

	to := cursor{list: linesMark}
	if e.partial != nil {
		to.part, to.partMark = len(e.partial), markOf(hash(e.partial))
		c.info.add(fmt.Sprintf("Showing part of line %d of %d, which is too long for one result.", skip+1, e.total))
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
