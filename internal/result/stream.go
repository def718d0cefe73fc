package result

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/portico/portico/internal/jsonscan"
	"github.com/portico/portico/internal/schema"
	"github.com/portico/portico/internal/text"
	"github.com/portico/portico/internal/tool"
)

// readSeries reports whether b, which is decoded and is not one JSON value, is a series. If so it sets b's kind.
func (d declared) readSeries(b *body, contentType string, open bool) bool {
	labelled := isStreamType(contentType)
	if b.unusable != "" || !labelled && !jsonscan.Opens(b.data) {
		return false
	}
	s := series{data: b.data, events: tool.IsEventStream(contentType), open: open}
	sum := s.summarize()
	switch {
	case sum.rest != nil && !b.media.isJSON() && (d.text || d.anything || d.file || d.anyBytes):
		return false // as text, nothing is lost
	case sum.entries == 0 && !open && len(bytes.TrimSpace(b.data)) > 0 && !bytes.HasPrefix(b.data, []byte(":")):
		return false
	case !labelled && (sum.scalars || sum.entries == 0 || sum.entries == 1 && !open && !hasSecondLine(b.data)):
		return false
	}
	s.size = sum.size
	b.kind, b.series, b.summary = seriesBody, s, sum
	return true
}

func isStreamType(contentType string) bool {
	return contentType != "application/json" && (tool.IsSequenceType(contentType) || tool.IsEventStream(contentType))
}

// hasSecondLine reports whether more follows the first JSON value of data, on a line of its own.
func hasSecondLine(data []byte) bool {
	_, rest := jsonscan.Next(data)
	return bytes.HasPrefix(bytes.TrimLeft(rest, " \r"), []byte("\n")) && len(bytes.TrimSpace(rest)) > 0
}

// startsAsLines reports whether the start of a body holds more than one JSON value.
func startsAsLines(start []byte) bool {
	first, rest := jsonscan.Next(start)
	return jsonscan.Opens(first) && jsonscan.Opens(rest)
}

func isCut(ending tool.Ending) bool { return ending == tool.StillOpen || ending == tool.TimedOut }

var tooLongAsList = fmt.Sprintf("As a list, the API's reply is larger than %d MiB.", MaxReplyBytes>>20)

// series answers a 2xx whose body is JSON lines or events. Its status was sent before the work was done, so only its
// entries say how that went.
func (c *call) series(ctx context.Context, b body) Result {
	shown := everything
	if c.guarded() {
		shown = onlyMessages
	}
	c.failure = text.Clip(b.summary.failure(shown), max(c.Shaper.maxChars, 1000)/6) // the data must fit beside it
	if c.failure != "" && c.read {
		c.info.add(c.failure)
	}
	c.reserve(c.failure)
	if b.series.size > MaxReplyBytes {
		return c.unusable(tooLongAsList, errors.New(tooLongAsList))
	}
	list, err := c.listOf(ctx, b.series)
	if err != nil {
		return c.notRewritten(err)
	}
	if !c.read {
		list = c.lastItems(list, b.summary.entries)
	}
	doc, err := jsonscan.Scan(list, c.body, infoKey)
	if err != nil {
		return c.unusable(fmt.Sprintf("The API's reply is %v.", err), err)
	}
	return c.present(doc)
}

// guardsWholeList reports whether the tool's Rewrite, or else its output, is for all the lines together. If not, it is
// for one line, or the data of one event.
func (c *call) guardsWholeList() bool {
	if c.tool.RewriteTakesList != nil {
		return *c.tool.RewriteTakesList
	}
	return c.body != nil && c.body.Types&schema.Array != 0
}

// isMark reports whether an event's data is empty, or only marks the end.
func isMark(value []byte) bool { return string(value) == `""` || string(value) == `"[DONE]"` }

// listOf returns a series as a list, rewritten and held to the tool's promise.
func (c *call) listOf(ctx context.Context, s series) ([]byte, error) {
	if !c.guarded() {
		return s.list(nil), nil
	}
	var err error
	guard := func(value []byte) []byte {
		if c.tool.Rewrite != nil && err == nil && !isMark(value) {
			var doc jsonscan.Document
			doc, err = c.rewrite(ctx, value)
			value = doc.JSON
		}
		if err != nil || c.promise != nil && c.hidesRecord(value) {
			return []byte("null")
		}
		return c.prune(ctx, nil, value)
	}
	var list []byte
	if c.guardsWholeList() && !s.events {
		list = guard(s.list(nil))
	} else {
		list = s.list(guard)
	}
	return list, err
}

// lastItems drops items from the start of a write's list until it fits. How a stream ends matters most, and a write
// cannot be repeated to see the rest.
func (c *call) lastItems(list []byte, total int) []byte {
	excess := jsonscan.Chars(list) - (c.maxChars - c.info.chars() - min(c.maxChars/2, noteChars))
	if excess <= 0 || list[0] != '[' {
		return list
	}
	start, dropped := 0, 0
	for item := range jsonscan.Items(list) {
		end := start + len(item) + len(",")
		if excess <= 0 || end == len(list)-1 {
			break
		}
		start, dropped, excess = end, dropped+1, excess-jsonscan.Chars(item)-len(",")
	}
	if dropped > 0 {
		c.info.add(fmt.Sprintf("The first %d of %d items are left out.", dropped, total))
	}
	return append([]byte{'['}, list[start+1:]...)
}

// failure returns a sentence if the series ends with an error or breaks off, and otherwise "".
func (sum summary) failure(shown extent) string {
	if sum.rest != nil && (shown == everything || isProse(sum.rest)) {
		return fmt.Sprintf("After %d items, the stream goes on with something that is not JSON: %q.",
			sum.entries, clipBytes(sum.rest, maxStartBytes))
	}
	if sum.rest != nil {
		return fmt.Sprintf("After %d items, the stream goes on with something that is not JSON.", sum.entries)
	}
	if sum.last.value == nil {
		return ""
	}
	why := errorIn(sum.last.value, shown)
	if why == "" && strings.EqualFold(string(sum.last.name), "error") {
		why = cmp.Or(text.Clip(describeProblem(sum.last.value, shown), maxStartBytes), noReason)
	}
	if why == "" {
		return ""
	}
	return fmt.Sprintf("The stream ends with an error: %q.", why)
}

func clipBytes(data []byte, limit int) string {
	return text.Clip(string(bytes.ToValidUTF8(data[:min(len(data), 2*limit)], []byte("\uFFFD"))), limit)
}

// noteEnding tells the model that a read's reply is not all that the API had to say.
func (c *call) noteEnding(ending tool.Ending) {
	switch {
	case ending == tool.StepOpen:
		c.info.add("The tool read a stream that stayed open, so this rests on what had arrived.")
	case ending == tool.StillOpen && c.read:
		c.info.add("The stream stayed open, and was cut: this is what had arrived. There may be more.")
	case ending == tool.TimedOut && c.read:
		c.info.add("The call timed out before the API finished, and the reply was cut: this is what had arrived.")
	}
}

// doubt returns what a write must say in place of a success, or "".
func (c *call) doubt(ending tool.Ending) string {
	words := ""
	switch ending {
	case tool.StillOpen:
		words = "The API's stream is still open, so the outcome is not known. The work was not stopped: " +
			"it runs on while it reports progress, for up to 15 minutes."
	case tool.TimedOut:
		words = "The call timed out before the API finished."
	}
	return strings.TrimSpace(c.failure + " " + words)
}

// reserve lowers the cap to leave room for the warning that comes before the data of a write whose
// outcome is in doubt.
func (c *call) reserve(words string) {
	if words != "" && !c.read && c.maxChars >= smallestCap {
		c.maxChars = max(c.maxChars-len(words)-len(mayHaveApplied), smallestCap)
	}
}

// inDoubt turns the result of a write into an error that still shows what the API sent.
func (c *call) inDoubt(r Result, why string) Result {
	if r.IsError {
		return r
	}
	doubted := c.fail(why, r.Log)
	if r.Structured == nil {
		doubted.Blocks = append(doubted.Blocks, r.Blocks...)
		return doubted
	}
	object := r.AppendObject(nil, func(dst, piece []byte) []byte { return append(dst, piece...) })
	doubted.Blocks = append(doubted.Blocks, Block{Text: string(object)})
	return doubted
}
