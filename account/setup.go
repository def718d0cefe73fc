package account

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"github.com/portico/portico/internal/site"
)

const (
	keyHeader      = "X-API-Key"
	keyPlaceholder = "YOUR_KEY"
)

// Setup is what a user pastes into one client to connect it.
type Setup struct {
	// Client is the client's name, like "Claude Code".
	Client string `json:"client"`
	// How is the key, in package words, of the text that says where Text goes.
	How string `json:"how"`
	// File is the file that takes Text, if one does.
	File string `json:"file,omitempty"`
	// Text is the command, settings or address.
	Text string `json:"text"`
}

// serverEntry is one server in a client's JSON settings.
type serverEntry struct {
	Type    string            `json:"type,omitempty"`
	URL     string            `json:"url,omitempty"`
	Headers map[string]string `json:"headers,omitempty"`
	Command string            `json:"command,omitempty"`
	Args    []string          `json:"args,omitempty"`
}

// setups returns the settings of each client that can connect with the key, or by OAuth if key is empty.
func (s *Server) setups(at site.Site, key string) []Setup {
	name, endpoint := serverName(s.config.Name, at), s.endpoint(at)
	if s.config.OAuth == nil {
		key = cmp.Or(key, keyPlaceholder)
	}
	var headerFlag, opencodeFlag string
	var headers map[string]string
	codex := fmt.Sprintf("[mcp_servers.%s]\nurl = %q", name, endpoint)
	remote := []string{"mcp-remote", endpoint}
	if key != "" {
		headerFlag, headers = " --header "+shellWord(keyHeader+": "+key), map[string]string{keyHeader: key}
		opencodeFlag = " --header " + shellWord(keyHeader+"="+key)
		codex += fmt.Sprintf("\nhttp_headers = { %q = %q }", keyHeader, key)
		remote = append(remote, "--header", keyHeader+":"+key)
	}
	if at.Scheme == "http" {
		remote = append(remote, "--allow-http")
	}
	settings := func(member string, entry serverEntry) string {
		// Strings cannot fail to encode.
		text, _ := json.MarshalIndent(map[string]map[string]serverEntry{member: {name: entry}}, "", "  ")
		return string(text)
	}
	const run, file = "account.connect_run", "account.connect_file"
	server := " --transport http " + name + " " + shellWord(endpoint) + headerFlag

	all := []Setup{
		{"Claude Code", run, "", "claude mcp add --scope user" + server},
		{"Codex", file, "~/.codex/config.toml", codex},
		{"Copilot CLI", run, "", "copilot mcp add" + server},
		{"VS Code", "account.connect_vscode", "", // not the workspace's file, which would be committed with the key
			settings("servers", serverEntry{Type: "http", URL: endpoint, Headers: headers})},
	}
	// These connect from their makers' servers, and only by OAuth.
	if key == "" && at.Scheme == "https" && !site.IsLoopback(at.Host) {
		all = append(all, Setup{"claude.ai, Claude Desktop, ChatGPT", "account.connect_connector", "", endpoint})
	}
	if key == "" && !s.config.OAuth.AllowsRegistration() { // the rest sign in only by registering
		return all
	}
	return append(all,
		Setup{"Cursor", file, "~/.cursor/mcp.json",
			settings("mcpServers", serverEntry{URL: endpoint, Headers: headers})},
		Setup{"Gemini CLI", run, "", "gemini mcp add --scope user" + server},
		Setup{"opencode", run, "", "opencode mcp add " + name + " --url " + shellWord(endpoint) + opencodeFlag},
		Setup{"mcp-remote", "account.connect_local", "",
			settings("mcpServers", serverEntry{Command: "npx", Args: remote})},
	)
}

var (
	notInName = regexp.MustCompile(`[^a-z0-9]+`)
	plainWord = regexp.MustCompile(`^[\w:/.-]+$`)
)

// serverName returns a name for the server that every client, shell and settings file takes as it is.
func serverName(product string, at site.Site) string {
	slug := func(s string) string { return strings.Trim(notInName.ReplaceAllString(strings.ToLower(s), "-"), "-") }
	return cmp.Or(slug(product), slug((&url.URL{Host: at.Host}).Hostname()), "api")
}

// shellWord quotes s for a shell. Double quotes work on Windows too, so it uses them where they are enough.
func shellWord(s string) string {
	switch {
	case plainWord.MatchString(s):
		return s
	case !strings.ContainsAny(s, "\"$`\\!"):
		return `"` + s + `"`
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}
