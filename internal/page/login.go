package page

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/internal/inproc"
	"github.com/portico/portico/internal/site"
)

const (
	unsentParam = "unsent" // marks the way back from a login that interrupted a form
	movedParam  = "moved"  // marks a request that MoveToSite has redirected
)

// User returns who is signed in with a browser, or [ErrSignedOut]. A key, a token and a tool call get
// [ErrNotABrowser], because an action on a page could outlast that credential, or is meant as a check
// on it.
func (k *Kit) User(r *http.Request, at site.Site) (caller.Identity, error) {
	var nobody caller.Identity
	if caller.Delegated(r.Context()) || inproc.HasDelegatedToken(r.Header) {
		return nobody, ErrNotABrowser
	}
	id, err := k.config.SignedIn(r)
	_, refused := errors.AsType[*caller.RefusedError](err)
	switch {
	case refused || errors.Is(err, caller.ErrNotMine): // an Authenticator's ways to say nobody
		return nobody, ErrSignedOut
	case err != nil:
		return nobody, fmt.Errorf("the SignedIn function: %w", err)
	case id.User == "" && id.Key == "":
		return nobody, ErrSignedOut
	case id.Kind == "":
		return nobody, errors.New(
			"the SignedIn function returned a user with no Kind: set Kind to caller.Session for a browser login")
	case id.Kind != caller.Session || id.User == "":
		return nobody, ErrNotABrowser
	case id.Narrowed: // a grant made with it would get all of the user's permissions
		return nobody, errLimitedLogin
	case id.Tenant == at.Tenant || k.config.TenantFromLogin:
		return id, nil
	case !k.config.HasTenants:
		return nobody, errors.New("the SignedIn function returned a tenant, and nothing would keep the session to " +
			"it: set Config.Tenants, or Config.TenantFromLogin if tenants share one URL")
	case id.Tenant == "": // it could be a namesake at another tenant
		return nobody, errors.New(
			"the SignedIn function returned a user with no tenant: set Tenant to the one in which the user signed in")
	}
	return nobody, ErrOtherTenant
}

// toLogin sends the browser to the login, which sends it back to the page.
func (v *Visit) toLogin() {
	back := v.path
	if v.r.Method == http.MethodPost || v.r.URL.Query().Has(unsentParam) {
		back = WithQuery(back, url.Values{unsentParam: {"1"}})
	}
	SeeOther(v.w, v.loginURL(v.kit.config.LoginURL, back))
}

// loginURL returns one of the host's login pages, set to come back to path. It is empty if login is.
func (v *Visit) loginURL(login, path string) string {
	if login == "" {
		return ""
	}
	login = Absolute(v.Site, login)
	back := Link(v.Site, path)
	if OriginOf(login) != v.Site.Origin {
		back = v.Site.URL + path
	}
	if strings.Contains(login, "{return}") {
		return strings.ReplaceAll(login, "{return}", url.QueryEscape(back))
	}
	return WithQuery(login, url.Values{"return_to": {back}})
}

// MoveToSite redirects a browser that opened the page under another name than
// the site's, such as localhost for 127.0.0.1, where it has other cookies. It
// reports whether it did. It does so once, because a proxy may rewrite the Host header.
func (v *Visit) MoveToSite() bool {
	r := v.r
	if r.Method != http.MethodGet || r.Header.Get("Sec-Fetch-Mode") != "navigate" || r.URL.Query().Has(movedParam) {
		return false
	}
	for _, host := range []string{r.Host, r.Header.Get("X-Forwarded-Host")} {
		if OriginOf(v.Site.Scheme+"://"+host) == v.Site.Origin {
			return false
		}
	}
	path, _, _ := strings.Cut(v.path, "?")
	if r.URL.RawQuery != "" {
		path += "?" + r.URL.RawQuery
	}
	SeeOther(v.w, v.Site.URL+WithQuery(path, url.Values{movedParam: {"1"}}))
	return true
}
