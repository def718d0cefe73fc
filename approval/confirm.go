package approval

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/internal/confirm"
)

const (
	// lifetime is how long after the question the call may still start.
	lifetime   = 10 * time.Minute
	maxPending = 20
)

// shown is what Request.Question holds.
type shown struct {
	confirm.Question
	Site    string      `json:"site"`
	Tool    string      `json:"tool"`
	Kind    caller.Kind `json:"kind"`
	Label   string      `json:"label,omitempty"`
	Client  string      `json:"client,omitempty"`
	Repeats bool        `json:"repeats,omitempty"`
}

// Confirm implements mcpapi.Confirmer. A host does not call it.
func (d *Desk) Confirm(ctx context.Context, call confirm.Call) (confirm.Verdict, error) {
	digest := digestOf(call)
	id, genuine := d.readState(call, digest)
	if call.State != "" && !genuine {
		return confirm.Verdict{Status: confirm.BadState}, nil
	}
	if call.State == "" || call.Answer == confirm.Yes && !call.InClient {
		call.Answer = confirm.NoAnswer
	}
	// A conflict means that another call or the page got there first, so look again.
	for range 4 {
		r, err := d.config.Store.ApprovalOfCall(ctx, digest)
		if err != nil && !errors.Is(err, ErrNotFound) {
			return confirm.Verdict{}, fmt.Errorf("reading a request for approval: %w", err)
		}
		var verdict confirm.Verdict
		switch {
		case id != "" && (r.ID != id || !r.isOpen()):
			return confirm.Verdict{Status: confirm.Stale}, nil
		case r.isOpen():
			id = r.ID // so that a call which loses the race does not ask again
			verdict, err = d.settle(ctx, call, r)
		default:
			verdict, err = d.ask(ctx, call, digest, r)
		}
		if !errors.Is(err, ErrConflict) {
			return verdict, err
		}
	}
	return confirm.Verdict{}, ErrConflict
}

// settle applies the answer, from the client or the page, to an open request.
func (d *Desk) settle(ctx context.Context, call confirm.Call, r Request) (confirm.Verdict, error) {
	end := func(state State, status confirm.Status) (confirm.Verdict, error) {
		if err := d.config.Store.ChangeApproval(ctx, r.ID, r.State, state); err != nil {
			return confirm.Verdict{}, fmt.Errorf("ending a request for approval: %w", err)
		}
		return confirm.Verdict{Status: status}, nil
	}
	switch {
	case r.State == Declined:
		return d.describe(call, r, confirm.Declined)
	case call.Answer == confirm.No:
		return end(Closed, confirm.Declined)
	case r.State == Approved:
		return end(Used, confirm.ApprovedInBrowser)
	case call.Answer == confirm.Yes:
		return end(Used, confirm.ApprovedInClient)
	case call.Answer == confirm.Dismissed && !d.hasPageFor(r): // nobody can answer it now
		return end(Closed, confirm.Pending)
	}
	return d.describe(call, r, confirm.Pending)
}

// ask stores a new request. It replaces any earlier request for the same call.
func (d *Desk) ask(ctx context.Context, call confirm.Call, digest string, earlier Request) (confirm.Verdict, error) {
	question, err := call.Word()
	if err != nil {
		return confirm.Verdict{}, err
	}
	now, id := time.Now(), call.Caller
	encoded, _ := json.Marshal(shown{ // it holds only strings and booleans
		Question: question, Site: call.Site.URL, Tool: call.Tool, Kind: id.Kind, Label: id.Label, Client: id.Client,
		Repeats: earlier.State == Used && now.Before(earlier.ExpiresAt),
	})
	r := Request{
		ID: rand.Text(), Call: digest, Tenant: id.Tenant, User: id.User, Question: string(encoded),
		State: Pending, CreatedAt: now, ExpiresAt: now.Add(lifetime),
	}
	err = d.config.Store.CreateApproval(ctx, r, earlier.ID, maxPending)
	if errors.Is(err, ErrTooMany) {
		return confirm.Verdict{Status: confirm.TooMany}, nil
	}
	if err != nil {
		return confirm.Verdict{}, fmt.Errorf("storing a request for approval: %w", err)
	}
	d.purgeSome(ctx)
	return d.describe(call, r, confirm.Asked)
}

func (d *Desk) describe(call confirm.Call, r Request, status confirm.Status) (confirm.Verdict, error) {
	var s shown
	if err := json.Unmarshal([]byte(r.Question), &s); err != nil {
		return confirm.Verdict{}, fmt.Errorf("reading a request for approval: %w", err)
	}
	verdict := confirm.Verdict{Status: status, Question: s.Question, Repeats: s.Repeats, State: d.writeState(call, r)}
	if d.hasPageFor(r) {
		verdict.Link = call.Site.URL + d.config.Path + "?request=" + r.ID
	}
	return verdict, nil
}

func (d *Desk) hasPageFor(r Request) bool { return d.HasPage() && r.User != "" }

// purgeBatch is twice the number of requests between two purges.
const purgeBatch = 32

// purgeSome deletes expired requests faster than new ones are made, so the table
// stays bounded without a goroutine.
func (d *Desk) purgeSome(ctx context.Context) {
	if d.made.Add(1)%(purgeBatch/2) != 1 {
		return
	}
	if _, err := d.config.Store.PurgeApprovals(ctx, time.Now(), purgeBatch); err != nil {
		d.config.Logger.WarnContext(ctx, "approval: expired requests could not be purged", "error", err)
	}
}
