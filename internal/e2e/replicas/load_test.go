//go:build linux

package replicas

import (
	"math/rand/v2"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/portico/portico/internal/e2e/daemon"
	"github.com/portico/portico/internal/plainclient"
)

// credential is a key or an OAuth session. Between asked and revoked, either answer is right.
type credential struct {
	name, token string
	revokeForm  url.Values
	session     *plainclient.Session // nil for a key

	asked, revoked    atomic.Bool
	accepted, refused atomic.Int64
}

// load keeps calling a tool with every credential there has been.
type load struct {
	t      *testing.T
	client plainclient.Client

	mu  sync.Mutex
	all []*credential

	over    atomic.Bool
	running sync.WaitGroup
}

func startLoad(t *testing.T, client plainclient.Client, first ...*credential) *load {
	l := &load{t: t, client: client, all: first}
	for n := range uint64(16) {
		l.running.Go(func() {
			for random := rand.New(rand.NewPCG(1, n)); !l.over.Load() && !t.Failed(); {
				all := l.credentials()
				// Half the calls are with the newest, which are those being revoked.
				if random.IntN(2) == 0 {
					all = all[len(all)-2:]
				}
				l.try(all[random.IntN(len(all))])
			}
		})
	}
	t.Cleanup(l.stop)
	return l
}

func (l *load) stop() {
	l.over.Store(true)
	l.running.Wait()
}

func (l *load) credentials() []*credential {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.all
}

// add returns once each credential is in steady use, and so in any cache.
func (l *load) add(more ...*credential) {
	l.mu.Lock()
	l.all = append(l.all, more...)
	l.mu.Unlock()
	for _, c := range more {
		l.await(c.name+" is accepted", &c.accepted)
	}
}

// await waits for ten more of something.
func (l *load) await(what string, count *atomic.Int64) {
	l.t.Helper()
	goal := count.Load() + 10
	daemon.Eventually(l.t, what, func() bool { return l.t.Failed() || count.Load() >= goal })
	if l.t.Failed() {
		l.t.FailNow()
	}
}

func (l *load) try(c *credential) {
	client := l.client
	client.Token = c.token
	dead := c.revoked.Load()
	r, err := client.Call(l.t.Context(), "list_users", nil)
	alive := !c.asked.Load()
	switch {
	case l.t.Context().Err() != nil:
	case err != nil:
		l.t.Errorf("%s: %v", c.name, err)
	case r.Status == http.StatusUnauthorized && alive:
		l.t.Errorf("%s is valid, but got %v", c.name, r)
	case r.Status == http.StatusUnauthorized:
		c.refused.Add(1)
	case dead:
		l.t.Errorf("%s was revoked, but got %v", c.name, r)
	// A call is counted against the rate only once its credential has been accepted.
	case r.OK() && strings.Contains(r.Text(), `"developer"`), strings.Contains(r.Text(), "Rate limit exceeded"):
		c.accepted.Add(1)
	default:
		l.t.Errorf("%s: %v", c.name, r)
	}
}
