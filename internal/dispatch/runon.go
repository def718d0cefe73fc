package dispatch

import (
	"errors"
	"time"

	"github.com/portico/portico/internal/tool"
)

// keptEnd is how much is kept of the end of a stream that runs on.
const keptEnd = 16 << 10

// Why a write that ran on was cancelled.
var (
	errSilent   = errors.New("it was cancelled, because its stream was silent for a whole time-out")
	errOverlong = errors.New("it was cancelled, because it ran for as long as any call may")
	errClosing  = errors.New("it was cancelled, because the server is closing")
)

// Sequel is the outcome of a write that kept running after its caller was told that the stream is
// still open.
type Sequel struct {
	// End is the end of the body, which may start within a line. It is empty if the body is compressed.
	End []byte
	// Err says that the handler panicked or was cancelled.
	Err error

	compressed bool
	closing    time.Duration // since the budget's Close was called
}

// Sequel returns nil unless the request was a write that ran on. Call it after Serve has returned.
func (w *Recorder) Sequel() *Sequel {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.watch == nil {
		return nil
	}
	return w.watch.sequel
}

func (s *Sequel) keep(p []byte) {
	if s.compressed {
		return
	}
	s.End = append(s.End, p[max(len(p)-keptEnd, 0):]...)
	if len(s.End) > 2*keptEnd {
		s.End = append(s.End[:0], s.End[len(s.End)-keptEnd:]...)
	}
}

// superviseWrite checks on a write that is still running after its answer. The time-out no longer
// limits its total duration.
func (w *Recorder) superviseWrite() {
	s := w.watch
	if w.Account.Budget.isClosing() {
		s.sequel.closing += watchInterval
	}
	switch {
	case s.silent >= w.Timeout:
		s.sequel.Err = errSilent
	case s.open >= tool.MaxTimeout:
		s.sequel.Err = errOverlong
	case s.sequel.closing >= w.Timeout:
		s.sequel.Err = errClosing
	default:
		s.timer.Reset(watchInterval)
		return
	}
	w.ctx.cancel()
}

func (b *Budget) isClosing() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.drained != nil
}
