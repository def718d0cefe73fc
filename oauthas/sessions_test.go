package oauthas_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/oauthas"
)

const loopbackReturn = "http://127.0.0.1:5000/callback"

func TestASessionSaysWhereTheAccessWent(t *testing.T) {
	for uri, want := range map[string]string{
		"https://App.example.org:443/cb?x=1": "app.example.org false",
		"https://localhost/cb":               "localhost false",
		loopbackReturn:                       "127.0.0.1:5000 true",
		"cursor://bank.example.com/cb":       "cursor:// false",
	} {
		h := newHost(t)
		h.publish(appID, object{"redirect_uris": []string{uri}})
		h.signIn("redirect_uri", uri)
		got := must(h.Sessions(t.Context(), "", "user-1"))[0]
		check(t, uri, fmt.Sprint(got.Destination, " ", got.Loopback), want)
	}
}

func TestTheCallerAndTheListShareAShortID(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := newHost(t)
		older := must(h.authenticate(h.signIn().Access))
		time.Sleep(time.Second)
		newer := must(h.authenticate(h.refresh(h.signIn().Refresh).tokens().Access))
		list := must(h.Sessions(t.Context(), "", "user-1"))
		check(t, "short ids", list[0].ShortID+" "+list[1].ShortID, newer.Session+" "+older.Session)
		check(t, "they differ", newer.Session != older.Session, true)
		check(t, "it starts the id", len(newer.Session) == 8 && strings.HasPrefix(list[0].ID, newer.Session), true)
	})
}

func TestASessionsLastUseIsWrittenOncePerInterval(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := newHost(t)
		replicas, token := []*host{h, h.replica()}, h.signIn().Access
		lastUse := func() time.Time {
			synctest.Wait()
			return must(h.Sessions(t.Context(), "", "user-1"))[0].LastUsedAt
		}
		h.disabled = "user-1"
		h.wantToken(token, refused)
		check(t, "a refused request is no use", lastUse().IsZero(), true)
		h.disabled = ""
		start := time.Now()
		for minute := range 12 {
			replicas[minute%2].wantToken(token, accepted)
			check(t, fmt.Sprint("minute ", minute), lastUse().Sub(start), time.Duration(minute/5*5)*time.Minute)
			time.Sleep(time.Minute)
		}
		time.Sleep(10 * time.Minute)
		check(t, "Close", h.Close(), nil)
		h.wantToken(token, accepted)
		check(t, "after Close", lastUse().Sub(start), 10*time.Minute)
	})
}

func TestRevokeAllVoidsAnApprovedCode(t *testing.T) {
	h := newHost(t)
	got, code := h.signIn(), h.approve(authorization())
	check(t, "RevokeAll", h.RevokeAll(t.Context(), "", "user-1"), nil)
	h.wantToken(got.Access, refused)
	h.refresh(got.Refresh).want(http.StatusBadRequest, "invalid_grant")
	h.token(code).want(http.StatusBadRequest, "invalid_grant")
	h.wantSessions(0)
}

func TestADesktopClientHasALongerGrace(t *testing.T) {
	for _, c := range []struct {
		uri          string
		setting, due time.Duration
	}{
		{loopbackReturn, 0, 10 * time.Minute},
		{"http://localhost:1455/cb", 0, 10 * time.Minute},
		{"https://localhost/cb", 0, time.Minute},
		{"cursor://localhost/cb", 0, time.Minute},
		{loopbackReturn, time.Minute, time.Minute},
	} {
		synctest.Test(t, func(t *testing.T) {
			h := newHost(t, func(config *oauthas.Config) { config.RefreshGrace = c.setting })
			h.publish(appID, object{"redirect_uris": []string{c.uri}})
			first := h.signIn("redirect_uri", c.uri)
			second := h.refresh(first.Refresh).tokens()
			time.Sleep(c.due)
			current := h.refresh(second.Refresh).tokens() // which must not forget the first too soon
			check(t, c.uri, h.refresh(first.Refresh).tokens().Refresh, current.Refresh)
			time.Sleep(time.Second)
			h.refresh(first.Refresh).want(http.StatusBadRequest, "used before")
			h.wantToken(current.Access, refused)
		})
	}
}

type sharedDirectory []string

func (d sharedDirectory) Lookup(context.Context, string, string) (caller.Account, error) {
	return caller.Account{Active: true, Permissions: d}, nil
}

func TestRequestsShareNoPermissions(t *testing.T) {
	h := newHost(t, func(c *oauthas.Config) { c.Directory = sharedDirectory{"issues:read"} })
	token := h.signIn().Access
	must(h.authenticate(token)).Permissions[0] = caller.All
	check(t, "the next request's permission", must(h.authenticate(token)).Permissions[0], "issues:read")
}
