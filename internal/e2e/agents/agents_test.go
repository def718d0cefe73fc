//go:build linux

package agents

import (
	"os"
	"testing"

	"github.com/tidwall/gjson"
)

// An agent is what differs between the five programs. Their settings for Portico are in docs/clients.md.
type agent struct {
	// name is the heading of its section in that page.
	name    string
	program string
	dialect dialect
	// env and files point it at the scripted model, whose address takes the place of $MODEL.
	env   []string
	files map[string]string
	// turn is the command for one turn with no terminal, in which it may call the tracker's tools.
	turn string
	// toolName is the format of its name for a server's tool.
	toolName string
}

var (
	claude = agent{
		name: "Claude Code", program: "claude", dialect: anthropicMessages, toolName: "mcp__%s__%s",
		env: []string{
			"ANTHROPIC_BASE_URL=$MODEL", "ANTHROPIC_API_KEY=made-up", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
		},
		turn: "claude -p go --allowedTools mcp__tracker",
	}
	codex = agent{
		name: "Codex", program: "codex", dialect: openAIResponses, toolName: "mcp__%s__%s",
		env: []string{"SCRIPTED_KEY=made-up"},
		files: map[string]string{".codex/config.toml": `
			model_provider = "scripted"
			[model_providers.scripted]
			name = "scripted"
			base_url = "$MODEL/v1"
			env_key = "SCRIPTED_KEY"
			wire_api = "responses"
		`},
		turn: `codex exec --skip-git-repo-check -c 'mcp_servers.tracker.default_tools_approval_mode="approve"' go`,
	}
	gemini = agent{
		name: "Gemini CLI", program: "gemini", dialect: geminiContent, toolName: "mcp_%s_%s",
		env: []string{"GOOGLE_GEMINI_BASE_URL=$MODEL", "GEMINI_API_KEY=made-up", "GEMINI_MODEL=gemini-2.5-pro"},
		files: map[string]string{".gemini/settings.json": `{
			"security": {"auth": {"selectedType": "gemini-api-key"}},
			"privacy": {"usageStatisticsEnabled": false}
		}`},
		turn: "GEMINI_CLI_TRUST_WORKSPACE=true gemini -p go --approval-mode yolo",
	}
	copilot = agent{
		name: "Copilot CLI", program: "copilot", dialect: openAIChat, toolName: "%s-%s",
		env: []string{
			"COPILOT_OFFLINE=true", "COPILOT_PROVIDER_BASE_URL=$MODEL/v1", "COPILOT_PROVIDER_API_KEY=made-up",
			"COPILOT_MODEL=gpt-4.1",
		},
		turn: "copilot -p go --allow-tool tracker",
	}
	opencode = agent{
		name: "opencode", program: "opencode", dialect: openAIChat, toolName: "%s_%s",
		env: []string{"OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_AUTOUPDATE=1", `OPENCODE_CONFIG_CONTENT={
			"model": "scripted/scripted",
			"provider": {"scripted": {
				"npm": "@ai-sdk/openai-compatible",
				"options": {"baseURL": "$MODEL/v1", "apiKey": "made-up"},
				"models": {"scripted": {}}
			}}
		}`},
		turn: "opencode run --pure go",
	}
)

var allFive = []agent{claude, codex, gemini, copilot, opencode}

// forEach runs a test for each agent, side by side.
func forEach(t *testing.T, agents []agent, test func(*testing.T, agent)) {
	needAgents(t)
	t.Parallel()
	for _, a := range agents {
		t.Run(a.program, func(t *testing.T) {
			t.Parallel()
			test(t, a)
		})
	}
}

func TestTheManualNamesThePinnedVersions(t *testing.T) {
	manifest, err := os.ReadFile("package.json")
	must(t, err)
	page, err := os.ReadFile("../../../docs/clients.md")
	must(t, err)
	versions, row := gjson.GetBytes(manifest, "dependencies").Map(), "| Version |"
	for _, name := range []string{
		"@anthropic-ai/claude-code", "@openai/codex", "@google/gemini-cli", "@github/copilot", "opencode-ai",
	} {
		row += " " + versions[name].String() + " |"
	}
	contains(t, string(page), row)
}
