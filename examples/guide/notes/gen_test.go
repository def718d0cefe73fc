package notes

import (
	"os/exec"
	"testing"
)

func TestGeneratedFileIsCurrent(t *testing.T) {
	if out, err := exec.Command("go", "tool", "portico", "gen", "--check", ".").CombinedOutput(); err != nil {
		t.Errorf("%v: %s", err, out)
	}
}
