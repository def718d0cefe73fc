package page

import (
	_ "embed"
	"errors"
	"net/http"
	"strconv"
	"time"
)

// OutageWait is the Retry-After that goes with [ErrUnavailable].
const OutageWait = 5 * time.Second

var (
	//go:embed shared/error.html
	errorHTML     string
	errorTemplate = Parse(errorHTML)
)

// A Problem is an error that the error page explains.
type Problem struct {
	Status int
	// Code is an OAuth error code, like access_denied.
	Code string
	// Description gives the cause in English, for a JSON API and a host's template.
	Description string
	// Word names what the page says: its heading is Word + ".title", and the user's next step is Word + ".step".
	Word string
	// Next is the link that the page offers.
	Next Next
	// Reason is shown as it is. It is the host's own text.
	Reason string
	// Technical shows Description too, for the user to pass to a developer.
	Technical bool
	// Done says that all is well, and there is just nothing left to do.
	Done bool
}

func (p *Problem) Error() string { return p.Description }

// Next is a link on the error page. Its value is the key of the link's text.
type Next string

// The links that the error page can offer. The zero value offers none.
const (
	Retry  Next = "error.retry"
	Reopen Next = "error.reopen"
	Switch Next = "page.switch"
)

func denied(word string, next Next, description string) *Problem {
	return &Problem{
		Status: http.StatusForbidden, Code: "access_denied", Description: description, Word: word, Next: next,
	}
}

// The problems that every page can have.
var (
	// ErrSignedOut makes [Visit.Fail] send the browser to the login.
	ErrSignedOut = &Problem{
		Status: http.StatusUnauthorized, Code: "login_required", Description: "nobody is signed in",
		Word: "error.not_a_browser",
	}
	ErrUnavailable = &Problem{
		Status: http.StatusServiceUnavailable, Code: "temporarily_unavailable",
		Description: "the server could not complete the request; try again", Word: "error.unavailable", Next: Retry,
	}
	ErrBadForm = &Problem{
		Status: http.StatusBadRequest, Code: "invalid_request", Description: "the form could not be read",
		Word: "error.bad_form", Next: Reopen,
	}
	ErrNotABrowser = denied("error.not_a_browser", "", "only a person signed in with a browser can do this")
	ErrOtherTenant = denied("error.other_tenant", Switch, "the login belongs to another account")
	ErrInactive    = denied("error.inactive", Switch, "the user's account is not active")
	ErrUserChanged = denied("error.user_changed", Reopen, "the page was shown to another account")
	ErrForged      = denied("error.forged", Reopen, "the request did not come from the site's own page")

	errLimitedLogin = denied("error.limited", Switch, "the login is limited to some permissions")
)

// ErrorPage is the data of the error page. The comment on oauthas.ErrorPage describes it for hosts.
type ErrorPage struct {
	Language
	Product     string
	Status      int
	Code        string
	Description string
	Nonce       string

	Title, Step    string
	Link, LinkText string
	Reason         string
	Technical      bool
	Done           bool
}

// Explain returns the [Problem] in err. Any other error is an outage, which it logs.
func (k *Kit) Explain(r *http.Request, err error) *Problem {
	if p, ok := errors.AsType[*Problem](err); ok {
		return p
	}
	if r.Context().Err() == nil {
		k.config.Logger.ErrorContext(r.Context(), k.config.Package+": a request could not be served", "error", err)
	}
	return ErrUnavailable
}

// Fail answers with the error page, or for [ErrSignedOut] sends the browser to the login and back.
func (v *Visit) Fail(err error) {
	p := v.kit.Explain(v.r, err)
	if p == ErrSignedOut && v.kit.config.LoginURL != "" {
		v.toLogin()
		return
	}
	if p == ErrUnavailable {
		v.w.Header().Set("Retry-After", strconv.Itoa(int(OutageWait.Seconds())))
	}
	data, err := v.errorPage(p)
	if err == nil {
		err = v.Render(p.Status, v.kit.config.ErrorTemplate, data)
	}
	if err != nil {
		v.kit.config.Logger.ErrorContext(v.r.Context(), v.kit.config.Package+": ErrorTemplate failed", "error", err)
		http.Error(v.w, p.Description, p.Status)
	}
}

func (v *Visit) errorPage(p *Problem) (ErrorPage, error) {
	f := v.Frame()
	data := ErrorPage{
		Language: f.Language, Product: f.Product, Nonce: f.Nonce, Status: p.Status, Code: p.Code,
		Description: p.Description, Reason: p.Reason, Technical: p.Technical, Done: p.Done,
	}
	if v.Site.URL != "" { // it is not known if the host's Tenants function failed
		data.Link = map[Next]string{Retry: f.Action, Reopen: f.Action, Switch: f.SwitchURL}[p.Next]
	}
	var titleErr, stepErr, linkErr error
	data.Title, titleErr = f.Text(p.Word + ".title")
	data.Step, stepErr = f.Text(p.Word + ".step")
	if data.Link != "" {
		data.LinkText, linkErr = f.Text(string(p.Next))
	}
	return data, errors.Join(titleErr, stepErr, linkErr)
}
