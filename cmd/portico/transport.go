package main

import (
	"cmp"
	"errors"
	"io"
	"net"
	"net/http"

	"github.com/portico/portico/internal/inproc"
)

// writeOnce is a transport that never sends a write twice.
//
// An [http.Transport] resends a request that it takes to be harmless: on HTTP/1.1 a GET, or one with an
// Idempotency-Key, whose reused connection drops; on HTTP/2 any request after some stream errors. It cannot
// resend a body that it has no way to read again. So a write with a body shares the pool with the reads, and a
// write without one gets a connection of its own, on which nothing is retried.
type writeOnce struct{ pool *http.Transport }

func (t writeOnce) RoundTrip(r *http.Request) (*http.Response, error) {
	if !inproc.Writes(r.Context()) {
		return t.pool.RoundTrip(r)
	}
	if r.Body != nil && r.Body != http.NoBody {
		once := *r
		once.GetBody = nil
		return t.pool.RoundTrip(&once)
	}
	address := net.JoinHostPort(r.URL.Hostname(), cmp.Or(r.URL.Port(), defaultPorts[r.URL.Scheme]))
	conn, err := t.pool.NewClientConn(r.Context(), r.URL.Scheme, address)
	if err != nil {
		return nil, err
	}
	res, err := conn.RoundTrip(r)
	if err != nil {
		conn.Close()
		return nil, err
	}
	res.Body = lastBody{res.Body, conn}
	return res, nil
}

var defaultPorts = map[string]string{"http": "80", "https": "443"}

// lastBody is the body of a connection's only response. Closing it closes the connection.
type lastBody struct {
	io.ReadCloser
	conn *http.ClientConn
}

func (b lastBody) Close() error { return errors.Join(b.ReadCloser.Close(), b.conn.Close()) }
