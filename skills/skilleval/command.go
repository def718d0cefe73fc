package skilleval

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// maxOutput is how much of the end of each of a command's streams is kept.
const maxOutput = 1 << 20

type serverEntry struct {
	Type string `json:"type"`
	URL  string `json:"url"`
	// Trust stops Gemini CLI from waiting for an approval that nobody is there to give.
	Trust bool `json:"trust"`
}

// Respond runs the program once, in a new empty folder, so that it does not
// find the scenarios or the skills in its working directory.
func (c command) Respond(ctx context.Context, task Task) (string, error) {
	dir, err := os.MkdirTemp("", "portico-eval-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	prompt, promptFile := task.Prompt(), filepath.Join(dir, "prompt.txt")
	configFile, work := filepath.Join(dir, "mcp.json"), filepath.Join(dir, "work")
	config, err := json.Marshal(map[string]map[string]serverEntry{"mcpServers": {"portico": {"http", task.URL, true}}})
	if err := errors.Join(err, os.WriteFile(promptFile, []byte(prompt), 0o600),
		os.WriteFile(configFile, config, 0o600), os.Mkdir(work, 0o700)); err != nil {
		return "", err
	}

	asArgument := prompt
	if strings.HasPrefix(prompt, "-") {
		asArgument = " " + prompt // or the program would take it for a flag
	}
	// One pass, so that a placeholder in the user's text stays text.
	fill := strings.NewReplacer(promptMark, asArgument, promptFileMark, promptFile, configMark,
		configFile, urlMark, task.URL)
	args := make([]string, len(c.args))
	for i, arg := range c.args {
		args[i] = fill.Replace(arg)
	}

	cmd := exec.CommandContext(ctx, c.program, args...)
	cmd.Dir = work
	cmd.Env = append(cmd.Environ(), "PORTICO_MCP_URL="+task.URL, "PORTICO_MCP_CONFIG="+configFile)
	if !slices.ContainsFunc(c.args, func(arg string) bool {
		return strings.Contains(arg, promptMark) || strings.Contains(arg, promptFileMark)
	}) {
		cmd.Stdin = strings.NewReader(prompt)
	}
	var stdout, stderr tail
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	cmd.WaitDelay = 2 * time.Second // for a child that outlives the program and holds its streams
	err = runGroup(cmd)
	answer := stdout.last(maxOutput)
	if err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return answer, fmt.Errorf("%s: %w: %s", filepath.Base(c.program), err,
			strings.TrimSpace(stdout.last(250)+"\n"+stderr.last(500)))
	}
	return answer, nil
}

// tail keeps the end of a stream, where the answer or the error is.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	*t = append(*t, p...)
	if len(*t) > 2*maxOutput {
		*t = slices.Delete(*t, 0, len(*t)-maxOutput)
	}
	return len(p), nil
}

func (t *tail) last(n int) string {
	return strings.TrimSpace(strings.ToValidUTF8(string((*t)[max(0, len(*t)-n):]), ""))
}
