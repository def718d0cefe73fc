package oauthas_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/google/go-cmp/cmp"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/internal/inproc"
	"github.com/portico/portico/oauthas"
)

const day = 24 * time.Hour

func TestAccessToken(t *testing.T) {
	h := newHost(t)
	r := h.token(h.approve(authorization()))
	got := r.tokens()
	check(t, "reply", fmt.Sprint(got.Type, " ", got.ExpiresIn, " ", r.Header().Get("Cache-Control")),
		"Bearer 3600 no-store")
	claims := jwt.MapClaims{}
	token, _, _ := jwt.NewParser().ParseUnverified(got.Access, claims)
	check(t, "token", fmt.Sprintln(token.Header["typ"], claims["iss"], claims["aud"], claims["sub"],
		claims["client_id"], claims["sid"]),
		fmt.Sprintln("at+jwt", origin, []string{origin + "/mcp"}, "user-1", appID,
			must(h.Sessions(t.Context(), "", "user-1"))[0].ID))
	want := caller.Identity{
		Kind: caller.OAuth, User: "user-1", Client: appID, Label: "Example App (app.example.org)",
		Permissions: []string{"issues:read"}, CanWrite: true, Session: claims["sid"].(string)[:8],
	}
	if diff := cmp.Diff(want, must(h.authenticate(got.Access))); diff != "" {
		t.Error(diff)
	}

	forge := func(method jwt.SigningMethod, key any, typ, issuer string) string {
		claims["iss"] = issuer
		forged := jwt.NewWithClaims(method, claims)
		forged.Header["typ"], forged.Header["kid"] = typ, "1"
		return must(forged.SignedString(key))
	}
	for _, other := range []string{"", "opaque", "eyJ.x.y", got.Refresh,
		forge(jwt.SigningMethodHS256, []byte(secret), "JWT", origin),
		forge(jwt.SigningMethodRS256, clientKey(), "at+jwt", "https://idp.example.com")} {
		h.wantToken(other, notMine)
	}
	h.wantToken(forge(jwt.SigningMethodHS256, []byte(secret), "at+jwt", origin), refused)
	h.wantToken(forge(jwt.SigningMethodNone, jwt.UnsafeAllowNoneSignatureType, "at+jwt", origin), refused)
	h.refresh(got.Access).want(http.StatusBadRequest, "invalid_grant")
}

func TestRefusedRedemptionSpendsTheCode(t *testing.T) {
	h := newHost(t)
	for _, wrong := range [][]string{{"code_verifier", strings.Repeat("a", 43)}, {"client_id", "other"},
		{"redirect_uri", appReturn + "2"}, {"resource", "https://other.example.com/mcp"}} {
		code := h.approve(authorization())
		h.token(with(code, wrong...)).want(http.StatusBadRequest)
		h.token(code).want(http.StatusBadRequest, "invalid_grant")
	}
	h.wantSessions(0)
}

func TestLifetimes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := newHost(t)
		b := h.browser("user-1")
		page, form := b.open(authorization())
		early, late := h.approve(authorization()), h.approve(authorization())
		kept, idle := h.signIn(), h.signIn()
		start := time.Now()
		at := func(d time.Duration) { time.Sleep(time.Until(start.Add(d))) }

		at(59 * time.Second)
		redeemed := h.token(early).tokens()
		at(60 * time.Second)
		h.token(late).want(http.StatusBadRequest, "expired")
		at(10*time.Minute - time.Second)
		b.get(page).want(http.StatusOK)
		h.token(early).want(http.StatusBadRequest, "used before")
		h.wantToken(redeemed.Access, refused)
		at(10 * time.Minute)
		b.submit(page, form).want(http.StatusNotFound, "expired")

		at(time.Hour - time.Second)
		h.wantToken(kept.Access, accepted)
		at(time.Hour)
		h.wantToken(kept.Access, refused)
		for _, when := range []time.Duration{30*day - time.Second, 59 * day, 88 * day, 90*day - time.Minute} {
			at(when)
			kept = h.refresh(kept.Refresh).tokens()
			time.Sleep(time.Second)
			h.refresh(idle.Refresh).want(http.StatusBadRequest, "invalid_grant")
			h.wantSessions(1)
		}
		check(t, "expires_in near the end", kept.ExpiresIn, 60)
		at(90 * day)
		h.refresh(kept.Refresh).want(http.StatusBadRequest, "invalid_grant")
	})
}

func TestGraceBelongsToEachToken(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := newHost(t)
		first, bystander := h.signIn(), h.signIn()
		second := h.refresh(first.Refresh).tokens()
		before := must(h.Sessions(t.Context(), "", "user-1"))
		time.Sleep(60 * time.Second)
		h.refresh(first.Refresh).tokens()
		for _, s := range must(h.Sessions(t.Context(), "", "user-1")) {
			check(t, "expiry after a retry", s.ExpiresAt, before[0].ExpiresAt)
		}
		third := h.refresh(second.Refresh).tokens()
		time.Sleep(time.Second)
		h.refresh(second.Refresh).tokens()
		h.refresh(first.Refresh).want(http.StatusBadRequest, "invalid_grant", "used before")
		h.wantToken(third.Access, refused)
		h.refresh(third.Refresh).want(http.StatusBadRequest, "invalid_grant")
		h.wantToken(bystander.Access, accepted)
	})
}

func TestAncientTokenStillRevokes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := newHost(t)
		first := h.signIn()
		latest := first
		for range 300 {
			time.Sleep(time.Hour)
			latest = h.refresh(latest.Refresh).tokens()
		}
		h.refresh(first.Refresh).want(http.StatusBadRequest, "used before")
		h.wantToken(latest.Access, refused)

		h = h.replica(func(c *oauthas.Config) { c.RefreshGrace = -1 })
		first = h.signIn()
		h.refresh(first.Refresh).tokens()
		h.refresh(first.Refresh).want(http.StatusBadRequest, "used before")
	})
}

func TestRefusedRefreshChangesNothing(t *testing.T) {
	var verdict error
	h := newHost(t, func(c *oauthas.Config) {
		c.RefreshGrace = -1 // so that a token that had rotated would fail
		c.Allow = func(_ context.Context, g oauthas.Grant) error {
			check(t, "grant", g.User+" "+g.Client.Host, "user-1 app.example.org")
			return verdict
		}
	})
	got, code := h.signIn(), h.approve(authorization())
	b := h.browser("user-1")
	page, form := b.open(authorization())

	h.disabled = "user-1"
	h.wantToken(got.Access, refused)
	h.refresh(got.Refresh).want(http.StatusBadRequest, "invalid_grant")
	h.token(code).want(http.StatusBadRequest, "invalid_grant")
	b.submit(page, form).want(http.StatusForbidden, "not active")

	h.disabled, verdict = "", caller.Refuse("your plan has no agents")
	h.refresh(got.Refresh).want(http.StatusBadRequest, "invalid_grant", "plan has no agents")
	b.get(page).want(http.StatusForbidden, "plan has no agents")
	b.submit(page, form).want(http.StatusForbidden, "plan has no agents")

	verdict = nil
	h.refresh(got.Refresh, "resource", "https://other.example.com").want(http.StatusBadRequest, "invalid_target")
	clear(h.web)
	fetches := h.fetches
	h.replica().refresh(got.Refresh).tokens()
	check(t, "fetches", h.fetches, fetches)
}

func TestScopes(t *testing.T) {
	h := newHost(t)
	const both = "mcp:read mcp:write"
	for _, c := range []struct{ asked, answer, onRefresh, scope, stepUp string }{
		{"", "write", "", both, ""},
		{"mcp:write", "write", "openid", both, ""},
		{"mcp:read offline_access", "", "", "mcp:read", both},
		{"mcp:read", "", both, "mcp:read", both},
		{both, "read", both, "mcp:read", ""},
		{both, "read", "mcp:read", "mcp:read", ""},
		{both, "write", "mcp:read", "mcp:read", both},
	} {
		first := h.token(h.approve(authorization("scope", c.asked), "access", c.answer)).tokens()
		got := h.refresh(first.Refresh, "scope", c.onRefresh).tokens()
		id := must(h.authenticate(got.Access))
		check(t, fmt.Sprint(c), fmt.Sprint(got.Scope, id.CanWrite, strings.Join(id.StepUp, " ")),
			fmt.Sprint(c.scope, c.scope == both, c.stepUp))
		check(t, "the session's scope", h.refresh(got.Refresh).tokens().Scope, first.Scope)
	}
}

func TestSecretRotatesInARollingDeploy(t *testing.T) {
	ring := func(one, two string) func(*oauthas.Config) {
		return func(c *oauthas.Config) {
			c.Secrets = "1:" + one + ":" + secret + ",2:" + two + ":" + strings.ToUpper(secret)
		}
	}
	h := newHost(t)
	first, dormant := h.signIn(), h.signIn()
	older, newer := h.replica(ring("sign", "verify")), h.replica(ring("verify", "sign"))
	newer.wantToken(first.Access, accepted)
	second := newer.refresh(first.Refresh).tokens()
	older.wantToken(second.Access, accepted)
	check(t, "the other replica's token", older.refresh(first.Refresh).tokens().Refresh, second.Refresh)

	last := h.replica(ring("retired", "sign"))
	last.wantToken(dormant.Access, refused)
	last.refresh(dormant.Refresh).want(http.StatusBadRequest, "invalid_grant")
	last.refresh(second.Refresh).tokens()
}

// The deploy that adds a version also signs with it, while old replicas still run.
func TestAReplicaWithoutTheNewSecretLogsNobodyOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		older := newHost(t)
		newer := older.replica(func(c *oauthas.Config) {
			c.Secrets = "1:verify:" + secret + ",2:sign:" + strings.ToUpper(secret)
		})
		first, dormant := older.signIn(), older.signIn()
		got := newer.refresh(first.Refresh).tokens()
		older.wantToken(got.Access, failed)
		older.refresh(got.Refresh).want(http.StatusServiceUnavailable)
		older.revoke(got.Access).want(http.StatusServiceUnavailable)
		older.refresh(first.Refresh).want(http.StatusServiceUnavailable) // it cannot repeat the current token
		check(t, "the fix is logged", strings.Contains(older.log.String(), "version 2"), true)
		newer.wantToken(got.Access, accepted)

		// A version that was taken out is refused at once, and one that never comes is given up.
		last := older.replica(func(c *oauthas.Config) { c.Secrets = "2:sign:" + strings.ToUpper(secret) })
		last.wantToken(dormant.Access, refused)
		last.refresh(dormant.Refresh).want(http.StatusBadRequest, "invalid_grant")
		time.Sleep(2 * time.Hour)
		older.refresh(got.Refresh).want(http.StatusBadRequest, "invalid_grant")
		newer.refresh(got.Refresh).tokens()
	})
}

// RFC 6749 §3.2.1 asks a public client for its id only with a code.
func TestRefreshAndRevocationNeedNoClientID(t *testing.T) {
	h := newHost(t)
	got := h.refresh(h.signIn().Refresh, "client_id", "").tokens()
	h.revoke(got.Refresh, "client_id", "").want(http.StatusOK)
	h.wantSessions(0)

	h.signingClient(appID, appReturn)
	h = h.replica()
	got = h.token(with(h.approve(authorization()), signed(appID, nil)...)).tokens()
	h.refresh(got.Refresh, "client_id", "").want(http.StatusBadRequest, "invalid_client")
	h.revoke(got.Refresh, "client_id", "").want(http.StatusBadRequest, "invalid_client")
}

func TestRevocation(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h, ctx := newHost(t), t.Context()
		expired := h.signIn()
		time.Sleep(2 * time.Hour)
		byRefresh, byHost := h.signIn(), h.signIn()
		for _, token := range []string{expired.Access, byRefresh.Refresh, byRefresh.Refresh, "unknown"} {
			h.revoke(token).want(http.StatusOK)
		}
		h.wantSessions(1)
		id := must(h.Sessions(ctx, "", "user-1"))[0].ID

		inCall := inproc.MarkToolCall(ctx, false)
		_, err := h.Sessions(inCall, "", "user-1")
		for _, err := range []error{err, h.Revoke(inCall, "", "user-1", id), h.RevokeAll(inCall, "", "user-1")} {
			check(t, "in a tool call", err, oauthas.ErrInToolCall)
		}
		check(t, "by another user", h.Revoke(ctx, "", "user-2", id), oauthas.ErrNotFound)
		check(t, "in another tenant", h.Revoke(ctx, "acme", "user-1", id), oauthas.ErrNotFound)
		h.wantToken(byHost.Access, accepted)
		check(t, "Revoke", h.Revoke(ctx, "", "user-1", id), nil)
		h.wantToken(byHost.Access, refused)

		live, code := h.signIn(), h.approve(authorization())
		check(t, "RevokeAll", h.RevokeAll(ctx, "", "user-1"), nil)
		h.wantToken(live.Access, refused)
		h.token(code).want(http.StatusBadRequest, "invalid_grant")
	})
}

func TestPurge(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := newHost(t, unlimited)
		got := h.signIn()
		abandon := func(n int) {
			for range n {
				h.browser("").authorize(authorization()).location()
			}
		}
		abandon(600)
		check(t, "purged at once", must(h.Purge(t.Context())), 0)
		time.Sleep(21 * time.Minute)
		check(t, "requests and the code", must(h.Purge(t.Context())), 601)
		abandon(3)
		time.Sleep(21 * time.Minute)
		abandon(1)
		check(t, "left after the server's own purge", must(h.Purge(t.Context())), 0)
		h.wantToken(got.Access, accepted)
	})
}
