package dispatch_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"

	"github.com/portico/portico/internal/dispatch"
	"github.com/portico/portico/internal/tool"
)

const progressLine = "{\"step\":1}\n"

// startWrite runs a write that sends a line after each of these pauses. It returns the reply that was cut, and a
// function that waits for the handler to return.
func startWrite(t *testing.T, terms dispatch.Terms, pauses ...time.Duration) (*tool.Reply, func() *dispatch.Sequel) {
	t.Helper()
	w := &dispatch.Recorder{Account: account(1 << 20), Limit: 1 << 20, Writes: true, Timeout: terms.Timeout}
	handler := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/x-ndjson")
		for _, pause := range pauses {
			time.Sleep(pause)
			_, _ = io.WriteString(w, progressLine)
			_ = http.NewResponseController(w).Flush()
		}
	})
	returned := make(chan struct{})
	terms.MayRunOn = true
	_, err := dispatch.Run(t.Context(), w.Account, terms, func(ctx context.Context) (*tool.Reply, error) {
		defer close(returned)
		return w.Serve(handler, httptest.NewRequestWithContext(ctx, http.MethodPost, "/", nil))
	})
	cut, ok := errors.AsType[*dispatch.CutReply](err)
	if !ok {
		t.Fatalf("error %v", err)
	}
	return cut.Reply, func() *dispatch.Sequel {
		<-returned
		synctest.Wait()
		w.Account.Budget.Close(0)
		return w.Sequel()
	}
}

func TestAWriteRunsOnHoweverLateItsCallerIsTold(t *testing.T) {
	slowClient := func() time.Duration { time.Sleep(11 * time.Second); return time.Hour }
	for name, terms := range map[string]dispatch.Terms{
		"progress blocks past the time-out": {Timeout: 10 * time.Second, Tick: slowClient},
		"nothing blocks":                    {Timeout: 10 * time.Second},
	} {
		synctest.Test(t, func(t *testing.T) {
			reply, wait := startWrite(t, terms, 0, 7*time.Second, 7*time.Second)
			sequel := wait()
			if reply.Ending != tool.StillOpen || sequel.Err != nil || len(sequel.End) != 3*len(progressLine) {
				t.Errorf("%s: ending %v, then %q and error %v", name, reply.Ending, sequel.End, sequel.Err)
			}
		})
	}
}

// A host's Rewrite may change the body in place.
func TestACutReplyBelongsToItsCaller(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		reply, wait := startWrite(t, dispatch.Terms{Timeout: time.Minute}, 0, 7*time.Second)
		reply.Body[0] = '!'
		if end := string(wait().End); end != progressLine+progressLine {
			t.Errorf("the end is %q", end)
		}
	})
}
