package main

import (
	"os"
	"regexp"
	"strings"
	"testing"
	"time"
)

func TestMain(m *testing.M) {
	serveIfChild()
	os.Exit(m.Run())
}

// Every section checks its answers and panics on a wrong one. No time is asserted.
func TestEverySectionRuns(t *testing.T) {
	if testing.Short() {
		t.Skip("it starts many processes")
	}
	for _, section := range sections {
		if section.name == "packages" {
			continue // it fills databases with a million rows
		}
		if section.name == "credentials" && os.Getenv("PORTICO_POSTGRES") == "" {
			continue
		}
		var out strings.Builder
		section.run(bench{out: &out, rounds: 1, length: time.Millisecond, rows: regexp.MustCompile("")})
		if table := out.String(); strings.Count(table, "\n|") < 4 || strings.Contains(table, "NaN") {
			t.Errorf("%s printed:%s", section.name, table)
		}
	}
}
