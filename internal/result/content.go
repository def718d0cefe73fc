package result

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"github.com/portico/portico/internal/text"
	"github.com/portico/portico/internal/tool"
)

// content answers a 2xx by the kind of its body.
func (c *call) content(ctx context.Context, reply *tool.Reply) Result {
	b := c.declared.read(reply, c.body)
	c.streamed = isCut(reply.Ending) || b.kind == seriesBody || b.kind != jsonBody && isStreamType(string(b.media)) ||
		b.kind == jsonBody && reply.Lost != "" && startsAsLines(reply.Body)
	if b.kind == noBody && isCut(reply.Ending) {
		return c.notice("Nothing had arrived.")
	}
	if c.declared.blank(b, c.status) {
		return c.empty(b.kind == noBody && c.declared.mayBeEmpty(b.media))
	}
	if !c.declared.allows(b) {
		why := foreign(b, c.status)
		c.Redact(why, b.data)
		if why.Message == why.Redacted && b.doc.JSON != nil && isOnlyError(b.doc.JSON) {
			why.Message += " " + reportsError(errorIn(b.doc.JSON, onlyMessages))
		}
		return c.fail(why.Message, why.Err)
	}
	if reply.Lost != "" && c.read {
		return c.fail(reply.Lost+" If it is large, ask for less, with a filter or a smaller page.",
			errors.New(reply.Lost))
	}
	if b.unusable != "" {
		return c.unusable(b.unusable, errors.New(b.unusable))
	}
	if b.kind == jsonBody && b.note == "" && b.doc.Repaired {
		b.note = repairedNote
	}
	if b.note != "" {
		c.info.add(b.note)
	}
	if c.severalSuccesses && meaning(c.tool, c.status) != "" {
		c.info.add(fmt.Sprintf("The API answered %s.%s", statusText(c.status), meaning(c.tool, c.status)))
	}

	switch {
	case b.kind == jsonBody:
		return c.json(ctx, b.doc)
	case b.kind == seriesBody:
		return c.series(ctx, b)
	case c.guarded():
		// The host may use a rewrite or a narrow output to redact data, so never pass on a body
		// that bypasses them.
		return c.unusable(notThatJSON,
			fmt.Errorf("the reply (%s) was withheld: the tool's Rewrite and Output take only JSON", b.media))
	case b.kind == fileBody:
		return c.binary(b.media, b.data)
	}
	return c.text(b.media, b.data)
}

func (c *call) binary(media mediaType, body []byte) Result {
	name := text.Clip(string(media), maxNameBytes)
	if len(body) > MaxBinaryBytes {
		return c.unusable(fmt.Sprintf(
			"The reply is a file of %d bytes (%q), and a result can hold one of at most %d MiB.",
			len(body), name, MaxBinaryBytes>>20), nil)
	}
	block := Block{Kind: Resource, MediaType: string(bytes.ToValidUTF8([]byte(name), nil)), Data: body}
	switch {
	case media.has("audio/", ""):
		block.Kind = Audio
	case media.has("image/", ""):
		// A model's API refuses an image that is labelled as another format.
		if actual := sniff(body); actual.isImage() {
			block.MediaType = string(actual)
		}
		if mediaType(block.MediaType).isImage() {
			block.Kind = Image
		}
	}
	if c.output == nil {
		return Result{Blocks: append([]Block{block}, c.info.blocks()...)}
	}
	r := c.notice(fmt.Sprintf("The reply is a file of %d bytes (%s), not JSON. It is attached.",
		len(body), block.MediaType))
	r.Blocks = append(r.Blocks, block)
	return r
}
