package tool

import (
	"context"

	"github.com/portico/portico/internal/route"
)

// Set is all that a catalogue holds, checked and in a stable order.
type Set struct {
	Tools   []*Tool
	Prompts []*Prompt
	Routes  route.Sources
}

// Route is a method and a path template. An empty method matches any.
type Route = route.Route

// Prompt is a hand-written prompt.
type Prompt struct {
	Name        string
	Title       string
	Description string
	Permissions []string
	Args        []PromptArg
	// Render returns the prompt's text. Required arguments are present, and
	// unknown ones have been refused.
	Render func(ctx context.Context, args map[string]string) (string, error)
}

// PromptArg is one argument of a prompt.
type PromptArg struct {
	Name        string
	Description string
	Required    bool
}
