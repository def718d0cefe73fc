package main

import (
	"net/http/httptest"
	"os"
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
		var out strings.Builder
		section.run(bench{out: &out, rounds: 1, length: time.Millisecond})
		if table := out.String(); strings.Count(table, "\n|") < 4 || strings.Contains(table, "NaN") {
			t.Errorf("%s printed:%s", section.name, table)
		}
	}
}

// BenchmarkCall is for profiling: the client is in the same process.
func BenchmarkCall(b *testing.B) {
	for _, name := range []string{"Portico", "mcp-go", "SDK raw"} {
		server := httptest.NewServer(sides[name](newAPI(200, 200)))
		defer server.Close()
		for label, w := range map[string]workload{"old-1": call(oldVersion, 1), "new-1": call(newVersion, 1), "old-100": call(oldVersion, 100)} {
			b.Run(name+"/"+label, func(b *testing.B) {
				b.ReportAllocs()
				send := dial(server.Listener.Addr().String(), w)
				defer send.conn.Close()
				for b.Loop() {
					send.once()
				}
			})
		}
	}
}
