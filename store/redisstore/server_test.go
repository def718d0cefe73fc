package redisstore

import (
	"context"
	"io"
	"net"
	"os"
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

func listen(t testing.TB) net.Listener {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	return l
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
