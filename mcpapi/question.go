package mcpapi

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/portico/portico/internal/argument"
	"github.com/portico/portico/internal/confirm"
	"github.com/portico/portico/internal/jsontree"
	"github.com/portico/portico/internal/text"
	"github.com/portico/portico/internal/tool"
)

const maxQuestion = 1000

// word returns what a person is asked about a call.
func (s *Server) word(
	ctx context.Context, c *call, args tool.Arguments, values argument.Values,
) (confirm.Question, error) {
	e := c.entry
	q := confirm.Question{Title: cmp.Or(e.Title, e.Name), Arguments: showArguments(e.Tool, values)}
	if e.Confirm.Question == nil {
		return q, nil
	}
	worded, err := consult(ctx, s.ruleJob(c.exchange, e.Tool), e.Confirm.Question, args)
	q.Text = text.Clip(text.Flatten(worded), maxQuestion) // it may quote anyone's text
	return q, err
}

// showArguments lists all that a call sends, in the tool's order.
func showArguments(t *tool.Tool, values argument.Values) []confirm.Argument {
	var shown []confirm.Argument
	for _, p := range t.Params {
		value, bad := jsontree.Parse(values[p.Arg], 0)
		if bad != nil { // it was not sent: the binder has parsed all that was
			continue
		}
		if p.Fixed != nil {
			shown = append(shown, showFixed(p.Arg, value))
			continue
		}
		chosen := string(p.Mask.Unfixed(value).AppendCompact(nil))
		shown = append(shown, confirm.Argument{Name: p.Arg, Value: text.RevealJSON(chosen)})
		for name, fixed := range p.Mask.Fixed(p.Arg) {
			shown = append(shown, showFixed(name, fixed))
		}
	}
	return shown
}

// showFixed keeps back text that the host has fixed, which can be its own credential.
func showFixed(name string, value jsontree.Node) confirm.Argument {
	shown := confirm.Argument{Name: name, Fixed: true}
	if value.Kind != jsontree.String && len(value.Items) == 0 {
		shown.Value = string(value.AppendCompact(nil))
	}
	return shown
}

// canonical encodes the arguments so that their order and spacing do not matter.
// Numbers stay as written, since a float64 cannot tell all ids apart.
func canonical(values argument.Values) []byte {
	encoded := jsontext.Value("{")
	for i, name := range slices.Sorted(maps.Keys(values)) {
		if i > 0 {
			encoded = append(encoded, ',')
		}
		encoded = append(append(jsontree.AppendString(encoded, name), ':'), values[name]...)
	}
	encoded = append(encoded, '}')
	_ = encoded.Format(jsontext.ReorderRawObjects(true)) // on an error it stays as it is, which is as exact
	return encoded
}

// inPlainText words a question for a client's dialogue. Each value is on one
// line, so that none can pose as another, or as the server's words.
func inPlainText(v confirm.Verdict) string {
	var chosen, fixed strings.Builder
	for _, arg := range v.Question.Arguments {
		list := &chosen
		if arg.Fixed {
			list = &fixed
		}
		fmt.Fprintf(list, "\n  %s: %s", arg.Name, cmp.Or(arg.Value, "(not shown)"))
	}
	message := cmp.Or(v.Question.Text, "Allow this call: "+v.Question.Title+"?")
	if v.Repeats {
		message += "\n\nThe same call was approved and made a few minutes ago."
	}
	if chosen.Len() > 0 {
		message += "\n\nThe model chose these values:" + chosen.String()
	}
	if fixed.Len() > 0 {
		message += "\n\nThe server adds:" + fixed.String()
	}
	return message
}
