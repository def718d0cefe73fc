//go:build linux

package soak

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/portico/portico/internal/plainclient"
)

type reply = plainclient.Reply

// errUnexpected is a refusal that load or an outage may explain. Nothing explains any other error.
var errUnexpected = errors.New("an unexpected refusal")

// A step is one kind of request, with its share of the traffic.
type step struct {
	name  string
	share int
	run   func(context.Context, *worker) (reply, error)
}

var steps = []step{
	{"one record", 400, records("list_records", 1, "")},
	{"200 records", 100, records("list_records", 200, "")},
	{"cut list", 20, records("list_records", 2000, "")},
	{"slow", 50, records("list_records", 1, "slow")},
	{"write", 100, write},
	{"list", 100, list},
	{"permission", 50, permission},
	{"cancelled", 50, cancelled},
	{"revoked key", 30, revokedKey},
	{"refresh", 20, refresh},
	{"bad argument", 30, refusal("nonsense", "mode")},
	{"panic", 30, refusal("panic", "The tool failed")},
	{"ignores cancellation", 10, refusal("deaf", "timed out")},
	{"drips for ever", 9, refusal("drip", "timed out")},
	{"floods for ever", 1, refusal("flood", "larger than 32 MiB")},
}

func (w *worker) pick() step {
	for n, i := w.random.IntN(1000), 0; ; i++ {
		if n -= steps[i].share; n < 0 {
			return steps[i]
		}
	}
}

func unless(expected bool, r reply, err error) (reply, error) {
	if err == nil && !expected {
		err = errUnexpected
	}
	return r, err
}

// verify calls a tool whose answer must be this worker's own records for this request.
func (w *worker) verify(ctx context.Context, tool string, args map[string]any, count int) (reply, error) {
	nonce := rand.Text()
	args["nonce"] = nonce
	r, err := w.Call(ctx, tool, args)
	if err != nil || !r.OK() {
		return unless(false, r, err)
	}
	var got struct {
		Result []record
		Info   struct{ NextOffset string } `json:"_info"`
	}
	err = json.Unmarshal(r.Result.StructuredContent, &got)
	if count > 200 && got.Info.NextOffset != "" {
		count = max(len(got.Result), 200)
	}
	want := make([]record, count)
	for n := range want {
		want[n] = record{n, w.user, string(w.kind), nonce}
	}
	if err != nil || !slices.Equal(got.Result, want) || r.Text() != string(r.Result.StructuredContent) {
		return r, fmt.Errorf("want %d like %v, got %d: %v", count, want[0], len(got.Result), r)
	}
	return r, nil
}

func records(tool string, count int, mode string) func(context.Context, *worker) (reply, error) {
	return func(ctx context.Context, w *worker) (reply, error) {
		args := map[string]any{"count": count}
		if mode != "" {
			args["mode"] = mode
		}
		return w.verify(ctx, tool, args, count)
	}
}

func refusal(mode, words string) func(context.Context, *worker) (reply, error) {
	return func(ctx context.Context, w *worker) (reply, error) {
		r, err := w.Call(ctx, "list_records", map[string]any{"nonce": "x", "mode": mode})
		return unless(r.Result.IsError && strings.Contains(r.Text(), words), r, err)
	}
}

func write(ctx context.Context, w *worker) (reply, error) {
	r, err := w.verify(ctx, "add_note", map[string]any{"worker": w.number}, 1)
	if r.OK() {
		w.added++
	} else if strings.Contains(r.Text(), "may have been applied") {
		w.maybeAdded++
	}
	return r, err
}

func list(ctx context.Context, w *worker) (reply, error) {
	r, err := w.List(ctx)
	want := map[bool]string{true: "[{add_note} {list_records} {list_secrets}]", false: "[{add_note} {list_records}]"}[w.admin]
	return unless(fmt.Sprint(r.Result.Tools) == want, r, err)
}

func permission(ctx context.Context, w *worker) (reply, error) {
	if w.admin {
		return records("list_secrets", 1, "")(ctx, w)
	}
	r, err := w.Call(ctx, "list_secrets", map[string]any{"nonce": "x"})
	return unless(r.Result.IsError && strings.Contains(r.Text(), "does not have: admin"), r, err)
}

// cancelled hangs up at some point of a call: in authentication, in the handler or during the answer.
func cancelled(ctx context.Context, w *worker) (reply, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Duration(w.random.Int64N(int64(callTimeout/8))))
	defer cancel()
	r, err := records("list_records", 1, "slow")(ctx, w)
	if errors.Is(err, context.DeadlineExceeded) {
		err = nil
	}
	return r, err
}

func revokedKey(ctx context.Context, w *worker) (reply, error) {
	client := w.Client
	client.Token = w.revoked
	r, err := client.List(ctx)
	return unless(r.Status == http.StatusUnauthorized && strings.Contains(r.Text(), "revoked"), r, err)
}

func refresh(ctx context.Context, w *worker) (reply, error) {
	if w.session == nil {
		return list(ctx, w)
	}
	for {
		began := time.Now()
		r, err := w.Refresh(ctx, w.session)
		// A refresh that failed may have rotated the token, so like a real client this tries again within the grace.
		if r.Status != http.StatusServiceUnavailable || began.After(*w.host.outageEnd.Load()) {
			w.Token = w.session.Access
			return unless(r.OK(), r, err)
		}
		time.Sleep(100 * time.Millisecond)
	}
}
