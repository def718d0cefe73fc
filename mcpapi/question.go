package mcpapi

import (
	"cmp"
	"context"
	"errors"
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
	ctx context.Context, c *call, args tool.Arguments, shown []confirm.Argument,
) (confirm.Question, error) {
	e := c.entry
	q := confirm.Question{Title: cmp.Or(e.Title, e.Name), Arguments: shown}
	if e.Confirm.Question == nil {
		return q, nil
	}
	worded, err := consult(ctx, s.ruleJob(c.exchange, e.Tool), e.Confirm.Question, args)
	if errors.Is(err, tool.ErrUnclear) { // the question could be wrong, so show only the arguments
		return q, nil
	}
	q.Text = text.Clip(text.Flatten(worded), maxQuestion) // it may quote anyone's text
	return q, err
}

// showArguments lists all that a call sends, in the tool's order and under the names that the model knows.
func showArguments(e *entry, values argument.Values) []confirm.Argument {
	params := slices.Clone(e.Params)
	for _, own := range e.shaper.Arguments() {
		params = append(params, tool.Param{Arg: own.Name})
	}
	var shown []confirm.Argument
	for _, p := range params {
		value, bad := jsontree.Parse(values[p.Arg], 0)
		if bad != nil { // it was not sent: the binder has parsed all that was
			continue
		}
		if p.Fixed != nil {
			shown = append(shown, showFixed(p.Arg, value))
			continue
		}
		shown = append(shown, showChosen(p, p.Mask.Unfixed(value))...)
		for path, fixed := range p.Mask.Fixed(p.Arg) {
			shown = append(shown, showFixed(nameOf(p, path), fixed))
		}
	}
	return shown
}

// showChosen shows the part of an argument that the model can set. A default value is shown as
// fixed by the server.
func showChosen(p tool.Param, value jsontree.Node) (shown []confirm.Argument) {
	var rest []jsontree.Node
	for _, member := range value.Items {
		isDefault := p.MemberDefaults.Supplies(member)
		if p.Flat || isDefault {
			shown = append(shown, show(nameOf(p, jsontree.Join(p.Arg, member.Name)), member, isDefault))
		} else {
			rest = append(rest, member)
		}
	}
	if rest == nil && (p.Flat || shown != nil) {
		return shown
	}
	value.Items = rest
	standard, bad := jsontree.Parse(p.Default, 0)
	return append(shown, show(p.Arg, value, bad == nil && sameJSON(value, standard)))
}

func show(name string, value jsontree.Node, byServer bool) confirm.Argument {
	return confirm.Argument{Name: name, Value: text.RevealJSON(string(value.AppendCompact(nil))), Fixed: byServer}
}

func sameJSON(a, b jsontree.Node) bool {
	return slices.Equal(a.AppendCompact(nil), b.AppendCompact(nil))
}

// nameOf is [tool.Param.Shown], but a flat body's member that is no argument keeps the API's name.
func nameOf(p tool.Param, path string) string {
	if shown := p.Shown(path); shown != p.Shown(p.Arg) {
		return shown
	}
	return strings.TrimPrefix(path, p.Arg+".")
}

func sizeOf(shown []confirm.Argument) (size int) {
	for _, arg := range shown {
		size += len(arg.Name) + len(arg.Value)
	}
	return size
}

// showFixed hides text that the host has fixed, since it could be one of the host's credentials.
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
	if sizeOf(v.Question.Arguments) > maxInClient { // and there is no page to take over
		message += "\n\nThe values are long. Decline unless you can see all of them."
	}
	if chosen.Len() > 0 {
		message += "\n\nThe model chose these values:" + chosen.String()
	}
	if fixed.Len() > 0 {
		message += "\n\nThe server adds:" + fixed.String()
	}
	return message
}
