package mcpapi

import (
	"context"
	"errors"
	"io"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/portico/portico/internal/site"
	"github.com/portico/portico/internal/splice"
)

// ServeStdio serves one client on a pair of streams, such as os.Stdin and
// os.Stdout, until in ends or ctx does. A stream carries no credential, so the
// server must have NoAuth set, and a PublicURL for its inner requests.
func (s *Server) ServeStdio(ctx context.Context, in io.ReadCloser, out io.Writer) error {
	here, err := site.Parse(s.config.PublicURL)
	if err != nil || !s.config.NoAuth {
		return errors.New("mcpapi: ServeStdio needs a server with NoAuth and PublicURL")
	}
	conn := s.newConnection(here, anonymous(here), s.tools.defaults, "stdio")
	return s.sdk.Run(conn.attach(ctx), &mcp.IOTransport{Reader: in, Writer: lineWriter{out, conn.payloads}})
}

// lineWriter fills the placeholders of each message, which the SDK writes whole.
type lineWriter struct {
	out      io.Writer
	payloads *splice.Table
}

func (w lineWriter) Write(message []byte) (int, error) {
	return len(message), w.payloads.Write(w.out, message, nil)
}

func (lineWriter) Close() error { return nil }
