//go:build linux

package conformance

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"syscall"
	"testing"

	"go.yaml.in/yaml/v4"

	"github.com/portico/portico/internal/e2e/daemon"
)

const suiteScript = "../node_modules/@modelcontextprotocol/conformance/dist/index.js"

// run is one run of the suite, which saves each scenario's checks in a folder.
type run struct {
	*daemon.Process
	results string
}

func startSuite(t *testing.T, args ...string) run {
	t.Helper()
	if testing.Short() {
		t.Skip("the suite is slow to start")
	}
	node := daemon.Find(t, "node")
	if exec.Command(node, "-e", "process.exit(parseInt(process.versions.node) < 22 ? 1 : 0)").Run() != nil {
		daemon.Missing(t, "Node 22")
	}
	if _, err := os.Stat(suiteScript); err != nil {
		daemon.Missing(t, "the conformance suite (npm ci --prefix internal/e2e)")
	}
	results := t.TempDir()
	cmd := exec.Command(node, append([]string{suiteScript}, append(args, "--output-dir", results)...)...)
	return run{daemon.Start(t, cmd, syscall.SIGKILL), results}
}

type result struct{ ID, Status, ErrorMessage string }

// checks waits for the run to end, and returns what a scenario found.
func (r run) checks(t *testing.T, scenario string) []result {
	t.Helper()
	r.Wait()
	files, err := filepath.Glob(filepath.Join(r.results, "*", "checks.json"))
	check(t, err)
	folder := regexp.MustCompile(`[/-]` + scenario + `-\d{4}-[^/]+/checks.json$`)
	for _, file := range files {
		if folder.MatchString(file) {
			data, err := os.ReadFile(file)
			check(t, err)
			var results []result
			check(t, json.Unmarshal(data, &results))
			return results
		}
	}
	t.Fatalf("the suite did not run %s", scenario)
	return nil
}

// judge fails the test for a failure or warning that is not expected, for an
// expected failure that passes, and for a scenario in which nothing passed.
func (r run) judge(t *testing.T, scenario string) {
	t.Helper()
	data, err := os.ReadFile("expected-failures.yaml")
	check(t, err)
	var reasons map[string]map[string]string
	check(t, yaml.Unmarshal(data, &reasons))

	count := map[string]int{}
	for _, c := range r.checks(t, scenario) {
		if c.ID != "wire-schema-valid" { // which passes for a scenario that checks nothing else
			count[c.Status]++
		}
		reason, expected := reasons[scenario][c.ID]
		switch failed := c.Status == "FAILURE" || c.Status == "WARNING"; {
		case failed && !expected:
			t.Errorf("%s: %s: %s", c.ID, c.Status, c.ErrorMessage)
		case failed:
			t.Logf("%s fails by design: %s", c.ID, reason)
		case expected && c.Status == "SUCCESS":
			t.Errorf("%s passes: take it out of expected-failures.yaml", c.ID)
		case c.Status == "SKIPPED":
			t.Logf("%s was skipped: %s", c.ID, c.ErrorMessage)
		}
	}
	t.Log(count)
	if count["SUCCESS"] == 0 {
		t.Error("no check passed")
	}
}
