//go:build linux

package daemon

import (
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

// Redis is a Redis server.
type Redis struct {
	// Process is the latest run. SIGTERM makes it save a snapshot, which the next run loads.
	*Process
	// URL stays the same across restarts.
	URL string

	t               testing.TB
	path, dir, port string
}

// NewRedis starts a server.
func NewRedis(t testing.TB) *Redis {
	t.Helper()
	r := &Redis{t: t, path: Find(t, "redis-server"), dir: t.TempDir(), port: strconv.Itoa(Port(t))}
	r.URL = "redis://127.0.0.1:" + r.port
	r.Start()
	return r
}

// Start runs a server that was stopped, on the same data.
func (r *Redis) Start() {
	r.t.Helper()
	cmd := exec.Command(r.path, "--bind", "127.0.0.1", "--port", r.port, "--dir", r.dir, "--save", "3600", "1")
	r.Process = Start(r.t, cmd, syscall.SIGKILL)
	r.Await(func(output string) bool { return strings.Contains(output, "Ready to accept connections") })
}
