package storetest

import (
	"time"

	"github.com/portico/portico/oauthas"
)

func (c oauthCheck) roundTrip() {
	ctx, g := c.Context(), sampleGrant("acme", "user-1")
	want := sampleRequest("r")
	c.is("CreateRequest", c.store.CreateRequest(ctx, want), nil)
	request, err := c.store.Request(ctx, "r")
	c.is("Request", err, nil)
	c.same("Request", request, want)

	wantCode, wantSession := sampleCode("c", g), sampleSession("s", g)
	c.is("AnswerRequest", c.store.AnswerRequest(ctx, "r", wantCode), nil)
	c.is("an answered Request", errorOf(c.store.Request(ctx, "r")), oauthas.ErrNotFound)
	code, err := c.store.Code(ctx, "c")
	c.is("Code", err, nil)
	c.same("Code", code, *wantCode)

	c.is("SpendCode", c.store.SpendCode(ctx, "c", wantSession), nil)
	wantCode.Spent = true
	code, err = c.store.Code(ctx, "c")
	c.is("a spent Code", err, nil)
	c.same("a spent Code", code, *wantCode)
	session, err := c.store.Session(ctx, "s")
	c.is("Session", err, nil)
	c.same("Session", session, *wantSession)

	later := oauthEpoch.Add(time.Hour)
	wantSession.Rotation = oauthas.Rotation{
		Generation: 1, SecretVersion: 4, Retired: []time.Time{later, oauthEpoch}, RefreshedAt: later,
		ExpiresAt: later.AddDate(30, 0, 0), AuthMethod: "private_key_jwt",
	}
	c.is("RotateSession past a generation", c.store.RotateSession(ctx, "s", oauthas.Rotation{Generation: 2}),
		oauthas.ErrConflict)
	c.is("RotateSession", c.store.RotateSession(ctx, "s", wantSession.Rotation), nil)
	sessions, err := c.store.Sessions(ctx, "acme", "user-1")
	c.is("Sessions", err, nil)
	c.same("Sessions", sessions, []oauthas.Session{*wantSession})
}

func (c oauthCheck) byteForByte() {
	ctx := c.Context()
	c.addSession("id", sampleGrant("acme", "user-1"))
	c.is("CreateRequest", c.store.CreateRequest(ctx, sampleRequest("id")), nil)
	c.is("UseAssertion", c.store.UseAssertion(ctx, "id", oauthEpoch), nil)
	for _, id := range []string{"ID", "id ", "íd", "i_", "%", ""} {
		c.is("Request "+id, errorOf(c.store.Request(ctx, id)), oauthas.ErrNotFound)
		c.is("Code "+id, errorOf(c.store.Code(ctx, id)), oauthas.ErrNotFound)
		c.is("Session "+id, errorOf(c.store.Session(ctx, id)), oauthas.ErrNotFound)
		c.is("SpendCode "+id, c.store.SpendCode(ctx, id, nil), oauthas.ErrConflict)
		c.is("UseAssertion "+id, c.store.UseAssertion(ctx, id, oauthEpoch), nil)
		c.is("DeleteSession "+id, c.store.DeleteSession(ctx, id), nil)
	}
	for _, other := range [][2]string{{"acme", "USER-1"}, {"acme", "user-1 "}, {"acme", ""},
		{"ACME", "user-1"}, {"", "user-1"}} {
		c.same("Sessions of "+other[0]+"/"+other[1], c.sessionIDs(other[0], other[1]), []string{})
		c.is("DeleteSessions", c.store.DeleteSessions(ctx, other[0], other[1]), nil)
	}
	c.same("Sessions", c.sessionIDs("acme", "user-1"), []string{"id"})
}

func (c oauthCheck) deny() {
	ctx := c.Context()
	c.is("CreateRequest", c.store.CreateRequest(ctx, sampleRequest("r")), nil)
	c.is("denying", c.store.AnswerRequest(ctx, "r", nil), nil)
	c.is("approving afterwards", c.store.AnswerRequest(ctx, "r", sampleCode("c", sampleGrant("", "user-1"))),
		oauthas.ErrConflict)
	c.is("Code", errorOf(c.store.Code(ctx, "c")), oauthas.ErrNotFound)
}

func (c oauthCheck) spendWithoutSession() {
	ctx, g := c.Context(), sampleGrant("", "user-1")
	c.addCode("c", g)
	c.is("SpendCode", c.store.SpendCode(ctx, "c", nil), nil)
	c.is("SpendCode again", c.store.SpendCode(ctx, "c", sampleSession("c", g)), oauthas.ErrConflict)
	c.same("Sessions", c.sessionIDs("", "user-1"), []string{})
}

func (c oauthCheck) sessionsOfUser() {
	ctx, g := c.Context(), sampleGrant("acme", "user-1")
	for _, id := range []string{"a", "b", "c"} {
		c.addSession(id, g)
	}
	c.addCode("unredeemed", g)
	c.addSession("user-2", sampleGrant("acme", "user-2"))
	c.addSession("elsewhere", sampleGrant("zeta", "user-1"))

	c.is("DeleteSession", c.store.DeleteSession(ctx, "b"), nil)
	c.is("DeleteSession again", c.store.DeleteSession(ctx, "b"), nil)
	c.same("Sessions", c.sessionIDs("acme", "user-1"), []string{"a", "c"})

	c.is("DeleteSessions", c.store.DeleteSessions(ctx, "acme", "user-1"), nil)
	c.same("Sessions", c.sessionIDs("acme", "user-1"), []string{})
	c.is("an unredeemed Code", errorOf(c.store.Code(ctx, "unredeemed")), oauthas.ErrNotFound)
	c.same("another user's Sessions", c.sessionIDs("acme", "user-2"), []string{"user-2"})
	c.same("another tenant's Sessions", c.sessionIDs("zeta", "user-1"), []string{"elsewhere"})
	c.is("another tenant's Code", errorOf(c.store.Code(ctx, "elsewhere")), nil)
}

func (c oauthCheck) touch() {
	ctx, g := c.Context(), sampleGrant("", "user-1")
	c.addSession("s", g)
	c.addSession("other", g)
	want, later := *sampleSession("s", g), oauthEpoch.Add(time.Hour)
	for _, step := range []struct{ at, stale, want time.Time }{
		{oauthEpoch, oauthEpoch.Add(-time.Minute), oauthEpoch},
		{later, oauthEpoch.Add(-time.Millisecond), oauthEpoch},
		{later, oauthEpoch, later},
	} {
		c.is("TouchSession", c.store.TouchSession(ctx, "s", step.at, step.stale), nil)
		want.LastUsedAt = step.want
		got, err := c.store.Session(ctx, "s")
		c.is("Session", err, nil)
		c.same("Session", got, want)
	}
	other, err := c.store.Session(ctx, "other")
	c.is("Session", err, nil)
	c.same("another Session", other, *sampleSession("other", g))

	c.is("DeleteSession", c.store.DeleteSession(ctx, "s"), nil)
	c.is("TouchSession of a deleted session", c.store.TouchSession(ctx, "s", later, later), nil)
	c.same("Sessions", c.sessionIDs("", "user-1"), []string{"other"})
}

func (c oauthCheck) purge() {
	ctx := c.Context()
	for _, id := range []string{"a", "b", "c"} {
		c.addSession(id, sampleGrant("", "user-1"))
		c.is("CreateRequest", c.store.CreateRequest(ctx, sampleRequest(id)), nil)
		c.is("UseAssertion", c.store.UseAssertion(ctx, id, oauthEpoch), nil)
	}
	c.is("RotateSession",
		c.store.RotateSession(ctx, "a", oauthas.Rotation{Generation: 1, ExpiresAt: oauthEpoch.Add(time.Hour)}), nil)
	for _, step := range []struct {
		after time.Duration
		want  int
	}{{0, 0}, {time.Millisecond, 8}, {time.Millisecond, 3}, {time.Millisecond, 0}} {
		n, err := c.store.Purge(ctx, oauthEpoch.Add(step.after), 2)
		c.is("Purge", err, nil)
		c.same("records purged", n, step.want)
	}
	c.same("Sessions", c.sessionIDs("", "user-1"), []string{"a"})
	c.is("Request", errorOf(c.store.Request(ctx, "a")), oauthas.ErrNotFound)
	c.is("Code", errorOf(c.store.Code(ctx, "a")), oauthas.ErrNotFound)
	c.is("UseAssertion", c.store.UseAssertion(ctx, "a", oauthEpoch), nil)
}
