// Package scan_test runs portico scan on programs that use the real routers.
package scan_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// TestRouters compares each program's table with its want.txt. PORTICO_UPDATE=1
// rewrites those files.
func TestRouters(t *testing.T) {
	portico := filepath.Join(t.TempDir(), "portico")
	build := exec.Command("go", "build", "-o", portico, "./cmd/portico")
	build.Dir = "../../.."
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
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
