package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestSourceScripts runs the scripts of scan and gen. Each has a module named
// host, in a workspace with this one.
func TestSourceScripts(t *testing.T) {
	root, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	names := []string{"GOCACHE", "GOMODCACHE", "GOPROXY", "GOFLAGS", "GOTOOLCHAIN"}
	settings, err := exec.Command("go", append([]string{"env"}, names...)...).Output()
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata/source",
		Setup: func(env *testscript.Env) error {
			for i, value := range strings.Split(string(settings), "\n")[:len(names)] {
				env.Setenv(names[i], value)
			}
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			if err := os.WriteFile(env.WorkDir+"/go.mod", []byte("module host\ngo 1.26.0\n"), 0o666); err != nil {
				return err
			}
			return os.WriteFile(env.WorkDir+"/go.work", fmt.Appendf(nil, "go 1.26.0\nuse .\nuse %q\n", root), 0o666)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
	})
}
