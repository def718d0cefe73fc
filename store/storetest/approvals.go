package storetest

import (
	"errors"
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/portico/portico/approval"
)

// Approvals checks an [approval.Store]. Each call of open must return an empty store.
func Approvals(t *testing.T, open func(*testing.T) approval.Store) {
	for _, check := range []struct {
		name string
		run  func(approvalSuite)
	}{
		{"RequestsComeBackWhole", approvalSuite.roundTrip},
		{"ACallHasOneRequest", approvalSuite.onePerCall},
		{"OneRacingChangeWins", approvalSuite.racingChanges},
		{"PendingRequestsAreBounded", approvalSuite.bound},
		{"PurgeTakesOnlyWhatExpired", approvalSuite.purge},
	} {
		t.Run(check.name, func(t *testing.T) { check.run(approvalSuite{t, open(t)}) })
	}
}

type approvalSuite struct {
	t     *testing.T
	store approval.Store
}

func approvalRequest(id, call string) approval.Request {
	return approval.Request{
		ID: id, Call: call, Tenant: "acme", User: "user-1", Question: `{"title":"Café's 🔑; --"}`,
		State: approval.Pending, CreatedAt: keyTime(0), ExpiresAt: keyTime(10),
	}
}

func (s approvalSuite) create(r approval.Request, replaces string, limit int) error {
	return s.store.CreateApproval(s.t.Context(), r, replaces, limit)
}

func (s approvalSuite) want(err, want error) {
	s.t.Helper()
	if !errors.Is(err, want) {
		s.t.Fatalf("got the error %v, want %v", err, want)
	}
}

func (s approvalSuite) wantStored(want approval.Request) {
	s.t.Helper()
	byID, idErr := s.store.Approval(s.t.Context(), want.ID)
	byCall, callErr := s.store.ApprovalOfCall(s.t.Context(), want.Call)
	s.want(errors.Join(idErr, callErr), nil)
	if diff := cmp.Diff([]approval.Request{want, want}, []approval.Request{byID, byCall}); diff != "" {
		s.t.Fatalf("by id and by call (-want +got):\n%s", diff)
	}
}

func (s approvalSuite) wantMissing(id string) {
	s.t.Helper()
	_, err := s.store.Approval(s.t.Context(), id)
	s.want(err, approval.ErrNotFound)
}

// wantWinners checks that n racers succeeded, and that the rest got loss.
func (s approvalSuite) wantWinners(errs []error, n int, loss error) {
	s.t.Helper()
	winners := 0
	for _, err := range errs {
		if err == nil {
			winners++
			continue
		}
		s.want(err, loss)
	}
	if winners != n {
		s.t.Fatalf("%d racers won, want %d", winners, n)
	}
}

func (s approvalSuite) roundTrip() {
	r := approvalRequest("id", "call")
	s.want(s.create(r, "", 1), nil)
	s.wantStored(r)
	s.wantMissing("ID")
	_, err := s.store.ApprovalOfCall(s.t.Context(), "CALL")
	s.want(err, approval.ErrNotFound)

	s.want(s.store.ChangeApproval(s.t.Context(), "id", approval.Approved, approval.Used), approval.ErrConflict)
	s.want(s.store.ChangeApproval(s.t.Context(), "ID", approval.Pending, approval.Used), approval.ErrConflict)
	s.want(s.store.ChangeApproval(s.t.Context(), "id", approval.Pending, approval.Approved), nil)
	r.State = approval.Approved
	s.wantStored(r)
	s.want(s.store.ChangeApproval(s.t.Context(), "id", approval.Approved, approval.Used), nil)
	r.State, r.Question = approval.Used, ""
	s.wantStored(r)
}

func (s approvalSuite) onePerCall() {
	// With a limit of one, a repeat must get the conflict error, not the limit error.
	s.wantWinners(race(func(i int) error { return s.create(approvalRequest(fmt.Sprint("a", i), "call"), "", 1) }),
		1, approval.ErrConflict)
	first, err := s.store.ApprovalOfCall(s.t.Context(), "call")
	s.want(err, nil)
	s.wantWinners(race(func(i int) error { return s.create(approvalRequest(fmt.Sprint("b", i), "call"), first.ID, 1) }),
		1, approval.ErrConflict)
	s.wantMissing(first.ID)
	s.want(s.create(approvalRequest("c", "other call"), "one that was purged", 2), nil)
}

func (s approvalSuite) racingChanges() {
	s.want(s.create(approvalRequest("id", "call"), "", 1), nil)
	s.wantWinners(race(func(int) error {
		return s.store.ChangeApproval(s.t.Context(), "id", approval.Pending, approval.Used)
	}), 1, approval.ErrConflict)
}

func (s approvalSuite) bound() {
	for i, change := range []func(*approval.Request){
		func(r *approval.Request) { r.User = "USER-1" },
		func(r *approval.Request) { r.Tenant = "" },
		func(r *approval.Request) { r.State = approval.Declined },
		func(r *approval.Request) { r.ExpiresAt = keyTime(0) },
	} {
		uncounted := approvalRequest(fmt.Sprint("other", i), fmt.Sprint("other", i))
		change(&uncounted)
		s.want(s.create(uncounted, "", 1), nil)
	}
	errs := race(func(i int) error { return s.create(approvalRequest(fmt.Sprint(i), fmt.Sprint(i)), "", 5) })
	s.wantWinners(errs, 5, approval.ErrTooMany)
	for i, err := range errs {
		if err != nil {
			s.wantMissing(fmt.Sprint(i))
		}
	}
}

func (s approvalSuite) purge() {
	var kept approval.Request
	for minute := range 4 {
		kept = approvalRequest(fmt.Sprint(minute), fmt.Sprint(minute))
		kept.ExpiresAt = keyTime(minute)
		s.want(s.create(kept, "", 10), nil)
	}
	for _, want := range []int{2, 1, 0} {
		purged, err := s.store.PurgeApprovals(s.t.Context(), keyTime(3), 2)
		s.want(err, nil)
		if purged != want {
			s.t.Fatalf("purged %d, want %d", purged, want)
		}
	}
	s.wantStored(kept)
}
