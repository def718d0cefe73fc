package skilleval_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/portico/portico/skills/skilleval"
)

// The test binary stands in for an agent's command line.
func TestMain(m *testing.M) {
	if len(os.Args) > 2 && os.Args[1] == "agent" {
		if err := fakeCLI(os.Args[2], os.Args[3:]); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		return
	}
	os.Exit(m.Run())
}

func fakeCLI(mode string, args []string) error {
	stdin, err := io.ReadAll(os.Stdin)
	if err != nil {
		return err
	}
	switch mode {
	case "echo":
		here, err := os.ReadDir(".")
		fmt.Printf("%q %q %d", args, stdin, len(here))
		return err
	case "cat":
		text, err := os.ReadFile(args[0])
		fmt.Printf("%s%s", text, stdin)
		return err
	case "cancel":
		text, err := os.ReadFile(args[0])
		var config struct {
			MCPServers map[string]struct{ URL string }
		}
		if err := errors.Join(err, json.Unmarshal(text, &config)); err != nil {
			return err
		}
		call := get
		if prompt := string(stdin); strings.Contains(prompt, `"status":"paid"`) &&
			strings.Contains(prompt, "Shall I?") && strings.HasSuffix(prompt, "Yes, go ahead.") {
			call = cancel
		}
		fmt.Println("Shall I?")
		return act(context.Background(), config.MCPServers["portico"].URL, call)
	}
	return errors.New("not signed in")
}

func cli(t *testing.T, line string) skilleval.Agent {
	t.Helper()
	agent, err := skilleval.ParseCommand("'" + os.Args[0] + "' agent " + line)
	if err != nil {
		t.Fatal(err)
	}
	return agent
}

func TestCommandHoldsAConversation(t *testing.T) {
	if r := once(t, skilleval.Config{Scenarios: cancelOrder(t)}, cli(t, "cancel {mcp_config}")); !r.Passed {
		t.Error(r)
	}
	if r := once(t, skilleval.Config{Scenarios: cancelOrder(t)}, cli(t, "fail")); !strings.Contains(r.Error,
		"exit status 1: not signed in") {
		t.Error(r)
	}
}

func TestPromptStaysText(t *testing.T) {
	const text = "--help $(id) `id` \"; exit' {mcp_url}\n*"
	script, err := filepath.Abs("command_test.go")
	if err != nil {
		t.Fatal(err)
	}
	for line, want := range map[string]string{
		"echo {prompt} '' u={mcp_url}": fmt.Sprintf(`%q "" 0`, []string{" " + text, "", "u=URL"}),
		"echo --ask={prompt}":          fmt.Sprintf(`%q "" 0`, []string{"--ask= " + text}),
		"echo $HOME command_test.go":   fmt.Sprintf(`%q %q 0`, []string{"$HOME", script}, text),
		"cat {prompt_file}":            text,
	} {
		if got, err := cli(t, line).Respond(t.Context(), skilleval.Task{URL: "URL", Message: text}); got != want ||
			err != nil {
			t.Errorf("%s\ngot  %s (%v)\nwant %s", line, got, err, want)
		}
	}
}

func TestCommandFaults(t *testing.T) {
	for line, want := range map[string]string{
		"":                                  "is empty",
		"go 'x":                             "check its quotes",
		"go run | tee log":                  "shell operator",
		"portico-no-such-program":           "not found",
		"go {config}":                       "{config} is not a placeholder",
		"go sh -c 'agent {prompt}'":         "could be run as code",
		"go sh -c {prompt}":                 "sh would run the user's text",
		"go bash -o errexit -lc {prompt}":   "bash would run the user's text",
		"go ssh elsewhere agent {prompt}":   "ssh would run the user's text",
		"go tools/agent.CMD --ask {prompt}": "agent.cmd would run the user's text",
	} {
		if _, err := skilleval.ParseCommand(line); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", line, err, want)
		}
	}
}

func TestTimeoutEndsTheCommandsChildren(t *testing.T) {
	if _, err := exec.LookPath("mkfifo"); err != nil {
		t.Skip("needs a POSIX system")
	}
	// The child holds a pipe open for as long as it lives.
	pipe := filepath.Join(t.TempDir(), "pipe")
	agent, err := skilleval.Command("sh", "-c", `sleep 600 >"$1" & wait`, "sh", pipe, "{prompt}")
	if err := errors.Join(err, exec.Command("mkfifo", pipe).Run()); err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	done := make(chan error)
	go func() { _, err := agent.Respond(ctx, skilleval.Task{Message: "x"}); done <- err }()
	held, err := os.Open(pipe)
	if err != nil {
		t.Fatal(err)
	}
	defer held.Close()
	stop()
	_ = held.SetReadDeadline(time.Now().Add(time.Minute)) // not every system has deadlines for pipes
	if _, err := io.ReadAll(held); err != nil || <-done == nil {
		t.Errorf("the child lives on (%v), or the turn did not fail", err)
	}
}
