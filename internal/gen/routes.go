package gen

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/portico/portico/internal/scan"
)

// routeDoubt returns the first reason why the list of routes may be incomplete.
func routeDoubt(api *scan.API) (scan.Doubt, bool) {
	doubts := slices.Clone(api.Unsure)
	for _, r := range api.Routes {
		doubts = append(doubts, r.Doubts(scan.RoutePart, scan.BasePart)...)
	}
	if len(doubts) == 0 {
		return scan.Doubt{}, false
	}
	return doubts[0], true
}

// routes writes every route, so that a path value cannot steer a call to another.
func (w *writer) routes() {
	doubt, unsure := routeDoubt(w.api)
	if unsure {
		w.printf("\n// These may not be all the routes: %s.\n// Name the router with Catalog.Router.\n", doubt.Reason)
	} else {
		w.printf("\n// Every route, so that a path value cannot steer a call to another.\n")
	}
	var lines []string
	for _, r := range w.api.Routes {
		if len(r.Doubts(scan.RoutePart, scan.BasePart)) > 0 || r.Method == http.MethodConnect {
			continue
		}
		for _, path := range listedPaths(r) {
			line := fmt.Sprintf("%s.Route(%q, %q)\n", w.cat, r.Method, path)
			if unsure {
				line = fmt.Sprintf("%s.Reserve(%q)\n", w.cat, strings.TrimSpace(r.Method+" "+path))
			}
			lines = append(lines, path+" "+r.Method+"\x00"+line)
		}
	}
	slices.Sort(lines)
	for _, line := range slices.Compact(lines) {
		_, line, _ = strings.Cut(line, "\x00")
		w.printf("%s", line)
	}
}

// listedPaths returns a route's paths as Catalog.Route takes them.
func listedPaths(r *scan.Route) []string {
	bare := strings.TrimSuffix(r.Path, "/")
	switch {
	case r.Subtree && !endsOpen(r.Path):
		return []string{r.Path, bare + "/{path...}"}
	case r.Bare && bare != "":
		return []string{bare, bare + "/"}
	}
	return []string{r.Path}
}
