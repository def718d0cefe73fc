package mcpapi

import (
	"context"
	"errors"
	"io"

	"github.com/portico/portico/internal/dispatch"
	"github.com/portico/portico/internal/site"
	"github.com/portico/portico/internal/wire"
)

// ServeStdio serves one client on a pair of streams, such as os.Stdin and
// os.Stdout. A stream carries no credential, so the server must have NoAuth set.
// It also needs a PublicURL, for its inner requests.
//
// It returns when ctx or in has ended and every request is answered. When ctx
// ends, read-only calls are cancelled, and calls that write run to their end. A
// write whose reply is a stream can still be running after its answer:
// [Server.Close] waits for it.
//
// Go ends a program that writes to a closed os.Stdout. Call
// signal.Ignore(syscall.SIGPIPE) so that a write can finish after its client has
// gone.
func (s *Server) ServeStdio(ctx context.Context, in io.ReadCloser, out io.Writer) error {
	here, err := site.Parse(s.config.PublicURL)
	if err != nil || !s.config.NoAuth {
		return errors.New("mcpapi: ServeStdio needs a server with NoAuth and PublicURL")
	}
	conn := s.newConnection(here, anonymous(here), s.tools.defaults, "stdio")
	transport := &wire.Stdio{
		In: in, Out: out, MaxBytes: s.config.Limits.RequestBytes,
		// Leave room for calls over the limit, since refusing them also takes a moment.
		MaxRequests: 2 * s.config.Limits.CallerCalls,
		Handle: func(ctx context.Context, m *wire.Message, client wire.Notifier) wire.Answer {
			x := s.newExchange(conn)
			defer x.account.Close()
			if err := x.account.Take(dispatch.Usage{Bytes: dispatch.Weight * int64(m.Size)}); err != nil {
				return busy(err)
			}
			x.message, x.client = m, client
			return s.answer(ctx, x)
		},
	}
	return transport.Serve(ctx)
}
