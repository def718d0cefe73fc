//go:build linux

// Package daemon runs real programs for the length of a test, each on a
// loopback port of its own, so that the test can stop and restart them.
package daemon

import (
	"bytes"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"testing"
	"time"
)

// Missing skips the test, or fails it in CI, which installs everything.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatalf("%s is not installed", what)
	}
	t.Skipf("install %s to run this test", what)
}

// Find returns the path of the first of a program's names that can be run.
func Find(t testing.TB, names ...string) string {
	t.Helper()
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	Missing(t, names[0])
	return ""
}

// Port reserves a loopback port until the test ends. Its socket is bound but
// does not listen, so a server that sets SO_REUSEADDR can use the port, and
// while that server is down, the kernel gives the port to nobody else.
func Port(t testing.TB) int {
	t.Helper()
	socket, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
	check(t, err)
	t.Cleanup(func() { _ = syscall.Close(socket) })
	check(t, syscall.SetsockoptInt(socket, syscall.SOL_SOCKET, syscall.SO_REUSEADDR, 1))
	check(t, syscall.Bind(socket, &syscall.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}}))
	address, err := syscall.Getsockname(socket)
	check(t, err)
	return address.(*syscall.SockaddrInet4).Port
}

// Process is a running program.
type Process struct {
	t      testing.TB
	cmd    *exec.Cmd
	output output
	exited chan struct{}
}

// Start runs cmd, and sends it quit when the test ends or the test's process dies.
func Start(t testing.TB, cmd *exec.Cmd, quit syscall.Signal) *Process {
	t.Helper()
	p := &Process{t: t, cmd: cmd, exited: make(chan struct{})}
	cmd.Stdout, cmd.Stderr = &p.output, &p.output
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = new(syscall.SysProcAttr)
	}
	cmd.SysProcAttr.Pdeathsig = quit
	check(t, cmd.Start())
	go func() {
		_ = cmd.Wait() // most are ended by a signal
		close(p.exited)
	}()
	t.Cleanup(func() {
		p.Stop(quit)
		if out := p.Output(); t.Failed() && out != "" {
			t.Logf("%s ended with:\n%s", cmd.Path, out[max(0, len(out)-1500):])
		}
	})
	return p
}

// Await returns when ready does, and fails the test if the program ends first.
func (p *Process) Await(ready func(output string) bool) {
	p.t.Helper()
	Eventually(p.t, p.cmd.Path+" is ready", func() bool {
		select {
		case <-p.exited:
			p.t.Fatalf("%s ended early", p.cmd.Path)
		default:
		}
		return ready(p.Output())
	})
}

// Stop sends a signal and waits for the program to end.
func (p *Process) Stop(signal syscall.Signal) {
	_ = p.cmd.Process.Signal(signal) // it may have ended already
	p.Wait()
}

// Wait waits for the program to end.
func (p *Process) Wait() { <-p.exited }

// Output returns all that the program has printed.
func (p *Process) Output() string {
	p.output.mu.Lock()
	defer p.output.mu.Unlock()
	return p.output.text.String()
}

type output struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(p)
}

// Eventually waits for a condition. Its patience is for a hang, not a slow machine.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
