package mcpapi

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strconv"

	"go.opentelemetry.io/otel/propagation"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/internal/argument"
	"github.com/portico/portico/internal/dispatch"
	"github.com/portico/portico/internal/request"
	"github.com/portico/portico/internal/result"
	"github.com/portico/portico/internal/tool"
)

// copiedHeaders returns the headers that an inner request keeps.
func copiedHeaders(extra []string) map[string]bool {
	copied := map[string]bool{}
	for _, name := range slices.Concat(extra, []string{
		"Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto", "X-Real-IP", "CF-Connecting-IP", "True-Client-IP",
		"X-Request-ID", "X-Correlation-ID", "Request-ID", "X-Amzn-Trace-Id", "X-Cloud-Trace-Context", "Tracestate", "Baggage", "User-Agent",
	}) {
		copied[http.CanonicalHeaderKey(name)] = true
	}
	return copied
}

// build returns the request as a server would hand it to a handler.
func (j *job) build(ctx context.Context, b *request.Builder, args argument.Values) (*http.Request, error) {
	built, err := b.Build(args, j.conn.site.Host)
	if err != nil {
		return nil, err
	}
	here := j.conn.site
	r := (&http.Request{
		Method: built.Method, URL: built.URL, RequestURI: built.URL.RequestURI(), Host: here.Host,
		Proto: "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1,
		Header: built.Header, Body: http.NoBody, RemoteAddr: "127.0.0.1:0",
	}).WithContext(ctx)
	r.URL.Scheme, r.URL.Host = here.Scheme, here.Host
	if here.Scheme == "https" {
		// Not the outer state, whose client certificate is a credential.
		r.TLS = &tls.ConnectionState{HandshakeComplete: true, ServerName: hostname(here.Host)}
	}
	if len(built.Body) > 0 {
		r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(built.Body)), int64(len(built.Body))
		r.Header.Set("Content-Length", strconv.Itoa(len(built.Body)))
	}
	if j.conn.http != nil {
		j.copyHeaders(r, j.conn.http)
	}
	propagation.TraceContext{}.Inject(ctx, propagation.HeaderCarrier(r.Header))
	return r, nil
}

var (
	forwardedHost  = regexp.MustCompile(`(?i)\bhost\s*=\s*("[^"]*"|[^;,]*)`)
	forwardedProto = regexp.MustCompile(`(?i)\bproto\s*=\s*"?[a-z]*"?`)
)

func (j *job) copyHeaders(r *http.Request, outer *exchange) {
	r.RemoteAddr = outer.request.RemoteAddr
	for name, values := range outer.request.Header {
		if !j.server.copied[name] || r.Header[name] != nil {
			continue
		}
		values = slices.Clone(values)
		// A host that finds its tenant from these must find the caller's own.
		switch name {
		case "X-Forwarded-Host":
			values = []string{r.Host}
		case "X-Forwarded-Proto":
			values = []string{r.URL.Scheme}
		case "Forwarded":
			for i, value := range values {
				value = forwardedProto.ReplaceAllLiteralString(value, "proto="+r.URL.Scheme)
				values[i] = forwardedHost.ReplaceAllLiteralString(value, `host="`+r.Host+`"`)
			}
		}
		r.Header[name] = values
	}
	for _, name := range outer.forwarded {
		if values := outer.request.Header.Values(name); len(values) > 0 && http.CanonicalHeaderKey(name) != "Cookie" {
			r.Header[http.CanonicalHeaderKey(name)] = slices.Clone(values)
		}
	}
}

// send passes r through the host's handler chain.
func (j *job) send(r *http.Request, w *dispatch.Recorder) (*tool.Reply, error) {
	c := &j.server.config
	if c.Delegate != nil && (j.conn.http == nil || j.conn.http.forwarded == nil) {
		err := c.Delegate(r, j.conn.identity)
		if refusal, ok := errors.AsType[*caller.RefusedError](err); ok {
			return nil, &tool.VisibleError{Message: "The call was refused: " + refusal.Reason}
		}
		if err != nil {
			return nil, fmt.Errorf("the Delegate function failed: %w", err)
		}
	}
	if err := j.start(r.Context()); err != nil {
		return nil, err
	}
	w.Account, w.Limit, w.Abort = j.account, result.MaxReplyBytes, j.abort
	return w.Serve(c.API, r)
}
