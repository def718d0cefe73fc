//go:build linux

package soak

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httputil"
	"strings"
	"testing"
	"time"

	"github.com/portico/portico/mcpapi"
)

func nested(levels int) string { return strings.Repeat("[", levels) + strings.Repeat("]", levels) }

// postForEver sends a body with no end. http.Client could report the failed
// write in place of the answer that caused it.
func (e endpoint) postForEver(path, contentType string) (status int, answer string) {
	address := strings.TrimPrefix(e.Origin, "http://")
	conn, err := net.Dial("tcp", address)
	check(e.t, err)
	defer conn.Close()
	go func() {
		_, err := fmt.Fprintf(conn, "POST %s HTTP/1.1\r\nHost: %s\r\nAuthorization: Bearer owner\r\nContent-Type: %s\r\nTransfer-Encoding: chunked\r\n\r\n", path, address, contentType)
		for body, chunk := httputil.NewChunkedWriter(conn), bytes.Repeat([]byte(" "), 64<<10); err == nil; {
			_, err = body.Write(chunk)
		}
	}()
	res, err := http.ReadResponse(bufio.NewReader(conn), nil)
	check(e.t, err)
	defer res.Body.Close()
	body, err := io.ReadAll(res.Body)
	check(e.t, err)
	return res.StatusCode, string(body)
}

func TestRequestLimits(t *testing.T) {
	for _, c := range []struct {
		name, path, contentType string
		status                  int
		words                   string
	}{
		{"body", "/mcp", "application/json", http.StatusRequestEntityTooLarge, "larger than 4194304 bytes"},
		{"token_body", "/oauth/token", "application/x-www-form-urlencoded", http.StatusRequestEntityTooLarge, "32 K"},
		{"revocation_body", "/oauth/revoke", "application/x-www-form-urlencoded", http.StatusRequestEntityTooLarge, "32 K"},
		{"registration_body", "/oauth/register", "application/json", http.StatusRequestEntityTooLarge, "32 K"},
	} {
		capped(t, c.name, func(t *testing.T) {
			status, answer := newEndpoint(t, mcpapi.Limits{}, succeed).postForEver(c.path, c.contentType)
			says(t, answer, c.words)
			if status != c.status {
				t.Errorf("the status is %d, want %d", status, c.status)
			}
		})
	}
	capped(t, "nesting", func(t *testing.T) {
		e := newEndpoint(t, mcpapi.Limits{}, succeed)
		if r := e.run(nested(62)); !r.OK() {
			t.Errorf("at the limit: %v", r)
		}
		says(t, e.run(nested(63)).Text(), "64 levels")
		// As deep as the body's limit allows, which the protocol's own parser refuses.
		r, err := e.Post(t.Context(), "/mcp", "application/json", strings.NewReader(
			`{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "run", "arguments": {"requestBody": `+nested(2_000_000)+`}}}`))
		check(t, err)
		says(t, r.Text(), "depth")
	})
	capped(t, "values", func(t *testing.T) {
		e := newEndpoint(t, mcpapi.Limits{}, succeed)
		says(t, e.run("["+strings.Repeat("0,", 300_000)+"0]").Text(), "100000 values")
		says(t, e.run("["+strings.Repeat("0,", 2_000_000)+"0]").Text(), "100000 values")
	})
}

func TestReplyLimits(t *testing.T) {
	for _, c := range []struct {
		name, words string
		handler     http.HandlerFunc
	}{
		{"endless", "larger than 32 MiB", func(w http.ResponseWriter, _ *http.Request) { stream(w, 4<<10, 0) }},
		{"endless_despite_errors", "larger than 32 MiB", func(w http.ResponseWriter, _ *http.Request) {
			for chunk := make([]byte, 16<<20); ; time.Sleep(time.Microsecond) {
				_, _ = w.Write(chunk)
			}
		}},
		{"gzip", "larger than 32 MiB", func(w http.ResponseWriter, _ *http.Request) {
			var megabyte bytes.Buffer
			z := gzip.NewWriter(&megabyte)
			_, _ = z.Write(make([]byte, 1<<20))
			_ = z.Close()
			w.Header().Set("Content-Encoding", "gzip")
			_, _ = w.Write(bytes.Repeat(megabyte.Bytes(), 8<<10)) // members join, to 8 GiB
		}},
		{"nesting", "500", func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			_, _ = io.WriteString(w, nested(15_000_000))
		}},
		{"file", "5 MiB", func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "image/png")
			_, _ = w.Write(make([]byte, 30<<20))
		}},
	} {
		capped(t, c.name, func(t *testing.T) {
			r := newEndpoint(t, mcpapi.Limits{}, c.handler).run("1")
			says(t, r.Text(), c.words)
			if !r.Result.IsError {
				t.Errorf("not a tool error: %v", r)
			}
		})
	}
}
