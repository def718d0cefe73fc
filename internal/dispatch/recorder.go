package dispatch

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/portico/portico/internal/tool"
)

// ErrTruncated means that a handler stopped before the end of its reply.
var ErrTruncated = errors.New("the reply is shorter than its Content-Length")

// keptStart is how much is kept of a body that cannot be kept whole.
const keptStart = 4 << 10

// stopTime is how long a cancelled read has to return, before its caller is
// answered without it.
const stopTime = time.Second

// Recorder is the ResponseWriter of one inner request.
type Recorder struct {
	// Account pays for the reply.
	Account *Account
	// Limit is the size of the largest body, before and after decompression.
	Limit int64
	// Writes says that the request may change something. A read is cancelled when
	// its body cannot be kept. A write never is, since that could roll it back.
	Writes bool
	// Step says that a function makes the request, so that its reply is not the call's answer.
	Step bool
	// Patient says that a stream may stay open until the call's time-out.
	Patient bool
	// Timeout is how long a write that runs on may be silent.
	Timeout time.Duration

	query string
	ctx   requestContext

	mu      sync.Mutex
	header  http.Header // nil from WriteHeader until the handler asks again
	reply   tool.Reply
	body    *Buffer
	sent    Buffer // the first body, as the handler wrote it
	size    int64
	lost    error       // why the body is being discarded
	aborted bool        // the request was cancelled for that
	overdue *time.Timer // runs from then until the handler returns
	watch   *watch      // nil unless the reply may be a stream
}

// Serve sends r, which it takes over, through h, and returns the reply
// with its body decompressed. A body that cannot be kept is described by
// Reply.Lost, except that a read which finds no room gets the budget's error.
//
// If r's context ended first, whatever the handler wrote after that is a reaction to it,
// so the error is the context's. For a stream that stayed open it is a [*CutReply].
func (w *Recorder) Serve(h http.Handler, r *http.Request) (*tool.Reply, error) {
	ctx := r.Context()
	w.ctx.Context, w.query = ctx, r.URL.RawQuery
	w.sent.Account, w.sent.Limit = w.Account, w.Limit
	w.header, w.body = http.Header{}, &w.sent
	head := r.Method == http.MethodHead
	*r = *r.WithContext(&w.ctx)
	err := w.run(h, r)

	w.mu.Lock()
	defer w.mu.Unlock()
	if w.overdue != nil {
		w.overdue.Stop()
	}
	w.stopWatch()
	if w.watch != nil && w.watch.sequel != nil {
		w.watch.sequel.Err = cmp.Or(w.watch.sequel.Err, err)
	}
	switch {
	case w.watch != nil && w.watch.cut != nil:
		return nil, w.watch.cut
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil && !w.aborted: // a reverse proxy panics when it cannot write
		return nil, err
	case head, w.reply.Status == http.StatusNoContent, w.reply.Status == http.StatusNotModified:
		w.reply.Body = nil
		return &w.reply, nil
	case !w.aborted && w.truncated():
		return nil, ErrTruncated
	}
	w.finishBody()
	w.labelWatch()
	return w.conclude()
}

// Keep holds a reply that is already in memory, such as a function's, to the
// limits that Serve applies.
func (w *Recorder) Keep(reply *tool.Reply) (*tool.Reply, error) {
	w.reply, w.lost = *reply, ErrTooLarge
	if size := int64(len(reply.Body)); size <= w.Limit {
		w.lost = w.Account.Take(Usage{Bytes: Weight * size})
	}
	if w.lost != nil {
		w.reply.Body = bytes.Clone(reply.Body[:min(len(reply.Body), keptStart)])
	}
	return w.conclude()
}

func (w *Recorder) conclude() (*tool.Reply, error) {
	if Busy(w.lost) && !w.Writes {
		return nil, w.lost
	}
	w.reply.Lost = w.explainLoss()
	return &w.reply, nil
}

// run calls the handler, and then does what net/http does after one.
func (w *Recorder) run(h http.Handler, r *http.Request) error {
	body := r.Body
	defer func() {
		w.ctx.cancel()
		_ = body.Close() // it is in memory
		if r.MultipartForm != nil {
			_ = r.MultipartForm.RemoveAll() // as net/http does, with nobody to tell
		}
	}()
	_, err := Guard(func() (struct{}, error) {
		h.ServeHTTP(w, r)
		w.WriteHeader(http.StatusOK)
		return struct{}{}, nil
	})
	return err
}

func (w *Recorder) truncated() bool {
	h := w.reply.Header
	// A compressing middleware can leave the length of the plain body behind.
	if h["Content-Length"] == nil || h["Content-Encoding"] != nil {
		return false
	}
	declared, _ := strconv.ParseInt(h.Get("Content-Length"), 10, 64) // 0 if it is no number
	return declared > w.size
}

func (w *Recorder) finishBody() {
	codings := takeCodings(w.reply.Header)
	if w.lost != nil {
		if codings != nil {
			w.reply.Body = nil
		}
		return
	}
	w.reply.Body = w.body.Bytes()
	if codings == nil || len(w.reply.Body) == 0 {
		return
	}
	defer w.sent.Release()
	w.body = &Buffer{Account: w.Account, Limit: w.Limit}
	err := decompress(w.body, w.reply.Body, codings)
	if err != nil && (w.reply.Ending == tool.Finished || !errors.Is(err, io.ErrUnexpectedEOF)) {
		w.discard(err, nil)
		return
	}
	w.reply.Body = w.body.Bytes()
}

// discard drops the body and keeps only its start. next holds the bytes that could not be added.
func (w *Recorder) discard(cause error, next []byte) {
	start := w.body.Start(keptStart)
	start = append(start, next[:min(len(next), keptStart-len(start))]...)
	w.lost, w.reply.Body = cause, start
	w.body.Release()
}

func (w *Recorder) explainLoss() string {
	switch {
	case w.lost == nil:
		return ""
	case Busy(w.lost):
		return "The server had no room to buffer the API's reply."
	case errors.Is(w.lost, ErrTooLarge):
		return fmt.Sprintf("The API's reply is larger than %d MiB.", w.Limit>>20)
	}
	return fmt.Sprintf("The API's reply could not be decompressed (%.100v).", w.lost)
}

// Release returns the reply's memory to the account, ahead of its Close.
func (w *Recorder) Release() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.body != nil {
		w.body.Release()
	}
}

// Header implements http.ResponseWriter.
func (w *Recorder) Header() http.Header {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.header == nil {
		w.header = w.reply.Header.Clone()
	}
	return w.header
}

// WriteHeader implements http.ResponseWriter.
func (w *Recorder) WriteHeader(status int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.writeHeader(status)
}

// writeHeader also freezes the headers, as net/http does: a change after this point is never sent.
func (w *Recorder) writeHeader(status int) {
	if w.reply.Status == 0 && status >= http.StatusOK && w.ctx.Err() == nil {
		w.reply.Status, w.reply.Header, w.header = status, w.header, nil
	}
}

// Write implements http.ResponseWriter.
func (w *Recorder) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if err := w.ctx.Err(); err != nil {
		return 0, err
	}
	w.writeHeader(http.StatusOK)
	w.size += int64(len(p))
	if w.watch != nil && w.watch.sequel != nil {
		w.watch.sequel.keep(p)
	}
	if w.lost != nil {
		return len(p), nil
	}
	n, err := w.body.Write(p)
	if err == nil {
		return n, nil
	}
	w.discard(err, p[n:])
	if w.Writes {
		return len(p), nil
	}
	w.abort()
	return n, err
}

// abort cancels a read whose body is lost. A handler that ignores that, and the
// errors of Write, does not keep its caller waiting for the time-out.
func (w *Recorder) abort() {
	w.aborted = true
	w.ctx.cancel()
	cause := w.lost
	if !Busy(cause) {
		cause = &tool.VisibleError{Message: w.explainLoss()}
	}
	w.overdue = time.AfterFunc(stopTime, func() { w.Account.giveUp(cause) })
}

// Flush lets a streaming handler run. Its reply is returned when it ends, or early if it stays open.
func (w *Recorder) Flush() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.writeHeader(http.StatusOK)
	if w.ctx.Err() == nil {
		w.startWatch()
	}
}

// SetReadDeadline lets a handler use http.ResponseController. Only the call's
// own time-out applies.
func (*Recorder) SetReadDeadline(time.Time) error { return nil }

// SetWriteDeadline is like SetReadDeadline.
func (*Recorder) SetWriteDeadline(time.Time) error { return nil }

// EnableFullDuplex has nothing to do, since the request's body is in memory.
func (*Recorder) EnableFullDuplex() error { return nil }
