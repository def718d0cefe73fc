package skilleval_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/portico/portico/skills/skilleval"
)

// The agent here is a script, which asks before it cancels only when the skill
// is served. A real one comes from [skilleval.ParseCommand].
func ExampleRun() {
	ctx, serverConfig, agent := context.Background(), shop(), careful

	scenarios, err := skilleval.Load(os.DirFS("testdata/scenarios"))
	if err != nil {
		log.Fatal(err)
	}
	report, err := skilleval.Run(ctx, skilleval.Config{
		Server:    serverConfig, // the mcpapi.Config that the host serves
		Scenarios: scenarios,
		Agents:    map[string]skilleval.Agent{"scripted": agent},
		Progress:  os.Stderr,
	})
	if err != nil {
		log.Fatal(err)
	}
	if err := report.WriteTable(os.Stdout); err != nil {
		log.Fatal(err)
	}
	// Output:
	// SCENARIO      AGENT     WITH SKILLS  WITHOUT
	// cancel-order  scripted  3/3 (100%)   0/3 (0%)
	// (all)         scripted  3/3 (100%)   0/3 (0%)
}

func ExampleValidate() {
	fmt.Println(skilleval.Validate(shop(), []skilleval.Scenario{{
		Name:    "typo",
		Request: "Show order 7.",
		Expect:  []skilleval.Assertion{{Called: &skilleval.Match{Tool: "get_ordr"}}},
	}}))
	// Output:
	// skilleval: scenario "typo", assertion 1: the catalogue serves no tool "get_ordr": did you mean get_order?
}
