//go:build linux

package agents

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

// patience is how long any one step may take. It only keeps a broken test from hanging.
const patience = 4 * time.Minute

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A desktop is one user's machine: a new home folder, one agent, and the model that it talks to.
type desktop struct {
	t *testing.T
	agent
	model *model
	// root holds the folders home, work and tmp, and the programs in bin.
	root string
	// environment is all that a program gets.
	environment []string
}

func newDesktop(t *testing.T, a agent) *desktop {
	d := &desktop{t: t, agent: a, root: t.TempDir()}
	d.model = &model{a.dialect, make(chan gjson.Result), make(chan move)}
	server := httptest.NewServer(d.model)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	for _, folder := range []string{"home", "work", "tmp", "bin"} {
		must(t, os.Mkdir(d.path(folder), 0o700))
	}
	node, err := exec.LookPath("node")
	must(t, err)
	must(t, os.Symlink(node, d.path("bin/node")))
	must(t, os.Symlink(installed(t, a.program), d.path("bin", a.program)))
	// The browser only writes down what it is asked to open.
	browser := fmt.Sprintf("#!/bin/sh\necho \"$1\" >'%[1]s.new' && mv '%[1]s.new' '%[1]s'\n", d.path("opened"))
	must(t, os.WriteFile(d.path("bin/xdg-open"), []byte(browser), 0o700))

	d.environment = []string{
		"HOME=" + d.path("home"), "TMPDIR=" + d.path("tmp"), "PATH=" + d.path("bin") + ":/usr/bin:/bin",
		"BROWSER=" + d.path("bin/xdg-open"),
	}
	for _, variable := range a.env {
		d.environment = append(d.environment, strings.ReplaceAll(variable, "$MODEL", server.URL))
	}
	for name, text := range a.files {
		d.addToFile(name, strings.ReplaceAll(text, "$MODEL", server.URL))
	}
	return d
}

// installed returns the path of a program. Two of them are put in place by an install script, which is not
// run, so they are taken from the package for this platform.
func installed(t *testing.T, program string) string {
	platform := "linux-" + strings.Replace(runtime.GOARCH, "amd64", "x64", 1)
	file := ".bin/" + program
	switch program {
	case "claude":
		file = "@anthropic-ai/claude-code-" + platform + "/claude"
	case "opencode":
		file = "opencode-" + platform + "/bin/opencode"
	}
	path, err := filepath.Abs(filepath.Join("node_modules", file))
	must(t, err)
	return path
}

func (d *desktop) path(parts ...string) string {
	return filepath.Join(append([]string{d.root}, parts...)...)
}

// addToFile appends text to a file in the home folder.
func (d *desktop) addToFile(name, text string) {
	path := d.path("home", name)
	must(d.t, os.MkdirAll(filepath.Dir(path), 0o700))
	old, _ := os.ReadFile(path) // there may be none yet
	must(d.t, os.WriteFile(path, append(old, text...), 0o600))
}

// find returns the groups of each match of a pattern in the agent's section of docs/clients.md.
func (d *desktop) find(pattern string) [][]string {
	page, err := os.ReadFile("../../../docs/clients.md")
	must(d.t, err)
	_, section, _ := strings.Cut(string(page), "\n### "+d.name+"\n")
	section, _, _ = strings.Cut(section, "\n##")
	matches := regexp.MustCompile(pattern).FindAllStringSubmatch(section, -1)
	if matches == nil {
		d.t.Fatalf("docs/clients.md has nothing like %s for %s", pattern, d.name)
	}
	return matches
}

// configure does what docs/clients.md says to do for a key, or for OAuth if key is empty.
func (d *desktop) configure(endpoint, key string) {
	blocks := d.find("(?s)```(\\w+)\n(.*?)```")
	block := blocks[0]
	if key != "" {
		block = blocks[1]
	}
	text := strings.NewReplacer("https://tracker.example.com/mcp", endpoint, "YOUR_KEY", key).Replace(block[2])
	if block[1] == "sh" {
		d.start(text).wait()
		return
	}
	d.addToFile(d.find("In `~/(.+?)`")[0][1], text)
}

// opened waits for the agent to open the browser, and returns the link.
func (d *desktop) opened(by *process) string {
	d.t.Helper()
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); {
		if link, err := os.ReadFile(d.path("opened")); err == nil {
			return strings.TrimSpace(string(link))
		}
		select {
		case <-by.done:
			d.t.Fatalf("%s ended and opened no browser: %v", by.line, by.err)
		case <-time.After(100 * time.Millisecond):
		}
	}
	d.t.Fatalf("%s opened no browser", by.line)
	return ""
}

// A process is a command that runs on a desktop.
type process struct {
	t    *testing.T
	line string
	// done is closed once output and err are set.
	done   chan struct{}
	output string
	err    error
}

// launch runs an agent in the background. Every agent is started here, and only if it can reach no network.
func (d *desktop) launch(line string, run func(context.Context) (output string, err error)) *process {
	d.t.Helper()
	interfaces, err := net.Interfaces()
	must(d.t, err)
	must(d.t, onlyLoopback(interfaces))

	p := &process{t: d.t, line: line, done: make(chan struct{})}
	go func() {
		defer close(p.done)
		p.output, p.err = run(d.t.Context())
	}()
	d.t.Cleanup(func() {
		<-p.done
		if d.t.Failed() {
			d.t.Logf("%s\nprinted: %.3000s", line, p.output)
		}
	})
	return p
}

// start runs a shell command.
func (d *desktop) start(line string) *process {
	d.t.Helper()
	return d.launch(line, func(ctx context.Context) (string, error) {
		cmd := exec.CommandContext(ctx, "/bin/sh", "-c", line)
		cmd.Dir, cmd.Env = d.path("work"), d.environment
		cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
		cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
		cmd.WaitDelay = 10 * time.Second // for a child that outlives the agent and holds its output
		output, err := cmd.CombinedOutput()
		if errors.Is(err, exec.ErrWaitDelay) {
			err = nil
		}
		return string(output), err
	})
}

// wait fails the test unless the command succeeds.
func (p *process) wait() {
	p.t.Helper()
	select {
	case <-p.done:
		must(p.t, p.err)
	case <-time.After(patience):
		p.t.Fatalf("%s did not end", p.line)
	}
}
