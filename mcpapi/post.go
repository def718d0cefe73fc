package mcpapi

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"sync"
	"time"

	"github.com/portico/portico/internal/dispatch"
	"github.com/portico/portico/internal/site"
	"github.com/portico/portico/internal/wire"
)

// servePost answers an authenticated HTTP request.
func (s *Server) servePost(w http.ResponseWriter, r *http.Request, conn *connection) {
	post := wire.Accept(w, r)
	if post == nil {
		return
	}
	x := s.newExchange(conn)
	defer x.account.Close()
	body, err := s.readBody(w, r, &x.account)
	if err != nil {
		s.refuseBody(w, err)
		return
	}
	x.message, x.client, x.response = post.Read(body), post, w
	if x.message == nil {
		return
	}
	post.Answer(x.message, s.answer(r.Context(), x))
}

// readBody gives the client [wire.TransferTime] to send its message, since an
// unfinished one holds memory that others need.
func (s *Server) readBody(w http.ResponseWriter, r *http.Request, account *dispatch.Account) ([]byte, error) {
	limit := s.config.Limits.RequestBytes
	if r.ContentLength > limit {
		return nil, dispatch.ErrTooLarge
	}
	if r.Body == nil {
		return nil, nil
	}
	body := &dispatch.Buffer{Account: account, Limit: limit, Expected: r.ContentLength}
	var expiry sync.WaitGroup
	expiry.Add(1)
	timer := time.AfterFunc(wire.TransferTime, func() {
		defer expiry.Done()
		// Free the memory here, in case a middleware hides the connection and the next line has no
		// effect.
		body.Release()
		_ = http.NewResponseController(w).SetReadDeadline(time.Now())
	})
	_, err := body.ReadFrom(r.Body)
	if !timer.Stop() {
		expiry.Wait()
		return nil, os.ErrDeadlineExceeded
	}
	if err != nil {
		return nil, err
	}
	return body.Bytes(), nil
}

func (s *Server) refuseBody(w http.ResponseWriter, err error) {
	// Without this, net/http waits for the rest of the body before it answers.
	w.Header().Set("Connection", "close")
	_, overHostsLimit := errors.AsType[*http.MaxBytesError](err)
	switch {
	case errors.Is(err, dispatch.ErrTooLarge):
		site.Problem(w, http.StatusRequestEntityTooLarge,
			fmt.Sprintf("the request is larger than %d bytes", s.config.Limits.RequestBytes))
	case overHostsLimit:
		site.Problem(w, http.StatusRequestEntityTooLarge, "the request is larger than this server takes")
	case dispatch.Busy(err):
		w.Header().Set("Retry-After", "1")
		site.Problem(w, http.StatusTooManyRequests, err.Error())
	case errors.Is(err, os.ErrDeadlineExceeded):
		site.Problem(w, http.StatusRequestTimeout, "the request's body did not arrive in time")
	default:
		site.Problem(w, http.StatusBadRequest, "the request's body could not be read")
	}
}

// allow extends the host's WriteTimeout to cover a call that may take this long.
// It returns how long the call really may take, which is less if the deadline
// cannot be extended.
func (x *exchange) allow(timeout time.Duration) time.Duration {
	if x.request == nil {
		return timeout
	}
	server, _ := x.request.Context().Value(http.ServerContextKey).(*http.Server)
	if server == nil || server.WriteTimeout <= 0 {
		return timeout
	}
	deadline := time.Now().Add(timeout + wire.TransferTime)
	if err := http.NewResponseController(x.response).SetWriteDeadline(deadline); err == nil {
		return timeout
	}
	// A middleware in front hides the connection. Ending the call early at
	// least tells the model what happened.
	return min(timeout, server.WriteTimeout*9/10)
}
