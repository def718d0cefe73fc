//go:build linux

package soak

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/portico/portico/apikey"
	"github.com/portico/portico/caller"
	"github.com/portico/portico/internal/plainclient"
)

// A worker is one user, with one credential and one connection.
type worker struct {
	plainclient.Client
	host    *host
	number  int
	user    string
	admin   bool
	kind    caller.Kind
	session *plainclient.Session // nil for a key
	revoked string               // a key
	random  *rand.Rand

	added, maybeAdded int // notes
}

func newWorker(t *testing.T, h *host, n int) *worker {
	w := &worker{host: h, number: n, user: fmt.Sprint("user", n), admin: n&1 == 0, kind: caller.APIKey, random: rand.New(rand.NewPCG(1, uint64(n)))}
	w.Client = plainclient.Client{HTTP: &http.Client{Transport: &http.Transport{MaxConnsPerHost: 1}}, Origin: h.url}
	if n&2 == 0 {
		w.Version = plainclient.Older
	}
	_, err := h.db.Exec(`INSERT INTO users VALUES ($1, $2)`, w.user, map[bool]string{true: "admin", false: "member"}[w.admin])
	check(t, err)

	signedIn := caller.NewContext(t.Context(), caller.Identity{Kind: caller.Session, User: w.user})
	spec := apikey.Spec{Name: "soak", Permissions: []string{caller.All}}
	var key apikey.Key
	w.revoked, key, err = h.keys.Create(signedIn, spec)
	check(t, err)
	check(t, h.keys.Revoke(signedIn, key.ID))
	if n&4 == 0 {
		w.Token, _, err = h.keys.Create(signedIn, spec)
		check(t, err)
		return w
	}
	browser := w.Browser()
	site, err := url.Parse(h.url)
	check(t, err)
	browser.HTTP.Jar.SetCookies(site, []*http.Cookie{{Name: "user", Value: w.user}})
	w.session, err = browser.SignIn(t.Context(), "soak")
	check(t, err)
	w.kind, w.Token = caller.OAuth, w.session.Access
	return w
}

// Answers that are not the hoped-for one, but are true of a server under load.
const (
	unavailable = "(503 during a restart)"
	failed      = "(write failed during a restart)"
	limited     = "(limited)"
	late        = "(timed out)"
)

// do sends one request, and returns how it ended or what was wrong with the answer.
func (w *worker) do(ctx context.Context, s step) (outcome string, err error) {
	began := time.Now()
	reply, err := s.run(ctx, w)
	if !errors.Is(err, errUnexpected) {
		return s.name, err
	}
	outage := began.Before(*w.host.outageEnd.Load())
	switch text := reply.Text(); {
	case outage && reply.Status == http.StatusServiceUnavailable:
		time.Sleep(20 * time.Millisecond)
		return unavailable, nil
	case reply.Status != http.StatusOK && reply.Status != http.StatusTooManyRequests:
	case outage && s.name == "write" && strings.Contains(text, "may have been applied"):
		return failed, nil
	case strings.Contains(text, "Rate limit exceeded"), strings.Contains(text, "too much in flight"):
		return limited, nil
	case time.Since(began) >= callTimeout && (strings.Contains(text, "timed out") || strings.Contains(text, "could not be made")):
		return late, nil
	}
	return "", fmt.Errorf("%w: %v", err, reply)
}

// tally counts outcomes by name.
type tally struct {
	mu     sync.Mutex
	counts map[string]int
}

func (t *tally) add(outcome string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.counts == nil {
		t.counts = map[string]int{}
	}
	t.counts[outcome]++
}

func (t *tally) of(outcome string) int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.counts[outcome]
}
