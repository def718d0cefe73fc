// Package scan_test runs portico scan on programs that use the real routers.
package scan_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/testscript"
)

// build returns the path of the command.
func build(t *testing.T) string {
	t.Helper()
	portico := filepath.Join(t.TempDir(), "portico")
	build := exec.Command("go", "build", "-o", portico, "./cmd/portico")
	build.Dir = "../../.."
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return portico
}

// TestGeneratedCode compiles and runs what portico gen writes, for a module named
// host in a workspace with Portico.
func TestGeneratedCode(t *testing.T) {
	t.Setenv("PATH", filepath.Dir(build(t))+string(os.PathListSeparator)+os.Getenv("PATH"))
	root, err := filepath.Abs("../../..")
	if err != nil {
		t.Fatal(err)
	}
	names := []string{"GOCACHE", "GOMODCACHE", "GOPROXY", "GOFLAGS", "GOTOOLCHAIN"}
	settings, err := exec.Command("go", append([]string{"env"}, names...)...).Output()
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata/scripts",
		Setup: func(env *testscript.Env) error {
			for i, value := range strings.Split(string(settings), "\n")[:len(names)] {
				env.Setenv(names[i], value)
			}
			return os.WriteFile(env.WorkDir+"/go.work", fmt.Appendf(nil, "go 1.26.0\nuse .\nuse %q\n", root), 0o666)
		},
	})
}

// TestRouters compares each program's table with its want.txt. PORTICO_UPDATE=1
// rewrites those files.
func TestRouters(t *testing.T) {
	portico := build(t)
	for _, router := range []string{"chi", "gin", "echo", "gorilla"} {
		t.Run(router, func(t *testing.T) {
			got, err := exec.Command(portico, "scan", "./testdata/"+router).CombinedOutput()
			if err != nil {
				t.Fatalf("%v: %s", err, got)
			}
			file := filepath.Join("testdata", router, "want.txt")
			if os.Getenv("PORTICO_UPDATE") != "" {
				if err := os.WriteFile(file, got, 0o666); err != nil {
					t.Fatal(err)
				}
			}
			want, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(string(want), string(got)); diff != "" {
				t.Error(diff)
			}
		})
	}
}
