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
	"github.com/portico/portico/internal/dispatch"
	"github.com/portico/portico/internal/request"
	"github.com/portico/portico/internal/tool"
)

// copiedHeaders returns the headers that an inner request keeps.
func copiedHeaders(extra []string) map[string]bool {
	copied := map[string]bool{}
	for _, name := range slices.Concat(extra, []string{
		"Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto", "X-Forwarded-Prefix",
		"X-Real-IP", "CF-Connecting-IP", "True-Client-IP", "X-Request-ID",
		"X-Correlation-ID", "Request-ID", "X-Amzn-Trace-Id", "X-Cloud-Trace-Context", "User-Agent",
	}) {
		copied[http.CanonicalHeaderKey(name)] = true
	}
	return copied
}

// send passes t's request through the host's handler chain.
func (j *job) send(
	ctx context.Context, t *tool.Tool, built *request.Request, w *dispatch.Recorder,
) (*tool.Reply, error) {
	if err := j.addSitePath(t, built); err != nil {
		return nil, err
	}
	c, r := &j.server.config, j.newRequest(ctx, built)
	if c.Delegate != nil && j.forwarded == nil {
		err := c.Delegate(r, j.identity)
		if refusal, ok := errors.AsType[*caller.RefusedError](err); ok {
			return nil, &tool.VisibleError{Message: "The call was refused: " + refusal.Reason}
		}
		if err != nil {
			return nil, fmt.Errorf("the Delegate function failed: %w", err)
		}
	}
	if err := j.start(ctx); err != nil {
		return nil, err
	}
	if j.site.Path == "" {
		return w.Serve(c.API, r)
	}
	path := r.URL.Path // which the handler may change
	reply, err := w.Serve(c.API, r)
	if err == nil {
		j.server.adviseOnPath(ctx, j.site, path, reply.Status)
	}
	return reply, err
}

// newRequest returns the request as a server would hand it to a handler.
func (j *job) newRequest(ctx context.Context, built *request.Request) *http.Request {
	here := j.site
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
	if j.request != nil {
		j.copyHeaders(r)
	}
	// These come from the context, so that a tracestate stays with its own traceparent.
	propagation.TraceContext{}.Inject(ctx, propagation.HeaderCarrier(r.Header))
	propagation.Baggage{}.Inject(ctx, propagation.HeaderCarrier(r.Header))
	return r
}

var (
	forwardedHost  = regexp.MustCompile(`(?i)\bhost\s*=\s*("[^"]*"|[^;,]*)`)
	forwardedProto = regexp.MustCompile(`(?i)\bproto\s*=\s*"?[a-z]*"?`)
)

func (j *job) copyHeaders(r *http.Request) {
	r.RemoteAddr = j.request.RemoteAddr
	for name, values := range j.request.Header {
		if !j.server.copied[name] || r.Header[name] != nil {
			continue
		}
		values = slices.Clone(values)
		// A host may find its tenant from these headers, so they must name the caller's own site.
		switch name {
		case "X-Forwarded-Host":
			values = []string{r.Host}
		case "X-Forwarded-Proto":
			values = []string{r.URL.Scheme}
		case "X-Forwarded-Prefix":
			values = []string{j.site.Path}
		case "Forwarded":
			for i, value := range values {
				value = forwardedProto.ReplaceAllLiteralString(value, "proto="+r.URL.Scheme)
				values[i] = forwardedHost.ReplaceAllLiteralString(value, `host="`+r.Host+`"`)
			}
		}
		r.Header[name] = values
	}
	for _, name := range j.forwarded {
		if values := j.request.Header.Values(name); len(values) > 0 && http.CanonicalHeaderKey(name) != "Cookie" {
			r.Header[http.CanonicalHeaderKey(name)] = slices.Clone(values)
		}
	}
}
