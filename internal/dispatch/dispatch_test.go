package dispatch_test

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/portico/portico/internal/dispatch"
	"github.com/portico/portico/internal/tool"
)

func account(bytes int64) *dispatch.Account {
	room := dispatch.Usage{Calls: 1, Bytes: bytes}
	return &dispatch.Account{Budget: dispatch.NewBudget(room, dispatch.Usage{Calls: 1, Bytes: 2 * bytes})}
}

func TestRunSurvivesAnyEnding(t *testing.T) {
	a := account(0) // with room for one call, so each run shows that the last gave its place back
	for name, work := range map[string]func(){"panic": func() { panic("boom") }, "Goexit": runtime.Goexit} {
		_, err := dispatch.Run(t.Context(), a, dispatch.Terms{Timeout: time.Minute},
			func(context.Context) (int, error) { work(); return 1, nil })
		if _, ok := errors.AsType[*dispatch.PanicError](err); !ok {
			t.Errorf("%s: error %v", name, err)
		}
	}
}

func TestBudget(t *testing.T) {
	b := dispatch.NewBudget(dispatch.Usage{Calls: 1, Bytes: 5000}, dispatch.Usage{Calls: 2, Bytes: 8000})
	call := dispatch.Usage{Calls: 1}
	for i, step := range []struct {
		caller string
		usage  dispatch.Usage
		want   error
	}{
		{"a", call, nil},
		{"a", call, dispatch.ErrCallerBusy},
		{"b", call, nil},
		{"c", call, dispatch.ErrServerBusy},
		{"a", dispatch.Usage{Bytes: 5001}, dispatch.ErrCallerBusy},
		{"a", dispatch.Usage{Bytes: 5000}, nil},
		{"b", dispatch.Usage{Bytes: 2000}, nil},
		// The last eighth is for callers that hold little.
		{"b", dispatch.Usage{Bytes: 1}, dispatch.ErrServerBusy},
		{"c", dispatch.Usage{Bytes: 31}, nil},
		{"c", dispatch.Usage{Bytes: 1}, dispatch.ErrServerBusy},
	} {
		if err := (&dispatch.Account{Budget: b, Caller: step.caller}).Take(step.usage); !errors.Is(err, step.want) {
			t.Fatalf("step %d: got %v, want %v", i, err, step.want)
		}
	}
}

func TestCloseWaitsForThoseWhoEntered(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := account(0).Budget
		if b.Enter() != nil || b.Close(time.Second) {
			t.Error("Close did not wait")
		}
		if err := b.Enter(); !errors.Is(err, dispatch.ErrClosed) {
			t.Errorf("after Close: %v", err)
		}
		b.Leave()
		if !b.Close(time.Second) {
			t.Error("Close did not see the last one leave")
		}
	})
}

func record(t *testing.T, w *dispatch.Recorder, handler http.HandlerFunc) (*tool.Reply, error) {
	t.Helper()
	w.Account = account(4 << 20)
	return w.Serve(handler, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/", nil))
}

func TestRecorderKeepsWritesOfEverySize(t *testing.T) {
	var want []byte
	reply, err := record(t, &dispatch.Recorder{Limit: 2 << 20}, func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusEarlyHints)
		w.WriteHeader(http.StatusCreated)
		w.Header().Set("Late", "a real client never sees this")
		for i := range 1500 {
			piece := bytes.Repeat([]byte{byte(i)}, i*7919%1201)
			want = append(want, piece...)
			_, _ = w.Write(piece)
			clear(piece)
		}
	})
	if err != nil || reply.Status != http.StatusCreated || !bytes.Equal(reply.Body, want) || len(reply.Header) > 0 {
		t.Errorf("the reply differs: %v", err)
	}
}

func compressed(coding string, body []byte) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Encoding", coding)
		var packer io.WriteCloser = gzip.NewWriter(w)
		if coding == "deflate" {
			packer = zlib.NewWriter(w)
		}
		_, _ = packer.Write(body)
		_ = packer.Close()
	}
}

func TestRecorderDecompresses(t *testing.T) {
	want := bytes.Repeat([]byte("plain "), 100_000)
	for _, coding := range []string{"gzip", "X-Gzip", "deflate", "identity, gzip"} {
		reply, err := record(t, &dispatch.Recorder{Limit: 1 << 20}, compressed(coding, want))
		if err != nil || !bytes.Equal(reply.Body, want) || reply.Lost != "" || len(reply.Header) > 0 {
			t.Errorf("%s: %v", coding, err)
		}
	}
}

func TestABodyThatCannotBeKept(t *testing.T) {
	large := bytes.Repeat([]byte("x"), 3<<20)
	plain := func(w http.ResponseWriter, _ *http.Request) {
		for piece := range slices.Chunk(large, 1000) {
			_, _ = w.Write(piece)
		}
	}
	for name, tc := range map[string]struct {
		limit   int64
		handler http.HandlerFunc
		lost    string
	}{
		"too large":               {1 << 20, plain, "larger than 1 MiB"},
		"no room":                 {1 << 30, plain, "no room"},
		"too large, decompressed": {1 << 20, compressed("gzip", large), "larger than 1 MiB"},
		"no room, decompressed":   {1 << 30, compressed("gzip", large), "no room"},
		"an unknown coding":       {1 << 20, compressed("br", large), "could not be decompressed"},
	} {
		var cancelled bool
		w := &dispatch.Recorder{Limit: tc.limit, Writes: true}
		reply, err := record(t, w, func(w http.ResponseWriter, r *http.Request) {
			tc.handler(w, r)
			cancelled = r.Context().Err() != nil
		})
		if err != nil || cancelled || !strings.Contains(reply.Lost, tc.lost) || len(reply.Body) > 4096 {
			t.Errorf("%s, on a write: error %v, cancelled %t", name, err, cancelled)
		}
		if err := w.Account.Take(dispatch.Usage{Bytes: 4 << 20}); err != nil {
			t.Errorf("%s: the lost body is still charged", name)
		}
		reply, err = record(t, &dispatch.Recorder{Limit: tc.limit}, tc.handler)
		if busy := tc.lost == "no room"; dispatch.Busy(err) != busy || !busy && !strings.Contains(reply.Lost, tc.lost) {
			t.Errorf("%s, on a read: error %v", name, err)
		}
	}
}

func TestAShortReplyIsAnError(t *testing.T) {
	_, err := record(t, &dispatch.Recorder{Limit: 100}, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", "10")
		_, _ = w.Write([]byte("12345"))
	})
	if !errors.Is(err, dispatch.ErrTruncated) {
		t.Errorf("got %v", err)
	}
}
