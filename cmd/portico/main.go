// Command portico makes MCP tools from Go source or from an OpenAPI document. It
// lists them, lints them, compares two versions, serves them over a remote API and
// evaluates skills.
//
// Run "portico --help" for its usage.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/alecthomas/kong"
)

type commands struct {
	Tools   toolsCommand   `cmd:"" help:"Print a document's tools, as tools/list would."`
	Lint    lintCommand    `cmd:"" help:"Report what MCP clients would refuse or degrade. Exits 1 on a fault."`
	Diff    diffCommand    `cmd:"" help:"Compare two documents or snapshots. Exits 1 on a breaking change."`
	Serve   serveCommand   `cmd:"" help:"Serve a remote API's tools over stdio, or over HTTP on loopback."`
	Eval    evalCommand    `cmd:"" help:"Run agents through scenarios, with and without skills."`
	Scan    scanCommand    `cmd:"" help:"List the routes in Go source, with their arguments, bodies and replies."`
	Gen     genCommand     `cmd:"" help:"Write the tools of the handlers that are marked //portico:tool."`
	Version versionCommand `cmd:"" help:"Print the version."`

	VersionFlag kong.VersionFlag `name:"version" help:"Print the version."`
}

// The exit codes follow diff(1).
const (
	exitFinding = 1
	exitTrouble = 2
)

// errFinding ends a command that has printed a fault or a breaking change.
var errFinding = errors.New("finding")

func main() {
	parser := kong.Must(new(commands),
		kong.Name("portico"),
		kong.Description("MCP tools from Go source, or from an OpenAPI document: "+
			"Swagger 2.0 or OpenAPI 3.x, as JSON or YAML."),
		kong.Vars{"version": version()},
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}))
	command, err := parser.Parse(os.Args[1:])
	if err != nil {
		fmt.Fprintf(os.Stderr, "portico: %v\nRun \"portico --help\" for usage.\n", err)
		os.Exit(exitTrouble)
	}
	switch err := command.Run(); {
	case errors.Is(err, errFinding):
		os.Exit(exitFinding)
	case err != nil:
		fmt.Fprintln(os.Stderr, "portico:", err)
		os.Exit(exitTrouble)
	}
}

// untilInterrupted returns a context that is cancelled by the first signal. A
// second signal ends the process.
func untilInterrupted() context.Context {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	return ctx
}

type versionCommand struct{}

func (versionCommand) Run() error {
	_, err := fmt.Println(version())
	return err
}

func version() string {
	info, ok := debug.ReadBuildInfo()
	if !ok || info.Main.Version == "" {
		return "portico (devel)"
	}
	return "portico " + info.Main.Version
}
