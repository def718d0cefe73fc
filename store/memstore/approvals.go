package memstore

import (
	"context"
	"time"

	"github.com/portico/portico/approval"
)

var _ approval.Store = (*Store)(nil)

// approvalTable holds requests by their Call.
type approvalTable map[string]approval.Request

func (t approvalTable) withID(id string) (approval.Request, bool) {
	for _, r := range t {
		if r.ID == id {
			return r, true
		}
	}
	return approval.Request{}, false
}

// CreateApproval implements [approval.Store].
func (s *Store) CreateApproval(_ context.Context, r approval.Request, replaces string, limit int) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if earlier, exists := s.approvals[r.Call]; exists && earlier.ID != replaces {
		return approval.ErrConflict
	}
	others := 0
	for call, other := range s.approvals {
		sameUser := other.Tenant == r.Tenant && other.User == r.User
		if call != r.Call && sameUser && other.State == approval.Pending && other.ExpiresAt.After(r.CreatedAt) {
			others++
		}
	}
	if others >= limit {
		return approval.ErrTooMany
	}
	s.approvals[r.Call] = r
	return nil
}

// Approval implements [approval.Store].
func (s *Store) Approval(_ context.Context, id string) (approval.Request, error) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	r, exists := s.approvals.withID(id)
	if !exists {
		return r, approval.ErrNotFound
	}
	return r, nil
}

// ApprovalOfCall implements [approval.Store].
func (s *Store) ApprovalOfCall(_ context.Context, call string) (approval.Request, error) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	r, exists := s.approvals[call]
	if !exists {
		return r, approval.ErrNotFound
	}
	return r, nil
}

// ChangeApproval implements [approval.Store].
func (s *Store) ChangeApproval(_ context.Context, id string, from, to approval.State) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	r, exists := s.approvals.withID(id)
	if !exists || r.State != from {
		return approval.ErrConflict
	}
	r.State = to
	if to.Final() {
		r.Question = ""
	}
	s.approvals[r.Call] = r
	return nil
}

// PurgeApprovals implements [approval.Store].
func (s *Store) PurgeApprovals(_ context.Context, before time.Time, limit int) (purged int, _ error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for call, r := range s.approvals {
		if purged < limit && r.ExpiresAt.Before(before) {
			delete(s.approvals, call)
			purged++
		}
	}
	return purged, nil
}
