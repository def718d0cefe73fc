package oauthas_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/portico/portico/oauthas"
)

// authorizeFrom sends an authorization request from a peer. No socket is opened.
func (h *host) authorizeFrom(peer, forwarded, user string) reply {
	r := h.request(http.MethodGet, "/oauth/authorize?"+authorization().Encode(), nil)
	r.RemoteAddr = peer
	r.Header.Set("X-Forwarded-For", forwarded)
	return h.browser(user).send(r)
}

func TestAuthorizeLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := newHost(t, func(c *oauthas.Config) { c.TrustedProxies = []string{"10.0.0.0/8"} })
		from := func(peer, forwarded string) reply { return h.authorizeFrom(peer, forwarded, "") }
		for i := range 30 {
			from("10.0.0.1:1", fmt.Sprintf("2001:db8::%d", i)).location()
		}
		check(t, "Retry-After",
			from("[2001:db8::ffff]:1", "").want(http.StatusTooManyRequests).Header().Get("Retry-After"), "2")
		from("10.0.0.1:1", "2001:db8:0:1::1").location()
		check(t, "advice", h.log.String(), "")

		from("192.168.0.1:1", "198.51.100.1").location()
		check(t, "advice on the first forwarded request", strings.Contains(h.log.String(), "TrustedProxies") &&
			strings.Contains(h.log.String(), "192.168.0.1"), true)
		for i := range 29 {
			from("192.168.0.1:1", fmt.Sprintf("198.51.100.%d", i)).location()
		}
		from("192.168.0.1:1", "203.0.113.1").want(http.StatusTooManyRequests)
		check(t, "lines of advice", strings.Count(h.log.String(), "\n"), 2)
		time.Sleep(2 * time.Second)
		from("192.168.0.1:1", "").location()
	})
}

func TestOnlyAConfiguredProxyIsBelieved(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for _, tc := range []struct {
			peer    string
			trusted []string
			others  int
		}{
			{"10.1.2.3:1", []string{"10.0.0.0/8"}, http.StatusSeeOther},
			{"[::1]:1", []string{"::1"}, http.StatusSeeOther},
			{"10.1.2.3:1", nil, http.StatusTooManyRequests},
			{"127.0.0.1:1", nil, http.StatusTooManyRequests},
			{"192.0.2.1:1", []string{"10.0.0.0/8"}, http.StatusTooManyRequests},
		} {
			h, peer := newHost(t, func(c *oauthas.Config) { c.TrustedProxies = tc.trusted }), tc.peer
			// Neither what this visitor puts in the header nor its refused requests affect another.
			for i := range 700 {
				got := h.authorizeFrom(peer, fmt.Sprintf("2001:db8:%x::1, 198.51.100.1", i), "")
				check(t, peer+" is refused", got.Code == http.StatusTooManyRequests, i >= 30)
			}
			h.authorizeFrom(peer, "198.51.100.2", "").want(tc.others)
			h.authorizeFrom(peer, "198.51.100.2", "user-1").location()
		}
	})
}

// Addresses are cheap: one IPv6 site has 65,536 of our buckets, and a proxy may pass on a forged header.
func TestVisitorsTogetherWriteBoundedRows(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := newHost(t)
		for i := range 1000 {
			h.authorizeFrom(fmt.Sprintf("[2001:db8:0:%x::1]:1", i), "", "")
		}
		check(t, "advice", strings.Contains(h.log.String(), "Limits.Authorize"), true)
		h.authorizeFrom("192.0.2.1:1", "", "user-1").location()
		time.Sleep(21 * time.Minute)
		check(t, "rows", must(h.Purge(t.Context())), 601)
	})
}

func TestASharedAddressLocksNoUserOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := newHost(t)
		from := func(user string) reply { return h.authorizeFrom("192.0.2.1:1", "", user) }
		for range 30 {
			from("").location()
		}
		from("").want(http.StatusTooManyRequests, "sign in")
		for range 30 {
			from("user-1").location()
		}
		from("user-1").want(http.StatusTooManyRequests)
		from("user-2").location()
	})
}

func TestRefreshLimitIsPerSession(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := newHost(t, func(c *oauthas.Config) { c.RefreshGrace = -1 })
		busy, calm := h.signIn(), h.signIn()
		for range 120 {
			busy = h.refresh(busy.Refresh).tokens()
		}
		h.refresh(busy.Refresh).want(http.StatusTooManyRequests)
		h.refresh(calm.Refresh).tokens()
		time.Sleep(time.Second)
		h.refresh(busy.Refresh).tokens()
	})
}

type countingStore struct {
	oauthas.Store
	assertions int
}

func (s *countingStore) UseAssertion(ctx context.Context, id string, expires time.Time) error {
	s.assertions++
	return s.Store.UseAssertion(ctx, id, expires)
}

func TestRefusedRefreshesWriteNoRows(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := new(countingStore)
		h := newHost(t, func(c *oauthas.Config) { store.Store, c.Store, c.Limits.Refreshes = c.Store, store, 3 })
		h.signingClient(appID, appReturn)
		got := h.token(with(h.approve(authorization()), signed(appID, nil)...)).tokens()
		h.disabled = "user-1"
		for range 10 {
			h.refresh(got.Refresh, signed(appID, nil)...)
		}
		h.disabled = ""
		for range 10 {
			h.refresh(got.Refresh, signed(appID, nil)...)
		}
		check(t, "rows for the code and three refreshes", store.assertions, 4)
	})
}

// Otherwise a thief could use the allowance up, and the owner's token would never reveal the theft.
func TestALimitedSessionStillEndsOnReplay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := newHost(t, func(c *oauthas.Config) { c.RefreshGrace, c.Limits.Refreshes = -1, 1 })
		first := h.signIn()
		h.refresh(h.refresh(first.Refresh).tokens().Refresh).want(http.StatusTooManyRequests)
		h.refresh(first.Refresh).want(http.StatusBadRequest, "used before")
	})
}
