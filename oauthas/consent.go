package oauthas

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/internal/site"
)

var (
	errSignedOut = &refusal{
		status: http.StatusUnauthorized, code: "login_required", description: "nobody is signed in",
	}
	errRequestGone = &refusal{
		status: http.StatusNotFound, code: "request_expired",
		description: "this request has expired or has been answered already",
	}
	errOtherUser = accessDenied("this request belongs to another account")
)

// pending is a request that this browser and this user may answer.
type pending struct {
	Request
	csrfToken string
}

// openRequest returns the request with the handle. The first user to open it
// becomes the only one who can.
func (s *Server) openRequest(r *http.Request, at site.Site, handle string) (pending, error) {
	user, err := s.signedIn(r, at)
	if err != nil {
		return pending{}, err
	}
	request, err := s.config.Store.Request(r.Context(), digest(handle))
	switch {
	case err != nil && !errors.Is(err, ErrNotFound):
		return pending{}, fmt.Errorf("reading an authorization request: %w", err)
	case err != nil || !s.owns(at, request.Grant) || !time.Now().Before(request.ExpiresAt):
		return pending{}, errRequestGone
	}
	secret := browserSecret(r, at, request)
	switch {
	case secret == "":
		return pending{}, accessDenied("this request was started in another browser, or this browser blocks cookies")
	case user.User == "":
		return pending{}, errSignedOut
	case request.User != user.User:
		if err := s.config.Store.ClaimRequest(r.Context(), request.ID, user.User); errors.Is(err, ErrConflict) {
			return pending{}, errOtherUser
		} else if err != nil {
			return pending{}, fmt.Errorf("claiming an authorization request: %w", err)
		}
	}
	request.User, request.Tenant = user.User, user.Tenant
	// With TenantFromLogin the tenant can change between the page and the answer.
	return pending{request, digest("csrf " + secret + " " + handle + " " + user.Tenant)}, nil
}

// admit asks the host whether the grant g may be made, or may continue. If not, it returns the error that refuse
// makes from the reason.
func (s *Server) admit(ctx context.Context, g Grant, refuse func(string) error) (caller.Account, error) {
	account, err := s.activeAccount(ctx, g, refuse)
	if err != nil || s.config.Allow == nil {
		return account, err
	}
	err = s.config.Allow(ctx, g)
	if refused, ok := errors.AsType[*caller.RefusedError](err); ok {
		return account, refuse(cmp.Or(refused.Reason, "this app may not connect to this account"))
	}
	if err != nil {
		return account, fmt.Errorf("the Allow function: %w", err)
	}
	return account, nil
}

func (s *Server) activeAccount(ctx context.Context, g Grant, refuse func(string) error) (caller.Account, error) {
	account, err := s.config.Directory.Lookup(ctx, g.Tenant, g.User)
	switch {
	case err != nil:
		return account, fmt.Errorf("looking up a user: %w", err)
	case !account.Active:
		return account, refuse("the user's account is not active")
	}
	return account, nil
}

// decision is all that the browser says. Everything else comes from the stored request.
type decision struct {
	CSRFToken string `json:"csrfToken"`
	ReadOnly  bool   `json:"readOnly"`
	approve   bool
}

// decide answers a request, once, and returns where to send the browser.
func (s *Server) decide(r *http.Request, at site.Site, handle string, d decision) (string, error) {
	errForged := accessDenied("the answer did not come from the consent page")
	if !s.fromOwnPage(r, at) {
		return "", errForged
	}
	p, err := s.openRequest(r, at, handle)
	if err != nil {
		return "", err
	}
	if !equal(d.CSRFToken, p.csrfToken) {
		return "", errForged
	}
	reply := url.Values{"iss": {at.URL}} // RFC 9207
	if p.State != "" {
		reply.Set("state", p.State)
	}
	var code *Code
	if d.approve {
		if d.ReadOnly {
			p.Access = ReadOnly
		}
		if _, err := s.admit(r.Context(), p.Grant, accessDenied); err != nil {
			return "", err
		}
		reply.Set("code", random())
		code = &Code{
			ID: digest(reply.Get("code")), Grant: p.Grant, RedirectURI: p.RedirectURI, Challenge: p.Challenge,
			SessionID: random(), ExpiresAt: time.Now().Add(codeTTL),
		}
	} else {
		reply.Set("error", "access_denied")
	}
	if err := s.config.Store.AnswerRequest(r.Context(), p.ID, code); errors.Is(err, ErrConflict) {
		return "", errRequestGone
	} else if err != nil {
		return "", fmt.Errorf("answering an authorization request: %w", err)
	}
	return withQuery(p.RedirectURI, reply), nil
}
