package oauthas

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/internal/page"
	"github.com/portico/portico/internal/site"
)

var (
	errRequestGone = &page.Problem{
		Status: http.StatusNotFound, Code: "request_expired", Word: "consent.ended",
		Description: "this request has expired or has been answered already",
	}
	errOtherBrowser = &page.Problem{
		Status: http.StatusForbidden, Code: "access_denied", Word: "consent.other_browser",
		Description: "this request was started in another browser, or this browser blocks cookies",
	}
)

// notAllowed stands in for the reason of an Allow function that gives none.
const notAllowed = "this app may not connect to this account"

// refuseUser returns the error for a user whom the host refuses. The user may have
// another account to try. The page has its own wording for Portico's reasons, and
// shows the host's reason unchanged.
func refuseUser(reason string) error {
	if reason == page.ErrInactive.Description {
		return page.ErrInactive
	}
	p := &page.Problem{
		Status: http.StatusForbidden, Code: "access_denied", Word: "consent.refused", Next: page.Switch,
		Description: reason,
	}
	if reason != notAllowed {
		p.Reason = reason
	}
	return p
}

// browserMark ties a request to the browser that began it.
var browserMark = page.Mark{Name: "portico_oauth", Lasts: requestTTL}

// pending is a request that this browser may answer, as the user who is signed in now.
type pending struct {
	Request
	// csrfToken is bound to the user and the tenant, so an answer counts only for the account that
	// the page showed.
	csrfToken string
}

// openRequest returns the request with the handle.
func (s *Server) openRequest(r *http.Request, at site.Site, handle string) (pending, error) {
	user, err := s.pages.User(r, at)
	if err != nil && !errors.Is(err, page.ErrSignedOut) { // nobody is sent to log in for a request that is gone
		return pending{}, err
	}
	request, err := s.config.Store.Request(r.Context(), digest(handle))
	switch {
	case err != nil && !errors.Is(err, ErrNotFound):
		return pending{}, fmt.Errorf("reading an authorization request: %w", err)
	case err != nil || !s.owns(at, request.Grant) || !time.Now().Before(request.ExpiresAt):
		return pending{}, errRequestGone
	}
	marks := browserMark.Cookies(r, at)
	mark := slices.IndexFunc(marks, func(c *http.Cookie) bool { return equal(digest(c.Value), request.Browser) })
	switch {
	case mark < 0:
		return pending{}, errOtherBrowser
	case user.User == "":
		return pending{}, page.ErrSignedOut
	}
	request.User, request.Tenant = user.User, user.Tenant
	return pending{request, page.Token(marks[mark].Value, handle, user)}, nil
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
		return account, refuse(cmp.Or(refused.Reason, notAllowed))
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
		return account, refuse(page.ErrInactive.Description)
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
	if !page.FromOwnPage(r, at, s.config.ConsentURL) {
		return "", page.ErrForged
	}
	p, err := s.openRequest(r, at, handle)
	if err != nil {
		return "", err
	}
	if err := page.CheckToken(d.CSRFToken, p.csrfToken); err != nil {
		return "", err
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
		if _, err := s.admit(r.Context(), p.Grant, refuseUser); err != nil {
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
	return page.WithQuery(p.RedirectURI, reply), nil
}
