package dispatch

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/portico/portico/internal/tool"
)

// Errors that end a recording.
var (
	ErrTooLarge  = errors.New("the reply is over the size limit")
	ErrTruncated = errors.New("the reply is shorter than its Content-Length")
)

// Recorder is the ResponseWriter of an inner request. It may be abandoned
// while the handler still writes to it.
type Recorder struct {
	// Account pays for the buffered bytes.
	Account *Account
	// Limit is the size of the largest body.
	Limit int
	// Abort cancels the request's context when the body cannot be kept.
	Abort context.CancelCauseFunc

	ctx    context.Context
	header http.Header

	mu     sync.Mutex
	status int
	size   int
	chunks [][]byte // joined once at the end, which costs less memory than growing one
}

// Serve sends r through h. If r's context ended first, whatever the handler
// wrote after that is a reaction to it, so the error is the context's cause.
func (w *Recorder) Serve(h http.Handler, r *http.Request) (*tool.Reply, error) {
	w.ctx, w.header = r.Context(), http.Header{}
	head := r.Method == http.MethodHead
	h.ServeHTTP(w, r)
	w.WriteHeader(http.StatusOK)

	w.mu.Lock()
	defer w.mu.Unlock()
	if w.ctx.Err() != nil {
		return nil, context.Cause(w.ctx)
	}
	reply := &tool.Reply{Status: w.status, Header: w.header}
	if head || w.status == http.StatusNoContent || w.status == http.StatusNotModified {
		return reply, nil
	}
	// A compressing middleware can leave the length of the plain body behind.
	if length := w.header.Get("Content-Length"); length != "" && w.header.Get("Content-Encoding") == "" {
		if n, _ := strconv.Atoi(length); n > w.size {
			return nil, ErrTruncated
		}
	}
	if len(w.chunks) == 1 {
		reply.Body = w.chunks[0]
	} else {
		reply.Body = bytes.Join(w.chunks, nil)
	}
	w.chunks = nil
	return reply, nil
}

// Abandon drops the body and returns the status that the handler had written,
// or 0. The request's context must have ended, or the handler returned.
func (w *Recorder) Abandon() int {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.chunks = nil
	return w.status
}

// Header implements http.ResponseWriter.
func (w *Recorder) Header() http.Header { return w.header }

// WriteHeader implements http.ResponseWriter.
func (w *Recorder) WriteHeader(status int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.status == 0 && status >= http.StatusOK && w.ctx.Err() == nil {
		w.status = status
	}
}

const maxChunk = 256 << 10

// Write implements http.ResponseWriter.
func (w *Recorder) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.ctx.Err() != nil {
		return 0, context.Cause(w.ctx)
	}
	if w.status == 0 {
		w.status = http.StatusOK
	}
	if w.size+len(p) > w.Limit {
		w.Abort(ErrTooLarge)
		return 0, ErrTooLarge
	}
	rest := p
	if len(w.chunks) > 0 {
		last := &w.chunks[len(w.chunks)-1]
		n := min(len(p), cap(*last)-len(*last))
		*last, rest = append(*last, p[:n]...), p[n:]
	}
	if len(rest) > 0 {
		room := min(w.size, maxChunk) // small writes share chunks of growing size
		if err := w.Account.Grow(int64(max(room, len(rest)))); err != nil {
			w.Abort(err)
			return 0, err
		}
		if len(rest) >= room {
			w.chunks = append(w.chunks, bytes.Clone(rest))
		} else {
			w.chunks = append(w.chunks, append(make([]byte, 0, room), rest...))
		}
	}
	w.size += len(p)
	return len(p), nil
}

// Flush lets a streaming handler run; its reply is shaped when it ends.
func (w *Recorder) Flush() { w.WriteHeader(http.StatusOK) }

// SetReadDeadline lets a handler use http.ResponseController. Only the call's
// own time-out applies.
func (*Recorder) SetReadDeadline(time.Time) error { return nil }

// SetWriteDeadline is like SetReadDeadline.
func (*Recorder) SetWriteDeadline(time.Time) error { return nil }
