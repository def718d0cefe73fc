package mcpapi

import (
	"context"
	"errors"
	"io"

	"github.com/portico/portico/internal/site"
	"github.com/portico/portico/internal/stdio"
)

// ServeStdio serves one client on a pair of streams, such as os.Stdin and
// os.Stdout, until ctx ends, or in has ended and its requests are answered. A
// stream carries no credential, so the server must have NoAuth set, and a
// PublicURL for its inner requests.
func (s *Server) ServeStdio(ctx context.Context, in io.ReadCloser, out io.Writer) error {
	here, err := site.Parse(s.config.PublicURL)
	if err != nil || !s.config.NoAuth {
		return errors.New("mcpapi: ServeStdio needs a server with NoAuth and PublicURL")
	}
	conn := s.newConnection(here, anonymous(here), s.tools.defaults, "stdio")
	return s.sdk.Run(conn.attach(ctx), stdio.Transport{In: in, Out: out, Payloads: conn.payloads})
}
