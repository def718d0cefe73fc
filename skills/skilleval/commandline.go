package skilleval

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/mattn/go-shellwords"

	"github.com/portico/portico/internal/startup"
)

const (
	promptMark     = "{prompt}"
	promptFileMark = "{prompt_file}"
	configMark     = "{mcp_config}"
	urlMark        = "{mcp_url}"
)

type command struct {
	program string
	args    []string
}

// Command returns an agent that runs a program for each turn, and takes what it
// prints as its answer. These placeholders are replaced in its arguments:
//
//	{mcp_config}   a JSON file that names the server, as "portico", under mcpServers
//	{mcp_url}      the server's URL
//	{prompt}       [Task.Prompt], as a whole argument or the value of a --flag=
//	{prompt_file}  a file that holds it
//
// With neither of the last two, the prompt is on standard input. The first two
// are also in the environment, as PORTICO_MCP_CONFIG and PORTICO_MCP_URL.
//
// No shell is involved, and arguments that would hand the prompt to one as code
// are refused. The program runs in an empty folder; an argument that names a
// file in the current folder, such as a script, is made absolute.
func Command(program string, args ...string) (Agent, error) {
	found, err := exec.LookPath(program)
	if err == nil {
		found, err = filepath.Abs(found)
	}
	c := command{found, slices.Clone(args)}
	faults := startup.Faults{err}
	for i, arg := range c.args {
		faults.Add(checkArgument(append([]string{found}, args[:i]...), arg))
		if info, err := os.Stat(arg); err == nil && info.Mode().IsRegular() && strings.ContainsAny(arg, `./\`) {
			c.args[i], err = filepath.Abs(arg)
			faults.Add(err)
		}
	}
	if err := faults.Err(); err != nil {
		return nil, fmt.Errorf("skilleval: the command %s: %w", program, err)
	}
	return c, nil
}

// ParseCommand is [Command] for a line that is quoted as for a POSIX shell.
// Nothing in it is expanded, and pipes and redirections are refused.
func ParseCommand(line string) (Agent, error) {
	var parser shellwords.Parser
	words, err := parser.Parse(line)
	switch {
	case err != nil:
		return nil, fmt.Errorf("skilleval: the command %q: %w: check its quotes", line, err)
	case parser.Position >= 0:
		return nil, fmt.Errorf(
			"skilleval: the command %q has a shell operator, and no shell runs it: put it in a script", line)
	case len(words) == 0:
		return nil, errors.New("skilleval: the command is empty: name a program")
	}
	return Command(words[0], words[1:]...)
}

var (
	mark        = regexp.MustCompile(`(?:^|[^$])(\{[a-z][a-z_-]*\})`)
	promptAlone = regexp.MustCompile(`^(--?[\w-]+=)?\{prompt\}$`)
	posixShell  = regexp.MustCompile(`^((ba|da|z|k|a|c|tc|fi)?sh|su)(\.exe)?$`)
	commandFlag = regexp.MustCompile(`^-[a-z]*c$`)
	// These join their arguments and parse them again.
	reparser = regexp.MustCompile(`^(ssh|cmd|powershell|pwsh|wsl)(\.exe)?$|\.(bat|cmd)$`)
)

// checkArgument returns an error if arg, coming after the given words, is not a safe use of a
// placeholder.
func checkArgument(before []string, arg string) error {
	for _, m := range mark.FindAllStringSubmatch(arg, -1) {
		if !slices.Contains([]string{promptMark, promptFileMark, configMark, urlMark}, m[1]) {
			return fmt.Errorf("%s is not a placeholder: use %s, %s, %s or %s", m[1], configMark,
				urlMark, promptMark, promptFileMark)
		}
	}
	if !strings.Contains(arg, promptMark) {
		return nil
	}
	const fix = "use " + promptFileMark + ", or leave it out and read standard input"
	if !promptAlone.MatchString(arg) {
		return fmt.Errorf("%s is inside the argument %q, where the user's text could be run as code: "+
			"make it an argument of its own, %s", promptMark, arg, fix)
	}
	for i, word := range before {
		name := strings.ToLower(filepath.Base(word))
		// A shell runs its first operand; any later one is only data for that.
		isScript := !slices.ContainsFunc(before[i+1:], func(w string) bool { return !strings.HasPrefix(w, "-") })
		if reparser.MatchString(name) ||
			posixShell.MatchString(name) && (isScript || commandFlag.MatchString(before[len(before)-1])) {
			return fmt.Errorf("%s would run the user's text in %s as code: %s", name, promptMark, fix)
		}
	}
	return nil
}
