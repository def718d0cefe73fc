package result

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"regexp"

	"github.com/portico/portico/internal/jsonscan"
	"github.com/portico/portico/internal/text"
)

const repairedNote = "The reply was not valid Unicode; U+FFFD stands in for what could not be read."

// content answers a 2xx by its media type.
func (c *call) content(ctx context.Context, header http.Header, body []byte) Result {
	contentType := header.Get("Content-Type")
	media := parseMediaType(contentType)
	if media == sniffedGzip && header.Get("Content-Encoding") != "" {
		media = ""
	}
	if len(body) == 0 {
		return c.empty(media == "" || media.isText())
	}

	rewritten := c.tool.Rewrite != nil
	if rewritten || c.declared.mayBeJSON(media) {
		text := toUTF8(body, contentType)
		doc, err := jsonscan.Scan(text, c.body, infoKey)
		if err == nil {
			return c.json(ctx, doc)
		}
		if media.isJSON() && !sniff(text).isHTML() || c.meantAsJSON(media, text) {
			return c.unusable(fmt.Sprintf("The API's reply is %v.", err), fmt.Errorf("the reply is %w", err))
		}
		if media.isJSON() {
			media = ""
		}
	}

	if media == "" {
		media = sniff(body)
	}
	switch {
	case media.isHTML() && !c.declared.html:
		return c.fail("The API answered with an HTML page, not with data. A login page or a catch-all route may have answered in place of the endpoint.",
			fmt.Errorf("the reply is HTML (%d): check that the tool's route exists and that no login page stands in front of it, or declare text/html", c.status))
	case rewritten:
		// The rewrite may be there to redact, so nothing goes round it.
		return c.unusable("The API's reply is not the JSON that this tool expects.",
			fmt.Errorf("the reply (%s) was withheld: the tool has a rewrite, which takes only JSON", media))
	case media.isText():
		return c.text(media, toUTF8(body, contentType))
	}
	return c.binary(media, body)
}

// meantAsJSON reports whether a vaguely labelled body that does not parse is
// broken JSON rather than text.
func (c *call) meantAsJSON(media mediaType, text []byte) bool {
	return !c.declared.text && (media == "" || media == "text/plain") && jsonOpening.Match(text)
}

// jsonOpening matches the start of an object or a list, but not "[INFO] started"
// or "[2026-03-01] started".
var jsonOpening = regexp.MustCompile(`^\s*(\{\s*("|$)|\[\s*([\[{"]|-?[0-9.]+\s*,|$))`)

func sniff(body []byte) mediaType {
	return parseMediaType(http.DetectContentType(body))
}

func (c *call) binary(media mediaType, body []byte) Result {
	name := text.Clip(string(media), maxNameBytes)
	if len(body) > MaxBinaryBytes {
		return c.unusable(fmt.Sprintf("The reply is a file of %d bytes (%q), and a result can hold one of at most %d MiB.", len(body), name, MaxBinaryBytes>>20), nil)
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
	r := c.notice(fmt.Sprintf("The reply is a file of %d bytes (%s), not JSON. It is attached.", len(body), block.MediaType))
	r.Blocks = append(r.Blocks, block)
	return r
}
