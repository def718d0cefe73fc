// Command bench measures Portico beside its peers, in one run, and prints
// Markdown tables. docs/performance.md gives the method.
//
//	go run ./bench [-rounds 40] [-length 50ms] [-rows REGEXP] [-profiles DIR] [section ...]
//
// This takes a few seconds, and then shows where Portico's process spent its time:
//
//	go run ./bench -rounds 10 -rows '^1 record 2026' -profiles /tmp peers
//	go tool pprof -top /tmp/1-record-2026-07-28.profile
package main

import (
	"flag"
	"fmt"
	"io"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"
)

type bench struct {
	out    io.Writer
	rounds int
	length time.Duration
	// These two apply to the sections that compare with the peers.
	rows     *regexp.Regexp
	profiles string
}

var sections = []struct {
	name string
	run  func(bench)
}{
	{"peers", bench.peers},
	{"writes", bench.writes},
	{"credentials", bench.credentials},
	{"large", bench.large},
	{"features", bench.features},
	{"command", bench.command},
	{"packages", bench.packages},
}

func main() {
	serveIfChild()
	b := bench{out: os.Stdout}
	flag.IntVar(&b.rounds, "rounds", 40, "how many turns each side gets")
	flag.DurationVar(&b.length, "length", 50*time.Millisecond, "how long a turn is")
	flag.StringVar(&b.profiles, "profiles", "", "a `folder` for Portico's CPU and allocation profiles, for each row")
	rows := flag.String("rows", "", "compare with the peers only in rows whose label and protocol match this `regexp`")
	flag.Parse()
	b.rows = must(regexp.Compile(*rows))
	fmt.Printf("%s, %s/%s, %d cores\n", runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	for _, section := range sections {
		if flag.NArg() == 0 || slices.Contains(flag.Args(), section.name) {
			fmt.Printf("\n## %s\n", section.name)
			section.run(b)
		}
	}
}

func (b bench) header(columns ...string) {
	fmt.Fprintf(b.out, "\n| %s |\n|%s\n", strings.Join(columns, " | "), strings.Repeat("---|", len(columns)))
}

func (b bench) row(cells ...string) { fmt.Fprintf(b.out, "| %s |\n", strings.Join(cells, " | ")) }

func whole(v float64) string { return fmt.Sprintf("%.0f", v) }
func ratio(v float64) string { return fmt.Sprintf("%.2f×", v) }

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
