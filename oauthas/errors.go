package oauthas

import (
	"errors"
	"math"
	"net/http"
	"strconv"
	"time"

	"github.com/portico/portico/internal/page"
	"github.com/portico/portico/internal/site"
	"github.com/portico/portico/internal/text"
)

// A refusal is an OAuth error for a client (RFC 6749 §5.2). An error for a person is a page.Problem.
// Any other error is an outage: it is logged, and the caller gets 503 and keeps its credentials.
type refusal struct {
	status      int
	code        string
	description string
	retryAfter  time.Duration
}

func (e *refusal) Error() string { return e.description }

func badRequest(code, description string) error {
	return &refusal{status: http.StatusBadRequest, code: code, description: description}
}

func invalidRequest(description string) error { return badRequest("invalid_request", description) }
func invalidGrant(description string) error   { return badRequest("invalid_grant", description) }
func invalidClient(description string) error  { return badRequest("invalid_client", description) }

func unavailable(description string) *refusal {
	return &refusal{
		status: http.StatusServiceUnavailable, code: "temporarily_unavailable", description: description,
		retryAfter: 5 * time.Second,
	}
}

// problem is the refusal as the error page explains it.
func (e *refusal) problem() *page.Problem {
	p := &page.Problem{Status: e.status, Code: e.code, Description: e.description}
	switch e.status {
	case http.StatusTooManyRequests:
		p.Word, p.Next = "error.too_many", page.Retry
	case http.StatusServiceUnavailable:
		p.Word, p.Next, p.Technical = "error.unavailable", page.Retry, true
	default:
		p.Word, p.Technical = "consent.invalid", true
	}
	return p
}

func (s *Server) writeError(w http.ResponseWriter, r *http.Request, at site.Site, who audience, err error) {
	var retryAfter time.Duration
	if e, ok := errors.AsType[*refusal](err); ok {
		err, retryAfter = e.problem(), e.retryAfter
	}
	p := s.pages.Explain(r, err)
	if p == page.ErrUnavailable {
		retryAfter = page.OutageWait
	}
	if retryAfter > 0 {
		w.Header().Set("Retry-After", strconv.Itoa(int(math.Ceil(retryAfter.Seconds()))))
	}
	if who == people {
		s.visit(w, r, at).Fail(p)
		return
	}
	status := p.Status
	if _, _, basic := r.BasicAuth(); basic && p.Code == "invalid_client" { // RFC 6749 §5.2
		w.Header().Set("WWW-Authenticate", `Basic realm="oauth"`)
		status = http.StatusUnauthorized
	}
	site.JSON(w, status, struct {
		Error       string `json:"error"`
		Description string `json:"error_description"`
	}{p.Code, text.ErrorDescription(p.Description)})
}
