package main

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
)

// packages runs the Go benchmarks that need a package's own fixtures. Those on
// PostgreSQL, Redis and the corpus skip unless their variables are set.
func (b bench) packages() {
	for _, args := range [][]string{
		{"./internal/dbtest", "-bench=Sessions", "-sessions=10000"},
		{"./internal/dbtest", "-bench=Sessions", "-sessions=1000000"},
		{"./internal/dbtest", "./store/redisstore", "-p=1", "-bench=Keys|Authenticate"},
		{"./internal/search", "-bench=SearchTools"},
		{"-C=internal/e2e", "./openapi", "-bench=LoadGitHub"},
	} {
		fmt.Fprintf(b.out, "\n    go test %s\n", strings.Join(args, " "))
		cmd := exec.Command("go", append(append([]string{"test"}, args...), "-run=^$", "-benchtime=2s")...)
		cmd.Dir, cmd.Stderr = rootDir(), os.Stderr
		output, err := cmd.Output()
		for line := range strings.Lines(string(output)) {
			if err != nil || strings.HasPrefix(line, "Benchmark") {
				fmt.Fprint(b.out, "    ", line)
			}
		}
		check(err)
	}
}
