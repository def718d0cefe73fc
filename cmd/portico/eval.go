package main

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/portico/portico/skills/skilleval"
)

type evalCommand struct {
	Spec      string            `arg:"" help:"An OpenAPI document."`
	Scenarios string            `arg:"" help:"A scenario file, or a folder of them."`
	Agent     map[string]string `mapsep:"none" placeholder:"NAME=COMMAND" help:"An agent's command line, in which {prompt} and {mcp_config} are filled in. Repeat it to compare agents. With none, the scenarios are only checked."`
	toolFlags
	listFlags
	Runs     int           `default:"3" help:"How often each agent tries each scenario, with the skills and again without."`
	Parallel int           `default:"1" help:"How many runs are in progress at once."`
	Timeout  time.Duration `default:"5m" help:"How long one run may take."`
	JSON     bool          `name:"json" help:"Print the report as JSON, with every call of every run."`
}

func (c evalCommand) Run() error {
	server, err := c.load(c.Spec, "")
	if err != nil {
		return err
	}
	server.Search = c.Discovery == "search"
	scenarios, err := loadScenarios(c.Scenarios)
	if err != nil {
		return err
	}
	if err := skilleval.Validate(server, scenarios); err != nil {
		fmt.Fprintln(os.Stderr, err)
		return errFinding
	}
	if len(c.Agent) == 0 {
		_, err := fmt.Printf("Scenarios checked: %d, with no fault. Give --agent to run them.\n", len(scenarios))
		return err
	}
	agents := map[string]skilleval.Agent{}
	for _, name := range slices.Sorted(maps.Keys(c.Agent)) {
		agents[name], err = skilleval.ParseCommand(c.Agent[name])
		if err != nil {
			return fmt.Errorf("--agent %s: %w", name, err)
		}
	}

	// An interrupted evaluation still reports the runs that it has paid for.
	report, err := skilleval.Run(untilInterrupted(), skilleval.Config{
		Server: server, Scenarios: scenarios, Agents: agents, Runs: c.Runs, Parallel: c.Parallel,
		Timeout: c.Timeout, Progress: os.Stderr,
	})
	switch {
	case report == nil:
		return err
	case c.JSON:
		return errors.Join(err, report.WriteJSON(os.Stdout))
	}
	return errors.Join(err, report.WriteTable(os.Stdout))
}

func loadScenarios(name string) ([]skilleval.Scenario, error) {
	if info, err := os.Stat(name); err == nil && info.IsDir() {
		return skilleval.Load(os.DirFS(name))
	}
	from, err := open(name)
	if err != nil {
		return nil, err
	}
	scenario, err := skilleval.Parse(name, from.data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return []skilleval.Scenario{scenario}, nil
}
