package storetest

import (
	"errors"
	"fmt"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/portico/portico/oauthas"
)

// winner returns the one racer that succeeded. The rest must have met a conflict.
func (c oauthCheck) winner(errs []error) int {
	c.Helper()
	var winners []int
	for i, err := range errs {
		if err == nil {
			winners = append(winners, i)
		} else {
			c.is("a loser", err, oauthas.ErrConflict)
		}
	}
	c.same("winners", len(winners), 1)
	return winners[0]
}

func unlessConflict(err error) error {
	if errors.Is(err, oauthas.ErrConflict) {
		return nil
	}
	return err
}

func (c oauthCheck) raceAnswer() {
	c.is("CreateRequest", c.store.CreateRequest(c.Context(), sampleRequest("r")), nil)
	won := c.winner(race(func(i int) error {
		return c.store.AnswerRequest(c.Context(), "r", sampleCode(strconv.Itoa(i), sampleGrant("", "user-1")))
	}))
	for i := range racers {
		c.same(fmt.Sprintf("code %d exists", i), errorOf(c.store.Code(c.Context(), strconv.Itoa(i))) == nil, i == won)
	}
}

func (c oauthCheck) raceSpend() {
	g := sampleGrant("", "user-1")
	c.addCode("c", g)
	won := c.winner(race(func(i int) error {
		spendErr := c.store.SpendCode(c.Context(), "c", sampleSession(strconv.Itoa(i), g))
		if sessions, err := c.store.Sessions(c.Context(), "", "user-1"); err != nil || len(sessions) != 1 {
			return errors.Join(fmt.Errorf("%d sessions are visible after SpendCode, want 1", len(sessions)), err)
		}
		return spendErr
	}))
	c.same("Sessions", c.sessionIDs("", "user-1"), []string{strconv.Itoa(won)})
}

func (c oauthCheck) raceRotate() {
	c.addSession("s", sampleGrant("", "user-1"))
	won := c.winner(race(func(i int) error {
		return c.store.RotateSession(c.Context(), "s", oauthas.Rotation{
			Generation: 1, SecretVersion: i, RefreshedAt: oauthEpoch, ExpiresAt: oauthEpoch,
		})
	}))
	session, err := c.store.Session(c.Context(), "s")
	c.is("Session", err, nil)
	c.same("SecretVersion", session.SecretVersion, won)
}

// inPairs gives each pair of racers an id of its own, to call a and b with.
// Afterwards, reading the session with that id must give want.
func (c oauthCheck) inPairs(prepare func(id string), a, b func(id string) error, want error) {
	c.Helper()
	for i := range racers / 2 {
		prepare(strconv.Itoa(i))
	}
	c.is("a racer", errors.Join(race(func(i int) error {
		if i%2 == 0 {
			return unlessConflict(a(strconv.Itoa(i / 2)))
		}
		return b(strconv.Itoa(i / 2))
	})...), nil)
	for i := range racers / 2 {
		c.is("Session", errorOf(c.store.Session(c.Context(), strconv.Itoa(i))), want)
	}
}

func (c oauthCheck) raceRotateAndDelete() {
	next := oauthas.Rotation{Generation: 1, RefreshedAt: oauthEpoch, ExpiresAt: oauthEpoch}
	c.inPairs(
		func(id string) { c.addSession(id, sampleGrant("", id)) },
		func(id string) error { return c.store.RotateSession(c.Context(), id, next) },
		func(id string) error { return c.store.DeleteSession(c.Context(), id) },
		oauthas.ErrNotFound,
	)
}

func (c oauthCheck) raceSpendAndDeleteAll() {
	c.inPairs(
		func(id string) { c.addCode(id, sampleGrant("", id)) },
		func(id string) error {
			return c.store.SpendCode(c.Context(), id, sampleSession(id, sampleGrant("", id)))
		},
		func(id string) error { return c.store.DeleteSessions(c.Context(), "", id) },
		oauthas.ErrNotFound,
	)
}

func (c oauthCheck) raceAssertion() {
	c.winner(race(func(int) error { return c.store.UseAssertion(c.Context(), "jti", oauthEpoch) }))
}

func (c oauthCheck) racePurge() {
	const records = 20
	for i := range records {
		c.is("UseAssertion", c.store.UseAssertion(c.Context(), strconv.Itoa(i), oauthEpoch), nil)
	}
	var purged atomic.Int64
	c.is("Purge", errors.Join(race(func(int) error {
		n, err := c.store.Purge(c.Context(), oauthEpoch.Add(time.Second), records)
		purged.Add(int64(n))
		return err
	})...), nil)
	c.same("records purged", purged.Load(), int64(records))
}

func (c oauthCheck) raceOpen() {
	ctx, want := c.Context(), *sampleSession("s", sampleGrant("", "user-1"))
	c.winner(race(func(int) error {
		openErr := c.store.OpenSession(ctx, "a", oauthEpoch, want)
		if _, err := c.store.Session(ctx, "s"); err != nil {
			return fmt.Errorf("the session is not visible after OpenSession: %w", err)
		}
		return openErr
	}))
	got, err := c.store.Session(ctx, "s")
	c.is("Session", err, nil)
	c.same("Session", got, want)

	c.is("DeleteSessions", c.store.DeleteSessions(ctx, "", "user-1"), nil)
	c.is("OpenSession after revoking", c.store.OpenSession(ctx, "a", oauthEpoch, want), oauthas.ErrConflict)
	c.same("Sessions", c.sessionIDs("", "user-1"), []string{})
}

func (c oauthCheck) raceRotateAndTouch() {
	ctx, g := c.Context(), sampleGrant("", "user-1")
	next := oauthas.Rotation{
		Generation: 1, AuthMethod: "private_key_jwt", RefreshedAt: oauthEpoch, ExpiresAt: oauthEpoch,
	}
	c.inPairs(func(id string) { c.addSession(id, g) },
		func(id string) error { return c.store.RotateSession(ctx, id, next) },
		func(id string) error { return c.store.TouchSession(ctx, id, oauthEpoch, oauthEpoch) }, nil)
	sessions, err := c.store.Sessions(ctx, "", "user-1")
	c.is("Sessions", err, nil)
	for _, s := range sessions {
		c.same("Rotation", s.Rotation, next)
		c.same("LastUsedAt", s.LastUsedAt, oauthEpoch)
	}
}
