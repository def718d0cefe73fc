package toolcatalog

import (
	"context"
	"reflect"

	"github.com/portico/portico/internal/gotype"
	"github.com/portico/portico/internal/startup"
	"github.com/portico/portico/internal/tool"
)

// Prompt describes a prompt, which clients offer to their users as a command.
type Prompt struct {
	// Name follows the rules for a tool's name. Required.
	Name string
	// Title is a name for people. Default: none.
	Title string
	// Description says what the prompt is for. Required.
	Description string
	// Permissions lists what a caller must hold, all of it, to see and use the prompt. Default:
	// none.
	Permissions []string
}

// AddPrompt adds a prompt whose text render returns. In is a struct as for
// [AddFunc], whose members are strings, numbers or booleans. Errors are shown or
// logged as they are for AddFunc.
func AddPrompt[In any](c *Catalog, render func(context.Context, In) (string, error), p Prompt) {
	c.inner().AddPrompt(func(w *gotype.Walker) (*tool.Prompt, error) {
		input, err := reader(w).FuncInput(reflect.TypeFor[In]())
		args, argsErr := input.PromptArgs()
		problems := startup.Faults{err, argsErr}
		if render == nil {
			problems.Addf("the function is nil; pass one")
		}
		return &tool.Prompt{
			Name: p.Name, Title: p.Title, Description: p.Description, Permissions: p.Permissions, Args: args,
			Render: func(ctx context.Context, texts map[string]string) (string, error) {
				in, err := gotype.DecodeTexts[In](input, texts)
				if err != nil {
					return "", err
				}
				return render(ctx, in)
			},
		}, problems.Err()
	})
}
