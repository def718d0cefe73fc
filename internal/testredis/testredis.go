// Package testredis gives a test a redis-server of its own, which it may kill.
package testredis

import (
	"context"
	"net"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
)

// Server is a running redis-server. Its address stays the same across restarts.
type Server struct {
	Addr string
	// Args is the command line of the next run.
	Args []string

	t     testing.TB
	cmd   *exec.Cmd
	admin *redis.Client
}

// Start runs a server with extra arguments until the test ends. Without the
// program the test is skipped, or fails if CI is true.
func Start(t testing.TB, args ...string) *Server {
	t.Helper()
	if _, err := exec.LookPath("redis-server"); err != nil {
		if os.Getenv("CI") == "true" {
			t.Fatal(err)
		}
		t.Skip("install redis-server to run this test")
	}
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	s := &Server{t: t, Addr: l.Addr().String()}
	l.Close()
	_, port, _ := net.SplitHostPort(s.Addr)
	s.Args = append([]string{"--bind", "127.0.0.1", "--port", port, "--dir", t.TempDir(), "--save",
		"", "--repl-diskless-sync-delay", "0"}, args...)
	s.admin = redis.NewClient(&redis.Options{Addr: s.Addr})
	t.Cleanup(func() { s.admin.Close() })
	s.Restart()
	t.Cleanup(s.Kill)
	return s
}

// Restart runs a server that was killed, on the same data.
func (s *Server) Restart() {
	s.t.Helper()
	s.cmd = exec.Command("redis-server", s.Args...)
	if err := s.cmd.Start(); err != nil {
		s.t.Fatal(err)
	}
	for deadline := time.Now().Add(20 * time.Second); s.admin.Ping(context.Background()).Err() != nil; {
		if time.Now().After(deadline) {
			s.Kill()
			s.t.Fatal("gave up waiting until Redis starts")
		}
		time.Sleep(10 * time.Millisecond)
	}
}

// Kill gives Redis no chance to save.
func (s *Server) Kill() {
	_ = s.cmd.Process.Kill() // it may be dead already
	_ = s.cmd.Wait()
}

// Do runs a command that must succeed.
func (s *Server) Do(args ...any) {
	s.t.Helper()
	if err := s.admin.Do(context.Background(), args...).Err(); err != nil {
		s.t.Fatal(err)
	}
}

// HoldsRecord reports whether the API key with that id is cached.
func (s *Server) HoldsRecord(id string) bool {
	return s.admin.HExists(context.Background(), "portico:apikey:"+id, "record").Val()
}
