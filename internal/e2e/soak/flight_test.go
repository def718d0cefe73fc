//go:build linux

package soak

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/portico/portico/internal/e2e/daemon"
	"github.com/portico/portico/mcpapi"
)

// jam is an endpoint whose handlers never return until they are released.
type jam struct {
	endpoint
	entered, released chan struct{}
}

// newJam's handlers write size bytes, and keep their request, while they wait.
func newJam(t *testing.T, size int) jam {
	j := jam{entered: make(chan struct{}, 1), released: make(chan struct{})}
	output := make([]byte, size)
	j.endpoint = newEndpoint(t, mcpapi.Limits{Burst: 1_000_000, Timeout: time.Hour}, func(w http.ResponseWriter, r *http.Request) {
		if _, err := w.Write(output); err != nil {
			return
		}
		select {
		case j.entered <- struct{}{}:
		case <-j.released:
		}
		<-j.released
		_, _ = io.Copy(io.Discard, r.Body)
	})
	return j
}

// fill makes calls until one is answered or more than most are stuck. If hangUp
// is set, the client leaves each call as soon as it is stuck.
func (j jam) fill(user func(call int) string, value string, hangUp bool, most int) (stuck int, refusal reply) {
	args := map[string]any{"requestBody": map[string]string{"value": value}}
	for ; stuck <= most; stuck++ {
		ctx, cancel := context.WithCancel(j.t.Context())
		j.t.Cleanup(cancel)
		answered, client := make(chan reply, 1), j.as(user(stuck))
		go func() {
			r, _ := client.Call(ctx, "run", args) // an error gives a reply that no test expects
			answered <- r
		}()
		select {
		case refusal = <-answered:
			return stuck, refusal
		case <-j.entered:
			if hangUp {
				cancel()
			}
		}
	}
	return stuck, refusal
}

func TestInFlightLimits(t *testing.T) {
	const caller, server = "this caller has too much in flight", "the server has too much in flight"
	one, many := func(int) string { return "owner" }, func(call int) string { return fmt.Sprint("user", call) }
	for _, c := range []struct {
		name           string
		user           func(int) string
		request, reply int
		hangUp         bool
		least, most    int
		words          string
	}{
		{"calls_of_a_caller", one, 0, 0, true, 200, 200, caller},
		{"calls_of_the_process", many, 0, 0, true, 2000, 2000, server},
		{"replies_of_a_caller", one, 0, 30 << 20, false, 1, 1, caller},
		{"replies_of_the_process", many, 0, 30 << 20, false, 3, 3, server},
		{"requests_of_a_caller", one, 4_000_000, 0, false, 3, 11, caller},
		{"abandoned_requests_of_a_caller", one, 4_000_000, 0, true, 3, 11, caller},
	} {
		capped(t, c.name, func(t *testing.T) {
			j := newJam(t, c.reply)
			stuck, refusal := j.fill(c.user, strings.Repeat("x", c.request), c.hangUp, c.most)
			says(t, refusal.Text(), c.words)
			if stuck < c.least || stuck > c.most {
				t.Errorf("%d calls were let in, want %d to %d", stuck, c.least, c.most)
			}
			close(j.released)
			daemon.Eventually(t, "there is room again", func() bool { return !strings.Contains(j.run("1").Text(), "in flight") })
		})
	}
}

func TestRateLimit(t *testing.T) {
	capped(t, "calls", func(t *testing.T) {
		// The bucket is all but never refilled, so that the count is the same on any machine.
		e := newEndpoint(t, mcpapi.Limits{CallsPerSecond: 0.001}, succeed)
		for n := range 200 {
			if r := e.run("1"); !r.OK() {
				t.Fatalf("call %d of the burst: %v", n, r)
			}
		}
		says(t, e.run("1").Text(), "Rate limit exceeded")
		if r := e.as("another").run("1"); !r.OK() {
			t.Errorf("another caller: %v", r)
		}
	})
}
