//go:build linux

package replicas

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/portico/portico/internal/e2e/daemon"
	"github.com/portico/portico/internal/plainclient"
)

func TestReplicas(t *testing.T) {
	front := httptest.NewUnstartedServer(nil)
	t.Cleanup(front.Close)
	c := newCluster(t, "http://"+front.Listener.Addr().String())
	front.Config.Handler = c.roundRobin(t)
	front.Start()
	client := plainclient.Client{HTTP: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 64}}, Origin: front.URL}
	alternate(t, c, client)

	a := c.logIn(t, client)
	key, session := a.newKey(), a.newSession() // never revoked
	l := startLoad(t, client, key, session)
	churn := func(when string, redisIsUp bool) {
		t.Log(when)
		for range 3 {
			doomed := []*credential{a.newKey(), a.newSession()}
			l.add(doomed...)
			for _, d := range doomed {
				revoke(a, l, d, redisIsUp)
			}
		}
		if r, err := client.Refresh(t.Context(), session.session); err != nil || !r.OK() {
			t.Fatalf("refreshing: %v, %v", r, err)
		}
		l.add(&credential{name: "the refreshed token", token: session.session.Access})
		l.await("the first key is accepted", &key.accepted)
		l.await("the first token is accepted", &session.accepted)
	}
	churn("all is well", true)

	// Redis saves this key's entry as it stops, and has it again when it starts.
	cached := a.newKey()
	l.add(cached)
	c.redis.Stop(syscall.SIGTERM)
	revoke(a, l, cached, false)
	churn("Redis is down", false)

	c.redis.Start()
	for _, r := range c.replicas {
		r.Await(func(log string) bool {
			return strings.LastIndex(log, "Redis is available again") > strings.LastIndex(log, "Redis is unavailable")
		})
	}
	l.await("the key in the snapshot is refused", &cached.refused)
	churn("Redis is back", true)

	c.replicas[0].Stop(syscall.SIGKILL)
	churn("a replica was killed", true)

	l.stop()
	var accepted, refused int64
	for _, each := range l.credentials() {
		l.try(each)
		accepted, refused = accepted+each.accepted.Load(), refused+each.refused.Load()
	}
	t.Logf("%d credentials: %d calls accepted, %d refused", len(l.credentials()), accepted, refused)
}

// revoke presses Revoke, and holds the replicas to it from that moment on.
func revoke(a *admin, l *load, c *credential, redisIsUp bool) {
	c.asked.Store(true)
	// With Redis down a key's revocation must say so, though no replica has a cache to go by.
	daemon.Eventually(a.t, c.name+" is revoked", func() bool {
		r := a.submit("/account", c.revokeForm)
		warned := r.Status == http.StatusAccepted && strings.Contains(r.Text(), "may work for a few minutes more")
		mustWarn := c.session == nil && !redisIsUp
		if !warned && (mustWarn || r.Status != http.StatusOK) {
			a.t.Fatalf("revoking %s: %v", c.name, r)
		}
		return warned == mustWarn // a slow Redis earns the warning too
	})
	c.revoked.Store(true)
	l.try(c)
	l.await(c.name+" is refused", &c.refused)
	if c.session != nil {
		if r, err := l.client.Refresh(a.t.Context(), c.session); err != nil || !strings.Contains(r.Text(), "invalid_grant") {
			a.t.Fatalf("refreshing %s after its revocation: %v, %v", c.name, r, err)
		}
	}
}

// alternate signs in and calls tools with no two steps running on one replica.
func alternate(t *testing.T, c *cluster, client plainclient.Client) {
	var served []string
	direct := client.HTTP.Transport
	client.HTTP = &http.Client{Transport: transportFunc(func(r *http.Request) (*http.Response, error) {
		res, err := direct.RoundTrip(r)
		if err == nil {
			served = append(served, res.Header.Get("Replica"))
		}
		return res, err
	})}
	signInAndWork(t, c.logIn(t, client), client)
	if len(slices.Compact(slices.Clone(served))) != len(served) {
		t.Fatalf("the requests did not alternate: %v", served)
	}
}

// signInAndWork takes an OAuth client through its life, up to its second token.
func signInAndWork(t *testing.T, a *admin, client plainclient.Client) {
	session := a.newSession().session
	for _, title := range []string{"With the first token", "With the refreshed token"} {
		client.Token = session.Access
		r, err := client.Call(t.Context(), "add_comment", map[string]any{"id": 1, "requestBody": map[string]string{"body": title}})
		if err != nil || !r.OK() {
			t.Fatalf("writing: %v, %v", r, err)
		}
		if r, err = client.Call(t.Context(), "get_issue", map[string]int{"id": 1}); err != nil || !r.OK() || !strings.Contains(r.Text(), title) {
			t.Fatalf("reading it back: %v, %v", r, err)
		}
		if r, err = client.Refresh(t.Context(), session); err != nil || !r.OK() {
			t.Fatalf("refreshing: %v, %v", r, err)
		}
	}
}
