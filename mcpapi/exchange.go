package mcpapi

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/portico/portico/internal/dispatch"
)

// exchange is one authenticated HTTP request. It is also the SDK's
// ResponseWriter: the SDK's short answer is held until the SDK is done, so that
// its status can change and its placeholders be filled.
type exchange struct {
	request   *http.Request
	forwarded []string         // the headers that hold the host's own credential
	account   dispatch.Account // pays for the request's body and the API's reply
	timeout   time.Duration
	stepUp    atomic.Bool // more scope would have let the call succeed

	header http.Header
	status int
	answer []byte
}

func (x *exchange) Header() http.Header    { return x.header }
func (x *exchange) WriteHeader(status int) { x.status = status }
func (x *exchange) Flush()                 {}

func (x *exchange) Write(p []byte) (int, error) {
	x.answer = append(x.answer, p...)
	return len(p), nil
}

// exchange has the SDK answer the request.
func (s *Server) exchange(w http.ResponseWriter, conn *connection) {
	x, r := conn.http, conn.http.request
	x.header, x.status = w.Header(), http.StatusOK
	x.account.Budget, x.account.Caller = s.budget, conn.key
	defer x.account.Close()
	body, ok := s.readBody(w, x)
	if !ok {
		return
	}
	x.timeout = s.extendDeadline(w, r)

	s.answer(conn.attach(r.Context()), x, body)
	if x.stepUp.Load() {
		w.Header().Set("WWW-Authenticate", stepUpChallenge(r, conn))
		x.status = http.StatusForbidden
	}
	_ = conn.payloads.Write(w, x.answer, func(size int) { // fails only if the client has gone
		if size > socketBuffer { // a client that stops reading must not hold the reply for ever
			_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(answerTime))
		}
		w.Header().Set("Content-Length", strconv.Itoa(size))
		w.WriteHeader(x.status)
	})
}

// answer leaves the SDK's answer in x.
func (s *Server) answer(ctx context.Context, x *exchange, body []byte) {
	r := x.request
	accept := r.Header.Get("Accept")
	if takesJSON := accept == "" || accept == "*/*" || strings.HasPrefix(accept+",", "application/json,"); takesJSON && !s.plain {
		var ok bool
		if x.answer, ok = s.lanes.Call(ctx, r, body); ok {
			x.header["Content-Type"], x.header["Cache-Control"] = []string{"application/json"}, []string{"no-cache, no-transform"}
			return
		}
	}
	r = r.WithContext(ctx)
	r.Body = io.NopCloser(bytes.NewReader(body))
	// The SDK insists that the client accept event streams, which it is never sent.
	if !strings.Contains(accept, "text/event-stream") {
		r.Header = r.Header.Clone()
		r.Header.Add("Accept", "text/event-stream")
		if accept == "" {
			r.Header.Add("Accept", "application/json")
		}
	}
	s.transport.ServeHTTP(x, r)
}

const (
	answerTime   = 30 * time.Second // that a client has to read an answer
	socketBuffer = 64 << 10         // an answer that fits is written without waiting
)

// extendDeadline keeps the host's WriteTimeout from cutting the answer off, and
// returns how long a call may take.
func (s *Server) extendDeadline(w http.ResponseWriter, r *http.Request) time.Duration {
	timeout := s.config.Limits.Timeout
	server, _ := r.Context().Value(http.ServerContextKey).(*http.Server)
	if server == nil || server.WriteTimeout <= 0 ||
		http.NewResponseController(w).SetWriteDeadline(time.Now().Add(timeout+answerTime)) == nil {
		return timeout
	}
	// A middleware in front hides the connection. Ending the call early at
	// least tells the model what happened.
	return min(timeout, server.WriteTimeout*9/10)
}
