package wire

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"sync"

	"golang.org/x/sync/errgroup"
)

// Stdio serves one client on a pair of streams, with one message on each line.
type Stdio struct {
	In  io.ReadCloser
	Out io.Writer
	// MaxBytes is the size of the largest message. A longer line is refused and skipped.
	MaxBytes int64
	// MaxRequests is how many requests are served at once. Further lines wait.
	MaxRequests int
	// Handle answers a message. Its context ends if the client cancels the request.
	Handle func(ctx context.Context, m *Message, client Notifier) Answer

	version string // of the last handshake

	mu       sync.Mutex // guards Out too
	running  map[string]context.CancelCauseFunc
	writeErr error
}

// Serve returns when ctx or the input has ended and every request is answered.
// A faulty line gets an error and serving continues.
func (s *Stdio) Serve(ctx context.Context) error {
	s.version, s.running = assumedVersion, map[string]context.CancelCauseFunc{}
	var requests errgroup.Group
	requests.SetLimit(s.MaxRequests)
	err := s.receive(ctx, &requests)
	_ = requests.Wait() // no request returns an error
	return cmp.Or(s.writeErr, err)
}

func (s *Stdio) receive(ctx context.Context, requests *errgroup.Group) error {
	defer s.In.Close()
	// Closing a terminal or a pipe does not always end a read that has begun.
	lines, stop := make(chan line), make(chan struct{})
	defer close(stop)
	go s.readLines(lines, stop)
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case next := <-lines:
			s.serveLine(ctx, next, requests)
			if errors.Is(next.err, io.EOF) {
				return nil
			}
			if next.err != nil {
				return next.err
			}
		}
	}
}

type line struct {
	data    []byte
	tooLong bool // data is only its start
	err     error
}

func (s *Stdio) readLines(lines chan<- line, stop <-chan struct{}) {
	in := bufio.NewReaderSize(s.In, 64<<10)
	for {
		next := s.readLine(in)
		select {
		case lines <- next:
		case <-stop:
			return
		}
		if next.err != nil {
			return
		}
	}
}

func (s *Stdio) readLine(in *bufio.Reader) line {
	var l line
	for more := true; more && l.err == nil; {
		var piece []byte
		piece, more, l.err = in.ReadLine()
		room := s.MaxBytes - int64(len(l.data))
		l.data = append(l.data, piece[:min(int64(len(piece)), room)]...)
		l.tooLong = l.tooLong || int64(len(piece)) > room
	}
	return l
}

func (s *Stdio) serveLine(ctx context.Context, l line, requests *errgroup.Group) {
	if l.tooLong {
		err := Errorf(CodeInvalidRequest, "the request is larger than %d bytes", s.MaxBytes)
		s.answer(idOf(l.data), Answer{Error: err})
		return
	}
	if len(bytes.TrimSpace(l.data)) == 0 {
		return
	}
	m, err := Parse(l.data)
	if err == nil {
		m.Version = cmp.Or(m.Meta.Version, s.version)
		err = m.checkVersion()
	}
	switch {
	case err != nil:
		s.answer(m.ID, Answer{Error: err})
	case m.Method == "initialize":
		s.shakeHands(ctx, m)
	case m.IsRequest():
		s.start(ctx, m, requests)
	case m.Method != "":
		s.cancel(m)
		s.Handle(ctx, m, s)
	}
}

// shakeHands answers the handshake before the next line is read, because it sets the version for
// that line.
func (s *Stdio) shakeHands(ctx context.Context, m *Message) {
	a := s.Handle(ctx, m, s)
	s.answer(m.ID, a)
	var agreed struct {
		Version string `json:"protocolVersion"`
	}
	if a.Error == nil && json.Unmarshal(a.Result(nil), &agreed) == nil {
		s.version = agreed.Version
	}
}

var errCancelled = errors.New("the client cancelled the request")

func (s *Stdio) start(ctx context.Context, m *Message, requests *errgroup.Group) {
	ctx, cancel := context.WithCancelCause(ctx)
	s.mu.Lock()
	s.running[string(m.ID)] = cancel
	s.mu.Unlock()
	requests.Go(func() error {
		defer cancel(nil)
		a := s.Handle(ctx, m, untilCancelled{s, ctx})
		s.mu.Lock()
		delete(s.running, string(m.ID))
		s.mu.Unlock()
		if !cancelled(ctx) {
			s.answer(m.ID, a)
		}
		return nil
	})
}

func cancelled(ctx context.Context) bool { return errors.Is(context.Cause(ctx), errCancelled) }

// untilCancelled drops the notifications of a request once the client has cancelled it.
type untilCancelled struct {
	*Stdio
	ctx context.Context
}

func (n untilCancelled) Notify(method string, params []byte) {
	if !cancelled(n.ctx) {
		n.Stdio.Notify(method, params)
	}
}

func (s *Stdio) cancel(notification *Message) {
	s.mu.Lock()
	defer s.mu.Unlock()
	cancel := s.running[string(notification.RequestID)]
	if cancel != nil && notification.Method == "notifications/cancelled" {
		cancel(errCancelled)
	}
}

// Streams implements [Notifier].
func (*Stdio) Streams() bool { return true }

// Notify implements [Notifier].
func (s *Stdio) Notify(method string, params []byte) {
	s.write(func(dst []byte) []byte { return appendNotification(dst, method, params) })
}

func (s *Stdio) answer(id []byte, a Answer) {
	s.write(func(dst []byte) []byte { return appendAnswer(dst, id, a) })
}

func (s *Stdio) write(appendMessage func(dst []byte) []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	withBuffer(func(out []byte) []byte {
		out = append(appendMessage(out), '\n')
		_, err := s.Out.Write(out)
		s.writeErr = cmp.Or(s.writeErr, err)
		return out
	})
}
