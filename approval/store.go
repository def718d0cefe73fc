package approval

import (
	"context"
	"errors"
	"time"
)

// Store keeps requests for approval. Packages sqlstore and memstore implement it,
// and storetest.Approvals checks a host's own implementation. Each method is
// atomic across all replicas, and compares text byte for byte.
type Store interface {
	// CreateApproval stores r. If replaces is not empty, r takes the place of the
	// request with that id. It returns [ErrConflict] if any other request has r's
	// Call. It returns [ErrTooMany] if r's user, in r's tenant, already has limit
	// requests that are [Pending] and expire after r.CreatedAt.
	CreateApproval(ctx context.Context, r Request, replaces string, limit int) error
	// Approval returns the request with this id, expired or not, or [ErrNotFound].
	Approval(ctx context.Context, id string) (Request, error)
	// ApprovalOfCall is like Approval, but finds the request by its Call.
	ApprovalOfCall(ctx context.Context, call string) (Request, error)
	// ChangeApproval moves a request from one state to another, or returns
	// [ErrConflict] if there is none with that id and state. It empties Question
	// if the new state is final.
	ChangeApproval(ctx context.Context, id string, from, to State) error
	// PurgeApprovals deletes up to limit requests that expired before a time, and
	// returns how many.
	PurgeApprovals(ctx context.Context, before time.Time, limit int) (int, error)
}

// The errors of a [Store].
var (
	ErrNotFound = errors.New("approval: no such request")
	ErrConflict = errors.New("approval: the request has changed")
	ErrTooMany  = errors.New("approval: too many pending requests")
)

// Request asks a person about one call. Times are kept to the millisecond.
type Request struct {
	// ID is random. It appears in the page's URL, but knowing it is not enough to approve.
	ID string
	// Call is a digest of the site, the caller, the credential, the tool and the arguments.
	Call   string
	Tenant string
	User   string
	// Question is JSON with all that the person is shown.
	Question  string
	State     State
	CreatedAt time.Time
	ExpiresAt time.Time
}

// State is where a [Request] stands.
type State string

// The states.
const (
	Pending  State = "pending"
	Approved State = "approved" // in the browser, and the call has not come back yet
	Declined State = "declined" // in the browser
	Used     State = "used"     // the call was let through
	Closed   State = "closed"   // the client said no, or dismissed it and there is no page
)

// Final reports whether a request never leaves this state.
func (s State) Final() bool { return s == Used || s == Closed }

func (r Request) isOpen() bool { return !r.State.Final() && time.Now().Before(r.ExpiresAt) }
