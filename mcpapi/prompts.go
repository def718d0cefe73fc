package mcpapi

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/portico/portico/internal/dispatch"
	"github.com/portico/portico/internal/startup"
	"github.com/portico/portico/internal/text"
	"github.com/portico/portico/internal/tool"
	"github.com/portico/portico/internal/wire"
	"github.com/portico/portico/skills/skill"
)

// addPrompts serves the hand-written prompts.
func (s *Server) addPrompts(prompts []*tool.Prompt) error {
	s.prompts = map[string]*tool.Prompt{}
	var faults startup.Faults
	for _, p := range prompts {
		if slices.ContainsFunc(s.config.Skills, func(guide skill.Skill) bool { return guide.Name == p.Name }) {
			faults.Addf("prompt %s: a skill is served as a prompt of that name: rename one", p.Name)
		}
		s.prompts[p.Name] = p
		advertised := &mcp.Prompt{Name: p.Name, Title: p.Title, Description: p.Description}
		for _, arg := range p.Args {
			advertised.Arguments = append(advertised.Arguments,
				&mcp.PromptArgument{Name: arg.Name, Description: arg.Description, Required: arg.Required})
		}
		s.sdk.AddPrompt(advertised, func(ctx context.Context, req *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
			return s.renderPrompt(ctx, p, req.Params.Arguments)
		})
	}
	return faults.Err()
}

// promptNamed returns the name of the prompt that m gets, if there is such a prompt.
func (s *Server) promptNamed(m *wire.Message) string {
	isSkill := func(guide skill.Skill) bool { return guide.Name == m.Name }
	if m.Method == "prompts/get" && (s.prompts[m.Name] != nil || slices.ContainsFunc(s.config.Skills, isSkill)) {
		return m.Name
	}
	return ""
}

// hidePrompts leaves in list only what the caller's permissions allow.
func (s *Server) hidePrompts(conn *connection, list *mcp.ListPromptsResult) {
	list.Prompts = slices.DeleteFunc(list.Prompts, func(listed *mcp.Prompt) bool {
		p := s.prompts[listed.Name]
		return p != nil && !conn.identity.Can(p.Permissions...)
	})
}

// renderPrompt runs a prompt's function as it would a read-only tool's.
func (s *Server) renderPrompt(
	ctx context.Context, p *tool.Prompt, args map[string]string,
) (*mcp.GetPromptResult, error) {
	x := relayedIn(ctx)
	if missing := x.identity.Missing(p.Permissions...); len(missing) > 0 {
		return nil, invalidParams("%s needs a permission that the caller does not have: %s",
			p.Name, strings.Join(missing, ", "))
	}
	var known []string
	for _, arg := range p.Args {
		known = append(known, arg.Name)
	}
	for name := range args {
		if !slices.Contains(known, name) {
			return nil, invalidParams("%s has no argument %.100q: it takes [%s]",
				p.Name, name, strings.Join(known, ", "))
		}
	}

	asTool := &tool.Tool{Name: p.Name, Permissions: p.Permissions, Hints: tool.Hints{ReadOnly: true}}
	j := &job{server: s, exchange: x.exchange, tool: asTool}
	rendered, err := run(x.ctx, j, func(ctx context.Context) (string, error) {
		return p.Render(tool.WithInvoker(ctx, j.invoke), args)
	})
	if visible, ok := errors.AsType[*tool.VisibleError](err); ok {
		return nil, invalidParams("%s", text.Plain(visible.Message))
	}
	if dispatch.Busy(err) {
		return nil, busy(err).Error
	}
	if err != nil {
		s.config.Logger.ErrorContext(ctx, "a prompt failed", "prompt", p.Name, "error", err)
		return nil, errInternal
	}
	return promptResult(p.Description, rendered), nil
}

func promptResult(description string, texts ...string) *mcp.GetPromptResult {
	res := &mcp.GetPromptResult{Description: description}
	for _, text := range texts {
		res.Messages = append(res.Messages, &mcp.PromptMessage{Role: "user", Content: &mcp.TextContent{Text: text}})
	}
	return res
}
