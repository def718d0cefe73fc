package scan_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/portico/portico/internal/scan"
)

// TestIdioms scans each program under testdata, and compares the table with its
// want.txt. PORTICO_UPDATE=1 rewrites those files.
func TestIdioms(t *testing.T) {
	t.Setenv("GOWORK", "off")
	program, err := scan.Load("testdata", nil, "./...")
	if err != nil {
		t.Fatal(err)
	}
	for _, pkg := range program.Packages {
		if pkg.Types.Name() != "main" {
			continue
		}
		t.Run(filepath.Base(pkg.Dir), func(t *testing.T) {
			api, err := program.Only(pkg).Scan(nil)
			if err != nil {
				t.Fatal(err)
			}
			got, file := api.Report().String(), filepath.Join(pkg.Dir, "want.txt")
			if os.Getenv("PORTICO_UPDATE") != "" {
				if err := os.WriteFile(file, []byte(got), 0o666); err != nil {
					t.Fatal(err)
				}
			}
			want, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(string(want), got); diff != "" {
				t.Error(diff)
			}
		})
	}
}
