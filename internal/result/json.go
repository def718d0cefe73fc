package result

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"

	"github.com/portico/portico/internal/jsonscan"
	"github.com/portico/portico/internal/schema"
	"github.com/portico/portico/internal/text"
	"github.com/portico/portico/internal/tool"
)

// json answers a 2xx whose body is valid JSON.
func (c *call) json(ctx context.Context, doc jsonscan.Document) Result {
	c.asSent = doc.JSON
	if c.tool.Rewrite != nil {
		var err error
		doc, err = c.rewrite(ctx, doc.JSON)
		// An error decodes as a record of zero values, which would pass for a success.
		if isOnlyError(c.asSent) && (err != nil || errorIn(doc.JSON, onlyMessages) == "") {
			c.info.add(reportsError(errorIn(c.asSent, onlyMessages)))
		}
		if err != nil {
			return c.notRewritten(err)
		}
	}
	if c.body != nil && c.body.Types&schema.Array != 0 && string(doc.JSON) == "null" {
		doc = c.rescan([]byte("[]")) // how Go encodes a list with nothing in it
	}
	if c.promise != nil && c.hidesRecord(doc.JSON) {
		return c.unusable(notThatJSON,
			errors.New("the reply was withheld: it is a string, and the tool's Output is not"))
	}
	if doc.Undeclared || c.promise != nil && doc.Mismatch >= 0 {
		doc = c.keepPromise(ctx, doc)
	}
	return c.present(doc)
}

const notThatJSON = "The API's reply is not the JSON that this tool expects."

// hidesRecord reports whether value is a string in place of the declared record, which it may hold in any format.
func (c *call) hidesRecord(value []byte) bool {
	hasRecords := len(c.promise.Properties) > 0 || c.promise.AdditionalProperties != nil
	return value[0] == '"' && hasRecords && c.body.Types&schema.String == 0 &&
		!isMark(value) && !isProse(jsonscan.Unquote(value))
}

// present answers with the JSON that the model may see.
func (c *call) present(doc jsonscan.Document) Result {
	source := doc
	if paths := c.paths(); len(paths) > 0 {
		narrowed, err := c.narrow(doc.JSON, paths, c.keyFor(doc))
		if err != nil {
			return errorResult(Invalid, text.Clip(err.Error(), c.messageBytes()), nil)
		}
		doc = c.rescan(narrowed)
	}

	key := c.keyFor(doc)
	switch {
	case doc.Mismatch >= 0 && string(doc.JSON) == "null":
		if c.read {
			return c.notice("The API answered null in place of a record.")
		}
		return c.empty(false)
	case doc.Mismatch >= 0 && c.streamed:
		c.info.add(fmt.Sprintf("The reply is a stream, whose items are listed under %q.", key))
	case doc.Mismatch >= 0:
		place := "its root"
		if path := jsonscan.Path(doc.JSON, doc.Mismatch); path != "" {
			place = fmt.Sprintf("%q", text.Clip(path, maxNameBytes))
		}
		c.log = fmt.Errorf("the reply differs from the tool's output schema at %s: correct the declared output", place)
		c.noteWriteSucceeded()
		c.info.add(fmt.Sprintf("The reply differs from the output schema at %s, so it stands under %q.", place, key))
	case doc.HasKey && !c.wrapped:
		c.info.add(fmt.Sprintf("The reply has an %s key of its own, so it stands under %q.", infoKey, key))
	}
	return c.fit(source, doc, key)
}

func (c *call) notRewritten(err error) Result {
	why := "The server could not prepare the API's reply."
	if visible, ok := errors.AsType[*tool.VisibleError](err); ok {
		why = text.Plain(text.Clip(visible.Message, maxReasonBytes))
	}
	return c.unusable(why, fmt.Errorf("rewriting the reply: %w", err))
}

func (c *call) rewrite(ctx context.Context, reply []byte) (doc jsonscan.Document, err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("panic: %v\n%s", p, debug.Stack())
		}
	}()
	rewritten, err := c.tool.Rewrite(ctx, slices.Clip(reply))
	if err != nil {
		return doc, err
	}
	doc, err = jsonscan.Scan(rewritten, c.body, infoKey)
	if err != nil {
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
	if !c.read && c.provesSuccess() {
		c.info.add(c.verdict() + ".")
	}
}
