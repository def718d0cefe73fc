package storetest

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/portico/portico/apikey"
)

// Keys checks an [apikey.Store]. Each call of open must return an empty store.
func Keys(t *testing.T, open func(*testing.T) apikey.Store) {
	for _, check := range []struct {
		name string
		run  func(keySuite)
	}{
		{"RecordsComeBackWhole", keySuite.roundTrip},
		{"ListsAreExactAndOrdered", keySuite.lists},
		{"RevokeKeepsTheFirstTime", keySuite.revoke},
		{"DeleteIsFinal", keySuite.delete},
		{"TouchWritesOncePerInterval", keySuite.touch},
		{"RacingTouchesWriteOnce", keySuite.racingTouches},
		{"TouchCannotUndoRevoke", keySuite.touchRacingRevoke},
	} {
		t.Run(check.name, func(t *testing.T) { check.run(keySuite{t, open(t)}) })
	}
}

type keySuite struct {
	t     *testing.T
	store apikey.Store
}

// keyTime is past 2038, which a 32-bit column cannot hold.
func keyTime(minutes int) time.Time { return time.Date(2040, 1, 2, 3, minutes, 5, 0, time.UTC) }

func keyRecord(id string) apikey.Record {
	return apikey.Record{Hash: "hash of " + id, Key: apikey.Key{
		ID: id, Name: `Café's "key" 🔑; --`, Masked: "ptk_...abcd",
		Tenant: "acme", Owner: "user-1", CreatedBy: "user-1",
		Permissions: []string{"a, b", `c"d`}, SecretVersion: 7, CreatedAt: keyTime(0),
	}}
}

func (s keySuite) must(errs ...error) {
	s.t.Helper()
	if err := errors.Join(errs...); err != nil {
		s.t.Fatal(err)
	}
}

func (s keySuite) create(r apikey.Record) apikey.Record {
	s.t.Helper()
	s.must(s.store.CreateKey(s.t.Context(), r))
	return r
}

func (s keySuite) holds(want apikey.Record) {
	s.t.Helper()
	got, err := s.store.GetKey(s.t.Context(), want.ID)
	s.must(err)
	if diff := cmp.Diff(want, got); diff != "" {
		s.t.Errorf("GetKey(%q) (-want +got):\n%s", want.ID, diff)
	}
}

func (s keySuite) lacks(id string) {
	s.t.Helper()
	if _, err := s.store.GetKey(s.t.Context(), id); !errors.Is(err, apikey.ErrNotFound) {
		s.t.Errorf("GetKey(%q) = %v, want apikey.ErrNotFound", id, err)
	}
}

func (s keySuite) roundTrip() {
	plain, full := s.create(keyRecord("A")), keyRecord("B")
	full.Owner, full.Tenant, full.ReadOnly = "", "", true
	full.ExpiresAt, full.RevokedAt, full.LastUsedAt = keyTime(3), keyTime(2), keyTime(1)
	s.holds(s.create(full))
	s.lacks("a")
	s.lacks("A ")

	full.ID = plain.ID
	if s.store.CreateKey(s.t.Context(), full) == nil {
		s.t.Error("CreateKey accepted an id that was taken")
	}
	got, err := s.store.GetKey(s.t.Context(), plain.ID)
	s.must(err)
	clear(got.Permissions) // must not reach the store's copy
	s.holds(keyRecord(plain.ID))
}

func (s keySuite) lists() {
	for _, k := range []struct {
		id, tenant, owner string
		minute            int
	}{
		{"C", "acme", "user-1", 1}, {"A", "acme", "user-1", 0}, {"B", "acme", "user-1", 1}, {"D", "acme", "User-1", 2},
		{"E", "acme", "", 3}, {"F", "ACME", "user-1", 4}, {"G", "", "user-1", 5},
	} {
		r := keyRecord(k.id)
		r.Tenant, r.Owner, r.CreatedAt = k.tenant, k.owner, keyTime(k.minute)
		s.create(r)
	}
	ids := func(records []apikey.Record, err error) (all string) {
		s.must(err)
		for _, r := range records {
			all += r.ID
			s.holds(r)
		}
		return all
	}
	ctx := s.t.Context()
	got := []string{
		ids(s.store.ListKeys(ctx, "acme", "user-1")), ids(s.store.ListKeys(ctx, "", "user-1")),
		ids(s.store.ListKeys(ctx, "acme", "%")),
		ids(s.store.ListTenantKeys(ctx, "acme")), ids(s.store.ListTenantKeys(ctx, "")),
	}
	if want := []string{"BCA", "G", "", "EDBCA", "G"}; !slices.Equal(got, want) {
		s.t.Errorf("listed %q, want %q", got, want)
	}
}

func (s keySuite) revoke() {
	ctx, r, other := s.t.Context(), s.create(keyRecord("A")), s.create(keyRecord("B"))
	s.must(s.store.RevokeKey(ctx, "A", keyTime(1)), s.store.RevokeKey(ctx, "A", keyTime(2)),
		s.store.RevokeKey(ctx, "Z", keyTime(1)))
	r.RevokedAt = keyTime(1)
	s.holds(r)
	s.holds(other)
	s.lacks("Z")
}

func (s keySuite) delete() {
	ctx, r, other := s.t.Context(), s.create(keyRecord("A")), s.create(keyRecord("B"))
	s.must(s.store.DeleteKey(ctx, r.ID), s.store.DeleteKey(ctx, r.ID),
		s.store.TouchKey(ctx, r.ID, keyTime(6), keyTime(1)))
	s.lacks(r.ID)
	s.holds(other)
}

func (s keySuite) touch() {
	r, other := s.create(keyRecord("A")), s.create(keyRecord("B"))
	for _, step := range []struct{ at, want int }{{10, 10}, {14, 10}, {15, 15}, {12, 15}} {
		s.must(s.store.TouchKey(s.t.Context(), r.ID, keyTime(step.at), keyTime(step.at-5)))
		r.LastUsedAt = keyTime(step.want)
		s.holds(r)
	}
	s.holds(other)
}

// Each racer reads after it writes, so a second write shows as a second value.
func (s keySuite) racingTouches() {
	ctx, r := s.t.Context(), s.create(keyRecord("A"))
	seen := make([]time.Time, racers)
	s.must(race(func(i int) error {
		touchErr := s.store.TouchKey(ctx, r.ID, keyTime(10+i), keyTime(5))
		got, err := s.store.GetKey(ctx, r.ID)
		seen[i] = got.LastUsedAt
		return errors.Join(touchErr, err)
	})...)
	seen = slices.CompactFunc(seen, time.Time.Equal)
	if len(seen) != 1 || seen[0].IsZero() {
		s.t.Errorf("racing touches left %v, want one time", seen)
	}
}

// A store that touches by saving the whole record brings a revoked key back.
func (s keySuite) touchRacingRevoke() {
	ctx := s.t.Context()
	for round := range 4 {
		r := s.create(keyRecord(fmt.Sprint("A", round)))
		s.must(race(func(i int) error {
			if i == racers/2 {
				return s.store.RevokeKey(ctx, r.ID, keyTime(1))
			}
			return s.store.TouchKey(ctx, r.ID, keyTime(2), keyTime(2))
		})...)
		r.RevokedAt, r.LastUsedAt = keyTime(1), keyTime(2)
		s.holds(r)
	}
}
