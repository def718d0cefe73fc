package search_test

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var pathValue = regexp.MustCompile(`\{[^}]*\}`)

// routeOf returns a method and a path in one spelling.
func routeOf(call string) string {
	return pathValue.ReplaceAllString(strings.Join(strings.Fields(call), " "), "{}")
}

// A recall counts the tasks of which some or all operations were found, and the operations found.
type recall struct{ some, all, operations int }

func (r *recall) add(wanted, found []string, routes map[string]string) {
	n := 0
	for _, name := range found {
		if slices.Contains(wanted, routes[name]) {
			n++
		}
	}
	r.operations += n
	r.some += min(n, 1)
	if n == len(wanted) {
		r.all++
	}
}

// TestRestBench logs the figures of docs/search.md. It names no missed request, so that nothing is tuned on them.
func TestRestBench(t *testing.T) {
	dir := os.Getenv("PORTICO_RESTBENCH")
	if dir == "" {
		t.Skip("PORTICO_RESTBENCH is not set")
	}
	for _, name := range []string{"tmdb", "spotify"} {
		document, err := os.ReadFile(filepath.Join(dir, "specs", name+"_oas.json"))
		must(t, err)
		labels, err := os.ReadFile(filepath.Join(dir, "datasets", name+".json"))
		must(t, err)
		var tasks []struct {
			Query    string
			Solution []string
		}
		must(t, json.Unmarshal(labels, &tasks))

		a := serveDocument(t, name, document)
		tools, routes := a.server.Snapshot().Tools, map[string]string{}
		for _, tool := range tools {
			routes[tool.Name] = routeOf(tool.Method + " " + strings.TrimPrefix(strings.TrimPrefix(tool.Path, "/3"), "/v1"))
		}
		baseline := plainBM25(tools)
		var ours, plain, best recall
		operations := 0
		for _, task := range tasks {
			var wanted []string
			for _, call := range task.Solution {
				wanted = append(wanted, routeOf(call))
			}
			slices.Sort(wanted)
			wanted = slices.Compact(wanted)
			operations += len(wanted)
			ours.add(wanted, a.topFive(t, task.Query), routes)
			plain.add(wanted, baseline(task.Query), routes)
			best.add(wanted, slices.Collect(maps.Keys(routes)), routes)
		}
		t.Logf("%s, %d tools, %d tasks, %d operations: search %+v, plain BM25 %+v, among all tools %+v",
			name, len(tools), len(tasks), operations, ours, plain, best)
		if best.operations < operations*9/10 {
			t.Error("the labels do not match the document's routes")
		}
	}
}
