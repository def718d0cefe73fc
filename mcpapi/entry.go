package mcpapi

import (
	"bytes"
	"encoding/json"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/portico/portico/internal/argument"
	"github.com/portico/portico/internal/jsontree"
	"github.com/portico/portico/internal/request"
	"github.com/portico/portico/internal/result"
	"github.com/portico/portico/internal/schema"
	"github.com/portico/portico/internal/text"
	"github.com/portico/portico/internal/tool"
)

// entry is a tool made ready to be listed and called.
type entry struct {
	*tool.Tool

	description  string // as advertised
	guidance     string // points the model to the tool's skill
	encoded      []byte // the tool as tools/list gives it
	inputSchema  json.RawMessage
	outputSchema json.RawMessage

	binder  *argument.Binder
	builder *request.Builder // API tools only
	shaper  *result.Shaper   // all but built-in tools

	// A built-in tool either answers from memory or dispatches to other tools.
	answer     func(conn *connection, args argument.Values) result.Result
	dispatches bool
	// namesToolsets marks the search tool, whose description depends on the caller.
	namesToolsets bool
}

// advertise fixes what clients see of the tool. Their arguments are checked against
// the same input schema that they see. Its limits are also repeated in the
// descriptions.
func (e *entry) advertise(cleaner *schema.Cleaner, extra []schema.Property, output *schema.Schema) {
	input := cleaner.Input(argument.Schema(e.Tool, extra), 0)
	e.binder = argument.New(e.Tool, input)
	e.description = text.Clip(e.Description, tool.MaxDescription)
	if e.guidance != "" {
		e.description = text.Clip(e.Description, tool.MaxDescription-len(e.guidance)-2) + "\n\n" + e.guidance
	}

	// The schemas are slices of the encoded tool, so that each is kept once.
	b := jsontree.AppendString([]byte(`{"name":`), e.Name)
	if e.Title != "" {
		b = jsontree.AppendString(append(b, `,"title":`...), e.Title)
	}
	b = jsontree.AppendString(append(b, `,"description":`...), e.description)
	if e.Meta != nil {
		b = append(append(b, `,"_meta":`...), e.Meta...)
	}
	b = fmt.Appendf(b, `,"annotations":{"readOnlyHint":%t,"destructiveHint":%t,`+
		`"idempotentHint":%t,"openWorldHint":%t},"inputSchema":`,
		e.Hints.ReadOnly, e.Hints.Destructive, e.Hints.Idempotent, e.Hints.OpenWorld)
	inputStart := len(b)
	b = input.AppendAdvertised(b)
	inputEnd := len(b)
	const outputKey = `,"outputSchema":`
	if output != nil {
		b = output.AppendJSON(append(b, outputKey...))
	}
	e.encoded = bytes.Clone(append(b, '}'))
	e.inputSchema = e.encoded[inputStart:inputEnd:inputEnd]
	if output != nil {
		e.outputSchema = e.encoded[inputEnd+len(outputKey) : len(b) : len(b)]
	}
}

// within returns e as it serves a connection with that cap on results. 0 stands for the server's.
func (e *entry) within(resultChars int) *entry {
	if resultChars == 0 || e.shaper == nil {
		return e
	}
	capped := *e
	capped.shaper = e.shaper.Within(resultChars)
	return &capped
}

// builtIn returns the entry of a tool that the server itself answers.
func builtIn(t *tool.Tool) *entry {
	for i := range t.Params {
		t.Params[i].Name, t.Params[i].In = t.Params[i].Arg, tool.InFunc
	}
	e := &entry{Tool: t}
	e.advertise(schema.NewCleaner(), nil, nil)
	return e
}

func stringParam(name, description string, required bool) tool.Param {
	return tool.Param{
		Arg: name, Required: required, Schema: &schema.Schema{Types: schema.String, Description: description},
	}
}

// stringArg returns an argument that the binder has checked, or "".
func stringArg(args argument.Values, name string) string {
	text, _ := jsontext.AppendUnquote(nil, args[name])
	return string(text)
}
