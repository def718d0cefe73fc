//go:build linux

package soak

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

// memoryCap is for one case, with its client and its input.
const memoryCap = 512 << 20

// underCap runs a test's body in a child process that may not have more than
// memoryCap bytes. In the child it returns nil.
func underCap(t *testing.T, body func(*testing.T)) error {
	t.Helper()
	if testing.Short() {
		t.Skip("it fills memory, and the race detector needs more than the cap")
	}
	if inChild() {
		check(t, syscall.Setrlimit(syscall.RLIMIT_DATA, &syscall.Rlimit{Cur: memoryCap, Max: memoryCap}))
		body(t)
		// The kernel lets the mapping that crosses the cap through.
		status, err := os.ReadFile("/proc/self/status")
		check(t, err)
		peak, err := strconv.ParseUint(string(peakField.FindSubmatch(status)[1]), 10, 64)
		check(t, err)
		t.Logf("peak: %d MiB of %d", peak>>10, memoryCap>>20)
		if peak<<10 > memoryCap {
			t.Fail()
		}
		return nil
	}
	child := exec.Command(os.Args[0], "-test.run", "^"+strings.ReplaceAll(t.Name(), "/", "$/^")+"$", "-test.v", "-test.timeout", "3m")
	child.Env = append(os.Environ(), childVariable+"=1", "GOMAXPROCS=2") // each thread's stack counts
	out, err := child.CombinedOutput()
	peak := peakLine.Find(out)
	if err != nil || peak == nil {
		return errors.Join(err, fmt.Errorf("the child printed:\n%.2000s", out))
	}
	t.Log(string(peak))
	return nil
}

const childVariable = "PORTICO_CAPPED"

func inChild() bool { return os.Getenv(childVariable) != "" }

var peakField, peakLine = regexp.MustCompile(`VmHWM:\s*(\d+) kB`), regexp.MustCompile(`peak: .*`)

// capped is a subtest that must pass under the cap.
func capped(t *testing.T, name string, body func(*testing.T)) {
	t.Run(name, func(t *testing.T) { check(t, underCap(t, body)) })
}

func TestTheCapHolds(t *testing.T) {
	err := underCap(t, func(*testing.T) {
		var held [][]byte
		for range 2 * memoryCap >> 20 {
			held = append(held, bytes.Repeat([]byte{1}, 1<<20))
		}
		runtime.KeepAlive(held)
	})
	if !inChild() && (err == nil || peakLine.MatchString(err.Error())) {
		t.Errorf("a child lived with twice its cap: %v", err)
	}
}

// says fails the test unless a refusal is short and has the words.
func says(t *testing.T, refusal, words string) {
	t.Helper()
	if !strings.Contains(refusal, words) || len(refusal) > 10_000 {
		t.Errorf("want a short refusal that says %q, got %d bytes: %.500s", words, len(refusal), refusal)
	}
}
