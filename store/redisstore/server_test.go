package redisstore

import (
	"context"
	"io"
	"net"
	"os"
	"os/exec"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
)

func TestMain(m *testing.M) {
	redis.SetLogger(quiet{})
	os.Exit(m.Run())
}

type quiet struct{}

func (quiet) Printf(context.Context, string, ...any) {}

// server is a redis-server of the test's own, which it may kill.
type server struct {
	t     testing.TB
	addr  string
	args  []string
	cmd   *exec.Cmd
	admin *redis.Client
}

func listen(t testing.TB) net.Listener {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	return l
}

func startServer(t testing.TB, args ...string) *server {
	t.Helper()
	if _, err := exec.LookPath("redis-server"); err != nil {
		if os.Getenv("CI") == "true" {
			t.Fatal(err)
		}
		t.Skip("install redis-server to run this test")
	}
	l := listen(t)
	s := &server{t: t, addr: l.Addr().String()}
	l.Close()
	_, port, _ := net.SplitHostPort(s.addr)
	s.args = append([]string{"--bind", "127.0.0.1", "--port", port, "--dir", t.TempDir(), "--save",
		"", "--repl-diskless-sync-delay", "0"}, args...)
	s.admin = connect(t, s.addr)
	t.Cleanup(s.kill)
	s.start()
	return s
}

func (s *server) start() {
	s.cmd = exec.Command("redis-server", s.args...)
	must(s.t, s.cmd.Start())
	eventually(s.t, "Redis starts", func() bool { return s.admin.Ping(context.Background()).Err() == nil })
}

// kill gives Redis no chance to save.
func (s *server) kill() {
	_ = s.cmd.Process.Kill() // it may be dead already
	_ = s.cmd.Wait()
}

func (s *server) do(args ...any) {
	s.t.Helper()
	must(s.t, s.admin.Do(context.Background(), args...).Err())
}

func (s *server) holdsRecord(id string) bool {
	return s.admin.HExists(context.Background(), "portico:apikey:"+id, "record").Val()
}

// connect keeps the client's defaults, long time-outs and retries included.
func connect(t testing.TB, addr string) *redis.Client {
	client := redis.NewClient(&redis.Options{Addr: addr})
	t.Cleanup(func() { client.Close() })
	return client
}

// link is the network between one replica and Redis. Cut, it swallows what is
// sent and answers nothing, as a partition does.
type link struct {
	addr    string
	cut     atomic.Bool
	mu      sync.Mutex
	target  string
	clients []net.Conn
}

func newLink(t testing.TB, target string) *link {
	l := listen(t)
	k := &link{addr: l.Addr().String(), target: target}
	t.Cleanup(func() { l.Close(); k.point("") })
	go func() {
		for {
			client, err := l.Accept()
			if err != nil {
				return
			}
			k.mu.Lock()
			k.clients = append(k.clients, client)
			go k.carry(client, k.target)
			k.mu.Unlock()
		}
	}()
	return k
}

func (k *link) carry(client net.Conn, target string) {
	defer client.Close()
	server, err := net.Dial("tcp", target)
	if err != nil {
		return
	}
	defer server.Close()
	go func() { _, _ = io.Copy(client, server); client.Close() }()
	_, _ = io.Copy(lossy{server, &k.cut}, client)
}

// point mends the link, drops its connections, and sends new ones to target.
func (k *link) point(target string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, c := range k.clients {
		c.Close()
	}
	k.clients, k.target = nil, target
	k.cut.Store(false)
}

type lossy struct {
	to  io.Writer
	cut *atomic.Bool
}

func (l lossy) Write(p []byte) (int, error) {
	if l.cut.Load() {
		return len(p), nil
	}
	return l.to.Write(p)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(20 * time.Second); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting until " + what)
		}
	}
}
