package mcpapi

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/portico/portico/internal/dispatch"
	"github.com/portico/portico/internal/problem"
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

	forSDK := r.WithContext(conn.attach(r.Context()))
	forSDK.Body = io.NopCloser(bytes.NewReader(body))
	// The SDK insists that the client accept event streams, which it is never sent.
	if accept := r.Header.Get("Accept"); !strings.Contains(accept, "text/event-stream") {
		forSDK.Header = r.Header.Clone()
		forSDK.Header.Add("Accept", "text/event-stream")
		if accept == "" {
			forSDK.Header.Add("Accept", "application/json")
		}
	}
	s.transport.ServeHTTP(x, forSDK)

	if x.stepUp.Load() {
		w.Header().Set("WWW-Authenticate", stepUpChallenge(r, conn))
		x.status = http.StatusForbidden
	}
	_ = conn.payloads.Write(w, x.answer, func(size int) { // fails only if the client has gone
		w.Header().Set("Content-Length", strconv.Itoa(size))
		w.WriteHeader(x.status)
	})
}

// readBody returns the one message in the request, or has refused it.
func (s *Server) readBody(w http.ResponseWriter, x *exchange) ([]byte, bool) {
	r, limit := x.request, s.config.Limits.RequestBytes
	var body []byte
	var err error
	switch {
	case r.ContentLength > limit:
		err = &http.MaxBytesError{Limit: limit}
	case r.Body != nil:
		body, err = io.ReadAll(x.account.Reader(http.MaxBytesReader(w, r.Body, limit)))
	}
	_, tooLarge := errors.AsType[*http.MaxBytesError](err)
	switch {
	case tooLarge:
		problem.Write(w, http.StatusRequestEntityTooLarge, fmt.Sprintf("the request is larger than %d bytes", limit))
	case busy(err):
		w.Header().Set("Retry-After", "1")
		problem.Write(w, http.StatusTooManyRequests, err.Error())
	case err != nil:
		problem.Write(w, http.StatusBadRequest, "the request's body could not be read")
	case bytes.HasPrefix(bytes.TrimSpace(body), []byte("[")):
		// The SDK would run a batch for a client that names no version.
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(http.StatusBadRequest)
		_, _ = io.WriteString(w, `{"jsonrpc":"2.0","id":null,"error":{"code":-32600,"message":"JSON-RPC batches are not supported: send one message in each request"}}`)
	default:
		return body, true
	}
	return nil, false
}

// How long a client has to read an answer.
const answerTime = 30 * time.Second

// extendDeadline keeps the host's WriteTimeout from cutting the answer off, and
// returns how long a call may take.
func (s *Server) extendDeadline(w http.ResponseWriter, r *http.Request) time.Duration {
	timeout := s.config.Limits.Timeout
	if http.NewResponseController(w).SetWriteDeadline(time.Now().Add(timeout+answerTime)) == nil {
		return timeout
	}
	// A middleware in front hides the connection. Ending the call early at
	// least tells the model what happened.
	if server, ok := r.Context().Value(http.ServerContextKey).(*http.Server); ok && server.WriteTimeout > 0 {
		return min(timeout, server.WriteTimeout*9/10)
	}
	return timeout
}
