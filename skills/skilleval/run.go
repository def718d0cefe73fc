package skilleval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/portico/portico/internal/startup"
	"github.com/portico/portico/mcpapi"
)

// Config describes an evaluation.
type Config struct {
	// Server is the host's own configuration. The evaluation serves its
	// catalogue, skills, instructions and choice of tools. It never calls its
	// API, authentication, function tools or hooks, so those may be left out.
	// Required.
	Server mcpapi.Config
	// Scenarios are the tasks. Required.
	Scenarios []Scenario
	// Agents holds the agents to compare, each under its name in the report. Required.
	Agents map[string]Agent
	// Runs is how often each agent tries each scenario, with the skills and
	// again without. Default: 3.
	Runs int
	// Parallel is how many runs are in progress at once. Default: 1.
	Parallel int
	// Timeout is how long one run may take, all its turns together. Default: 5 minutes.
	Timeout time.Duration
	// Progress gets a line as each run ends. Default: none.
	Progress io.Writer
}

func (c Config) check() error {
	var faults startup.Faults
	if len(c.Agents) == 0 {
		faults.Addf("skilleval: Agents is empty: add one, such as a Command")
	}
	for _, name := range slices.Sorted(maps.Keys(c.Agents)) {
		if isBlank(name) || c.Agents[name] == nil {
			faults.Addf("skilleval: the agent %q is nil or has no name: set both", name)
		}
	}
	if c.Runs < 0 || c.Parallel < 0 || c.Timeout < 0 {
		faults.Addf("skilleval: Runs, Parallel or Timeout is negative: use zero for its default")
	}
	return faults.Err()
}

// Run checks the scenarios as [Validate] does, and then runs them. If the server
// has no skills, only the runs without skills are made. A failed run is not an
// error: it appears in the report. If ctx ends first, Run returns the report of
// the finished runs, and the cause.
func Run(ctx context.Context, c Config) (*Report, error) {
	stub, scenarios, err := prepare(c.Server, c.Scenarios)
	if err := errors.Join(c.check(), err); err != nil {
		return nil, err
	}
	variants := []bool{true, false}
	if len(c.Server.Skills) == 0 {
		variants = []bool{false}
	}
	b, err := openBench(ctx, stub, variants)
	if err != nil {
		return nil, fmt.Errorf("skilleval: %w", err)
	}

	jobs := plan(scenarios, slices.Sorted(maps.Keys(c.Agents)), cmp.Or(c.Runs, 3), variants)
	results := make([]*Result, len(jobs))
	var mu sync.Mutex
	finished := 0
	var group errgroup.Group
	group.SetLimit(cmp.Or(c.Parallel, 1))
	for i, j := range jobs {
		group.Go(func() error {
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			result := j.run(ctx, b, c)
			if ctx.Err() != nil {
				return context.Cause(ctx) // an interrupted run says nothing of the agent
			}
			mu.Lock()
			defer mu.Unlock()
			results[i] = &result
			finished++
			if c.Progress != nil {
				fmt.Fprintf(c.Progress, "[%d/%d] %s\n", finished, len(jobs), result)
			}
			return nil
		})
	}
	err = errors.Join(group.Wait(), b.close())
	return newReport(results), err
}

type job struct {
	scenario   Scenario
	agent      string
	number     int
	withSkills bool
}

// plan alternates runs with and without skills, so that both are affected
// equally if the evaluation is cut short or a service slows down.
func plan(scenarios []Scenario, agents []string, runs int, variants []bool) []job {
	var jobs []job
	for _, scenario := range scenarios {
		for _, agent := range agents {
			for n := range runs {
				for _, withSkills := range variants {
					jobs = append(jobs, job{scenario, agent, n + 1, withSkills})
				}
			}
		}
	}
	return jobs
}

func (j job) run(ctx context.Context, b *bench, c Config) Result {
	start := time.Now()
	turns, err := b.converse(ctx, c.Agents[j.agent], j.scenario, j.withSkills, cmp.Or(c.Timeout, 5*time.Minute))
	r := Result{
		Scenario: j.scenario.Name, Agent: j.agent, WithSkills: j.withSkills, Run: j.number,
		Turns: turns, Seconds: time.Since(start).Seconds(),
	}
	if err != nil {
		r.Error = err.Error()
		return r
	}
	r.Failures = j.scenario.grade(turns)
	r.Passed = len(r.Failures) == 0
	return r
}
