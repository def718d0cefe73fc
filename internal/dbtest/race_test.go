package dbtest

import (
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/portico/portico/internal/plainclient"
	"github.com/portico/portico/oauthas"
)

// together sends the same form 64 times at once, to each replica in turn.
func together(replicas [2]*host, form url.Values) []plainclient.Reply {
	replies := make([]plainclient.Reply, 64)
	start := make(chan struct{})
	var wg sync.WaitGroup
	for i := range replies {
		wg.Go(func() {
			<-start
			replies[i] = replicas[i%2].token(form)
		})
	}
	close(start)
	wg.Wait()
	return replies
}

// onTwoReplicas runs f with two servers that share a database and no pool.
func onTwoReplicas(t *testing.T, f func(*testing.T, [2]*host)) {
	forDatabases(t, func(t *testing.T, d database) {
		source := d.source(t)
		for range 3 { // with new limiters each time
			f(t, [2]*host{newHost(t, d.store(t, source)), newHost(t, d.store(t, source))})
		}
	})
}

func TestRacingRedemptionsLeaveNoSession(t *testing.T) {
	onTwoReplicas(t, func(t *testing.T, replicas [2]*host) {
		h := replicas[0]
		var winners []plainclient.Session
		for _, r := range together(replicas, h.approve("cli", "xyz")) {
			if r.OK() {
				winners = append(winners, h.tokens(r))
			} else {
				h.want(r, http.StatusBadRequest, "invalid_grant")
			}
		}
		check(t, "redemptions that succeeded", len(winners), 1)
		for _, h := range replicas {
			h.wantSessions(0)
			h.wantToken(winners[0].Access, false)
			h.want(h.token(refreshing("cli", winners[0].Refresh)), http.StatusBadRequest, "invalid_grant")
		}
	})
}

func TestRacingRefreshesEndOnOneToken(t *testing.T) {
	onTwoReplicas(t, func(t *testing.T, replicas [2]*host) {
		h := replicas[0]
		first := h.signIn("cli")
		replies := together(replicas, refreshing("cli", first.Refresh))
		current := h.tokens(replies[0]).Refresh
		check(t, "it rotated", current != first.Refresh, true)
		for i, r := range replies {
			check(t, "refresh token", h.tokens(r).Refresh, current)
			replicas[(i+1)%2].wantToken(h.tokens(r).Access, true)
		}
		next := h.tokens(replicas[1].token(refreshing("cli", current)))
		check(t, "the shared token is current", next.Refresh != current, true)
	})
}

func TestTextThatADatabaseRefusesIsNoOutage(t *testing.T) {
	onTwoReplicas(t, func(t *testing.T, replicas [2]*host) {
		h, ctx := replicas[0], t.Context()
		for _, text := range []string{"a\x00b", "a\xffb"} {
			h.want(must(h.browser.Get(ctx, authorizeURL("cli", text))), http.StatusBadRequest, "")
			h.want(must(h.browser.Get(ctx, "/oauth/consent?request="+url.QueryEscape(text))), http.StatusNotFound, "")
			check(t, "Revoke", h.Revoke(ctx, "", "user-1", text), oauthas.ErrNotFound)
		}
		registered := must(h.browser.Post(ctx, "/oauth/register", "application/json",
			strings.NewReader(`{"client_name": "a\u0000'b", "redirect_uris": ["`+appReturn+`"]}`)))
		h.want(registered, http.StatusCreated, "client_id")
		var client plainclient.Session
		check(t, "decoding the client", json.Unmarshal(registered.Body, &client), nil)
		h.tokens(h.token(h.approve(client.ClientID, "'; -- $1 é+&=\n")))
	})
}
