// Package argument turns the arguments that a model sent into checked values:
// it repairs what has one possible meaning, validates, and names every mistake.
package argument

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"sync"

	"github.com/portico/portico/internal/jsontree"
	"github.com/portico/portico/internal/schema"
	"github.com/portico/portico/internal/text"
	"github.com/portico/portico/internal/tool"
)

// Values are a call's arguments, by Param.Arg.
type Values = map[string]json.RawMessage

// Schema returns the input schema of t before clean-up: a closed object of the
// parameters that are not fixed, and then extra.
func Schema(t *tool.Tool, extra []schema.Property) *schema.Schema {
	root := &schema.Schema{Types: schema.Object, Closed: true}
	for _, p := range t.Params {
		if p.Fixed != nil {
			continue
		}
		root.Properties = append(root.Properties, schema.Property{Name: p.Arg, Schema: cmp.Or(p.Schema, &schema.Schema{})})
		if p.Required || p.In == tool.InPath {
			root.Required = append(root.Required, p.Arg)
		}
	}
	root.Properties = append(root.Properties, extra...)
	return root
}

// Binder checks the arguments of one tool. It is safe for concurrent use.
type Binder struct {
	tool *tool.Tool
	root func() (*rule, error)
}

// New returns the binder of t, whose cleaned input schema is input. The
// validator is built on first use.
func New(t *tool.Tool, input *schema.Schema) *Binder {
	return &Binder{tool: t, root: sync.OnceValues(func() (*rule, error) {
		root, err := compileRoot(t, input)
		if err != nil {
			return nil, fmt.Errorf("the input schema of tool %s is invalid: %w", t.Name, err)
		}
		return root, nil
	})}
}

// Bind returns the values to send, fixed ones included, and notes for the
// result. The values refer to raw. The error is fit for the model, and names
// every wrong argument.
func (b *Binder) Bind(raw json.RawMessage) (values Values, notes []string, err error) {
	root, err := b.root()
	if err != nil {
		return nil, nil, err
	}
	var args jsontree.Node
	if len(bytes.TrimSpace(raw)) > 0 {
		var bad *jsontree.Error
		if args, bad = jsontree.Parse(raw, 0); bad != nil {
			var list tool.Mistakes
			list.Addf("", cmp.Or(bad.Path, rootName), "%s", bad.Reason)
			return nil, nil, list.Err()
		}
	}
	if args.Kind == jsontree.Null {
		args = jsontree.Node{Kind: jsontree.Object}
	}

	args, repaired := root.repair(args, 0)
	if repaired && args.Count() > jsontree.MaxValues { // each piece of JSON text was counted alone
		var list tool.Mistakes
		list.Addf("", rootName, "goes past the limit of %d values in a call", jsontree.MaxValues)
		return nil, nil, list.Err()
	}
	if args.Kind == jsontree.Object {
		for i, arg := range args.Items {
			if r := root.members[arg.Name]; r != nil && r.exceedsPage(arg) {
				args.Items[i] = jsontree.Node{Kind: jsontree.Number, Name: arg.Name, Text: r.maxPage.String()}
				notes = append(notes, fmt.Sprintf("%s was lowered from %s to its maximum, %s.", arg.Name, text.Clip(arg.Text, 40), r.maxPage))
			}
		}
	}
	instance := args.Any()
	if err := root.validator.Validate(instance); err != nil {
		return nil, nil, explain(root, instance, err)
	}

	values = make(Values, len(args.Items))
	for _, arg := range args.Items {
		values[arg.Name] = arg.JSON()
	}
	if err := b.fix(args, values); err != nil {
		return nil, nil, err
	}
	return values, notes, nil
}

// fix adds what the host has fixed to values, and refuses what it has hidden.
func (b *Binder) fix(args jsontree.Node, values Values) error {
	var list tool.Mistakes
	for i := range b.tool.Params {
		switch p := &b.tool.Params[i]; {
		case p.Fixed != nil:
			values[p.Arg] = slices.Clip(p.Fixed)
		case p.Mask.Fixes() || p.Mask != nil && values[p.Arg] != nil:
			arg, sent := args.Member(p.Arg)
			if !sent {
				arg.Kind = jsontree.Object
			}
			if arg, bad := p.Mask.Apply(arg); bad != nil {
				list.Addf(p.Arg, jsontree.Under(p.Arg, bad.Path), "%s", bad.Reason)
			} else if p.Mask.Fixes() {
				values[p.Arg] = arg.JSON()
			}
		}
	}
	return list.Err()
}
