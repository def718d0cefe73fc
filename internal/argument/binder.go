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

// Values are a call's arguments, by Param.Arg. A flat body is there both whole and as its members.
type Values = map[string]json.RawMessage

// Schema returns the input schema of t before clean-up: a closed object of the
// parameters that are not fixed, and then extra.
func Schema(t *tool.Tool, extra []schema.Property) *schema.Schema {
	root := &schema.Schema{Types: schema.Object, Closed: true}
	for _, p := range t.Arguments() {
		if p.Fixed != nil {
			continue
		}
		property := schema.Property{Name: p.Arg, Schema: cmp.Or(p.Schema, &schema.Schema{})}
		root.Properties = append(root.Properties, property)
		if p.IsNeeded() {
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

// New returns the binder of t, whose cleaned input schema is input. Its rules are built on first use.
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
	var sent jsontree.Node
	var bad *jsontree.Error
	sources := make([][]byte, 0, 8)
	if len(bytes.TrimSpace(raw)) > 0 {
		sent, sources, bad = jsontree.ParseWithSources(raw, sources)
	}
	if bad != nil {
		return nil, nil, refusal(cmp.Or(bad.Path, rootName), bad.Reason)
	}
	if sent.Kind == jsontree.Null {
		sent.Kind = jsontree.Object
	}
	sent, sources = root.dropClientArgument(sent, sources)

	args := sent
	if !root.fits(&sent, true) {
		if args, notes, err = root.mend(raw, b.regroup(root, sent)); err != nil {
			return nil, nil, err
		}
	}

	// An argument that repair left alone keeps the text that it was sent as. Repair keeps their order.
	values = make(Values, len(args.Items))
	i := 0
	for _, arg := range args.Items {
		for i < len(sent.Items) && sent.Items[i].Name != arg.Name {
			i++
		}
		if i < len(sent.Items) && untouched(sent.Items[i], arg) {
			values[arg.Name] = sources[i]
		} else {
			values[arg.Name] = arg.AppendCompact(nil)
		}
	}
	if args, err = b.gather(args, values); err != nil {
		return nil, nil, err
	}
	if err := b.fix(root, args, values); err != nil {
		return nil, nil, err
	}
	return values, notes, nil
}

// mend repairs the arguments that were parsed from raw, lowers their page size, and validates the outcome.
func (r *rule) mend(raw []byte, sent jsontree.Node) (args jsontree.Node, notes []string, err error) {
	budget := budgetFor(raw, sent)
	args, _ = r.repair(budget, sent, 0)
	if budget.spent {
		return args, nil, refusal(rootName, fmt.Sprintf("is too large to repair; give each value the type in the "+
			"tool's schema, not JSON text, and send at most %d values in a call", jsontree.MaxValues))
	}
	if args.Count() > jsontree.MaxValues { // each piece of JSON text was counted alone
		return args, nil, refusal(rootName,
			fmt.Sprintf("goes past the limit of %d values in a call", jsontree.MaxValues))
	}
	for i, arg := range args.Items {
		if sub := r.members[arg.Name]; sub != nil && sub.exceedsPage(arg) {
			args.Items = slices.Clone(args.Items)
			args.Items[i].Text = sub.maxPage.String()
			notes = append(notes, fmt.Sprintf("%s was lowered from %s to its maximum, %s.",
				arg.Name, text.Clip(arg.Text, 40), sub.maxPage))
		}
	}
	if !r.accepts(args) {
		return args, nil, r.explain(&args)
	}
	return args, notes, nil
}

// untouched reports whether after is the very node before. Repair copies the items of a node that it changes.
func untouched(before, after jsontree.Node) bool {
	return before.Kind == after.Kind && before.Text == after.Text && len(before.Items) == len(after.Items) &&
		(len(before.Items) == 0 || &before.Items[0] == &after.Items[0])
}

func refusal(path, reason string) error {
	var list tool.Mistakes
	list.Addf("", path, "%s", reason)
	return list.Err()
}

// fix adds defaults and the host's fixed values to values. It refuses hidden members, and members
// whose names look like typos.
func (b *Binder) fix(root *rule, args jsontree.Node, values Values) error {
	var list tool.Mistakes
	root.checkSpelling(&args, &list)
	b.checkPlaces(root, &args, &list)
	for i := range b.tool.Params {
		p := &b.tool.Params[i]
		if p.Default != nil && values[p.Arg] == nil {
			values[p.Arg] = slices.Clip(p.Default)
		}
		switch {
		case p.Fixed != nil:
			values[p.Arg] = slices.Clip(p.Fixed)
		case p.Mask.Fixes() || p.Mask != nil && values[p.Arg] != nil:
			arg, sent := args.Member(p.Arg)
			if !sent && p.Default != nil {
				arg, _ = jsontree.Parse(p.Default, 0) // it was parsed at start-up
			} else if !sent {
				arg.Kind = jsontree.Object
			}
			if arg.Kind == jsontree.String && !p.IsJSON() && p.In != tool.InBody && p.Mask.IsNamedIn(arg.Text) {
				list.Addf(p.Arg, p.Arg, "cannot be given as a string that names a member which this tool cannot send")
				continue
			}
			if arg, bad := p.Mask.Apply(arg); bad != nil {
				list.Addf(p.Arg, p.Shown(jsontree.Under(p.Arg, bad.Path)), "%s", bad.Reason)
			} else if p.Mask.Fixes() {
				values[p.Arg] = arg.AppendCompact(nil)
			}
		}
		if p.MemberDefaults != nil && values[p.Arg] != nil {
			n, _ := jsontree.Parse(values[p.Arg], 0) // it has been validated
			n = p.MemberDefaults.Fill(n)
			values[p.Arg] = n.AppendCompact(nil)
		}
	}
	return list.Err()
}
