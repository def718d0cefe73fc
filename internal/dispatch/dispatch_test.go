package dispatch_test

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"runtime"
	"testing"
	"testing/synctest"
	"time"

	"github.com/portico/portico/internal/dispatch"
	"github.com/portico/portico/internal/tool"
)

func TestRunSurvivesAnyEnding(t *testing.T) {
	for name, work := range map[string]func(){"panic": func() { panic("boom") }, "Goexit": runtime.Goexit} {
		released := false
		_, err := dispatch.Run(t.Context(), nil, func() { released = true }, func() (int, error) { work(); return 1, nil })
		if _, ok := errors.AsType[*dispatch.PanicError](err); !ok || !released {
			t.Errorf("%s: error %v, released %t", name, err, released)
		}
	}
}

func TestBudget(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, call := dispatch.NewBudget(dispatch.Usage{Calls: 1, Bytes: 10}, dispatch.Usage{Calls: 2, Bytes: 15}), dispatch.Usage{Calls: 1}
		for i, step := range []struct {
			caller string
			usage  dispatch.Usage
			want   error
		}{
			{"a", call, nil},
			{"a", call, dispatch.ErrCallerBusy},
			{"b", call, nil},
			{"c", call, dispatch.ErrServerBusy},
			{"a", dispatch.Usage{Bytes: 11}, dispatch.ErrCallerBusy},
			{"a", dispatch.Usage{Bytes: 10}, nil},
			{"b", dispatch.Usage{Bytes: 6}, dispatch.ErrServerBusy},
		} {
			if err := b.Take(step.caller, step.usage); !errors.Is(err, step.want) {
				t.Fatalf("step %d: got %v, want %v", i, err, step.want)
			}
		}
		b.Return("a", call)
		if b.Close(time.Second) {
			t.Error("Close did not wait for b's call")
		}
		if err := b.Take("a", call); !errors.Is(err, dispatch.ErrClosed) {
			t.Errorf("after Close: %v", err)
		}
		b.Return("b", call)
		if !b.Close(time.Second) {
			t.Error("Close did not see the last call end")
		}
	})
}

func record(t *testing.T, limit int, handler http.HandlerFunc) (*tool.Reply, error) {
	t.Helper()
	ctx, abort := context.WithCancelCause(t.Context())
	defer abort(nil)
	room := dispatch.Usage{Bytes: 4 << 20}
	w := &dispatch.Recorder{Account: &dispatch.Account{Budget: dispatch.NewBudget(room, room)}, Limit: limit, Abort: abort}
	return w.Serve(handler, httptest.NewRequestWithContext(ctx, http.MethodGet, "/", nil))
}

func TestRecorderKeepsWritesOfEverySize(t *testing.T) {
	var want []byte
	reply, err := record(t, 2<<20, func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusEarlyHints)
		w.WriteHeader(http.StatusCreated)
		for i := range 1500 {
			piece := bytes.Repeat([]byte{byte(i)}, i*7919%1201)
			want = append(want, piece...)
			_, _ = w.Write(piece)
			clear(piece)
		}
	})
	if err != nil || reply.Status != http.StatusCreated || !bytes.Equal(reply.Body, want) {
		t.Errorf("the reply differs: %v", err)
	}
}

func TestRecorderRefuses(t *testing.T) {
	endless := func(w http.ResponseWriter, r *http.Request) {
		for r.Context().Err() == nil {
			_, _ = w.Write(make([]byte, 1000))
		}
	}
	short := func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", "10")
		_, _ = w.Write([]byte("12345"))
	}
	for _, tc := range []struct {
		limit   int
		handler http.HandlerFunc
		want    error
	}{{1 << 20, endless, dispatch.ErrTooLarge}, {1 << 30, endless, dispatch.ErrCallerBusy}, {100, short, dispatch.ErrTruncated}} {
		if _, err := record(t, tc.limit, tc.handler); !errors.Is(err, tc.want) {
			t.Errorf("got %v, want %v", err, tc.want)
		}
	}
}
