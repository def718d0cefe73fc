package oauthas

import (
	"errors"
	"math"
	"net/http"
	"strconv"
	"time"

	"github.com/portico/portico/internal/site"
	"github.com/portico/portico/internal/text"
)

// A refusal is an OAuth error (RFC 6749 §5.2). Any other error is an outage:
// it is logged, and the caller gets 503 and keeps its credentials.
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

func accessDenied(description string) error {
	return &refusal{status: http.StatusForbidden, code: "access_denied", description: description}
}

func unavailable(description string) *refusal {
	return &refusal{
		status: http.StatusServiceUnavailable, code: "temporarily_unavailable", description: description,
		retryAfter: 5 * time.Second,
	}
}

func (s *Server) writeError(w http.ResponseWriter, r *http.Request, at site.Site, who audience, err error) {
	e, ok := errors.AsType[*refusal](err)
	if !ok {
		if r.Context().Err() == nil {
			s.config.Logger.ErrorContext(r.Context(), "oauthas: a request could not be served", "error", err)
		}
		e = unavailable("the server could not complete the request; try again")
	}
	if e.retryAfter > 0 {
		w.Header().Set("Retry-After", strconv.Itoa(int(math.Ceil(e.retryAfter.Seconds()))))
	}
	if who == people {
		s.showError(w, r, at, e)
		return
	}
	status := e.status
	if _, _, basic := r.BasicAuth(); basic && e.code == "invalid_client" { // RFC 6749 §5.2
		w.Header().Set("WWW-Authenticate", `Basic realm="oauth"`)
		status = http.StatusUnauthorized
	}
	site.JSON(w, status, struct {
		Error       string `json:"error"`
		Description string `json:"error_description"`
	}{e.code, text.ErrorDescription(e.description)})
}
