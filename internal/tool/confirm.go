package tool

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/portico/portico/internal/jsontree"
	"github.com/portico/portico/internal/schema"
)

// Confirmation is toolcatalog.Confirmation.
type Confirmation struct {
	When      func(ctx context.Context, args Arguments) (bool, error)
	Question  func(ctx context.Context, args Arguments) (string, error)
	InBrowser bool
}

// Arguments are the checked arguments of one call.
type Arguments struct {
	tool   *Tool
	values map[string]json.RawMessage
}

// NewArguments returns the arguments of a call of t. values are keyed by Param.Arg.
func NewArguments(t *Tool, values map[string]json.RawMessage) Arguments { return Arguments{t, values} }

// Tool returns the name of the tool that is called.
func (a Arguments) Tool() string { return a.tool.Name }

// Get decodes an argument, or a member of one such as "requestBody.amount", into
// what into points to. It leaves that alone if the call has no such value. A name
// that the tool does not declare is an error, so that a misspelt rule lets no call through.
func (a Arguments) Get(name string, into any) error {
	at, err := a.tool.find(name)
	if err != nil {
		return fmt.Errorf("Arguments.Get names %q, %w", name, err)
	}
	p, path := at.param, at.member
	steps, declared := p.stepsTo(path)
	if !declared {
		return fmt.Errorf("%s has no member %q outside a list", p.Arg, path)
	}
	if a.values[p.Arg] == nil {
		return nil
	}
	value, bad := jsontree.Parse(a.values[p.Arg], 0)
	if bad != nil {
		return fmt.Errorf("reading %s: %w", p.Arg, bad)
	}
	for _, step := range steps {
		// Many APIs read a name in any letter case, so the rule could judge one value while the API takes another.
		isTwin := func(n jsontree.Node) bool { return n.Name != step && strings.EqualFold(n.Name, step) }
		if slices.ContainsFunc(value.Items, isTwin) {
			return &VisibleError{Message: fmt.Sprintf("Give %s once, in that letter case.", name)}
		}
		member, sent := value.Member(step)
		if !sent {
			return nil
		}
		value = member
	}
	if err := json.Unmarshal(value.AppendCompact(nil), into); err != nil {
		return fmt.Errorf("reading %s: %w", name, err)
	}
	return nil
}

// stepsTo splits the dotted path of a member that p declares, or that is hidden or fixed.
func (p *Param) stepsTo(path string) (steps []string, declared bool) {
	if path == "" {
		return nil, true
	}
	r := removal{cleaner: schema.NewCleaner(), done: map[removed]*schema.Schema{}}
	r.from(p.Schema, path, nil, false)
	if r.member != nil {
		return r.steps, !r.inList
	}
	steps = strings.Split(path, ".")
	return steps, p.Mask.Withholds(steps)
}
