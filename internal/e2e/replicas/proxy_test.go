//go:build linux

package replicas

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httputil"
	"sync/atomic"
	"testing"
)

// roundRobin sends each request to the other replica than the last, and names
// it in the reply's Replica header. As a load balancer does, it passes a
// request on if its replica cannot be reached.
func (c *cluster) roundRobin(t *testing.T) http.Handler {
	direct := &http.Transport{MaxIdleConnsPerHost: 64}
	t.Cleanup(direct.CloseIdleConnections)
	var turn atomic.Int64
	return &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) { r.SetXForwarded() },
		Transport: transportFunc(func(r *http.Request) (res *http.Response, err error) {
			var body []byte
			if r.Body != nil {
				if body, err = io.ReadAll(r.Body); err != nil {
					return nil, err
				}
			}
			for first, n := turn.Add(1), int64(0); n < 2; n++ {
				attempt := r.Clone(r.Context())
				attempt.URL.Scheme, attempt.URL.Host = "http", c.replicas[(first+n)%2].address
				if r.Body != nil {
					attempt.Body = io.NopCloser(bytes.NewReader(body))
				}
				if res, err = whole(direct.RoundTrip(attempt)); err == nil {
					res.Header.Set("Replica", attempt.URL.Host)
					break
				}
			}
			return res, err
		}),
	}
}

// whole reads a reply to its end, which a replica that is killed may not send.
func whole(res *http.Response, err error) (*http.Response, error) {
	if err != nil {
		return nil, err
	}
	defer res.Body.Close()
	body, err := io.ReadAll(res.Body)
	res.Body = io.NopCloser(bytes.NewReader(body))
	return res, err
}

type transportFunc func(*http.Request) (*http.Response, error)

func (f transportFunc) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }
