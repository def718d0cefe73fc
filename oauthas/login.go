package oauthas

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"strings"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/internal/inproc"
	"github.com/portico/portico/internal/site"
)

var errNotABrowser = accessDenied("only a person signed in with a browser can answer this request")

// signedIn returns the browser's user, or the zero Identity. A key or a token is
// refused, because approving would turn it into a session that outlives it.
func (s *Server) signedIn(r *http.Request, at site.Site) (caller.Identity, error) {
	var nobody caller.Identity
	outer, _ := caller.FromContext(r.Context())
	if caller.InToolCall(r.Context()) || inproc.HasDelegatedToken(r.Header) || outer.Kind == caller.APIKey ||
		outer.Kind == caller.OAuth {
		return nobody, errNotABrowser
	}
	id, err := s.config.SignedIn(r)
	_, refused := errors.AsType[*caller.RefusedError](err)
	switch {
	case refused || errors.Is(err, caller.ErrNotMine): // an Authenticator's ways to say nobody
		return nobody, nil
	case err != nil:
		return nobody, fmt.Errorf("the SignedIn function: %w", err)
	case id.User == "" && id.Key == "":
		return nobody, nil
	case id.Kind == "":
		return nobody, errors.New(
			"the SignedIn function returned a user with no Kind: set Kind to caller.Session for a browser login")
	case id.Kind != caller.Session:
		return nobody, errNotABrowser
	case id.Tenant == at.Tenant || s.config.TenantFromLogin:
		return id, nil
	case s.config.Tenants == nil:
		return nobody, errors.New("the SignedIn function returned a tenant, and nothing would keep the session to " +
			"it: set Config.Tenants, or Config.TenantFromLogin if tenants share one URL")
	case id.Tenant == "": // it could be a namesake at another tenant
		return nobody, errors.New(
			"the SignedIn function returned a user with no tenant: set Tenant to the one in which the user signed in")
	}
	return nobody, errOtherUser
}

// ReturnURL returns target if it is a path on this site, and otherwise "/".
// A login page passes its return_to parameter through it, so that it cannot
// be made to send a user to another site.
func ReturnURL(target string) string {
	u, err := url.Parse(target) // refuses the tabs and line ends that a browser would drop
	if err != nil || !strings.HasPrefix(target, "/") || strings.HasPrefix(target, "//") {
		return "/"
	}
	// A browser reads \ as /, and resolves /.//host to //host.
	clean := strings.TrimSuffix(u.Path, "/") == strings.TrimSuffix(path.Clean(u.Path), "/")
	if !clean || strings.Contains(u.Path, `\`) || strings.HasPrefix(u.Path, "//") {
		return "/"
	}
	// http.Redirect cleans all that comes before a query, a fragment included.
	if beforeQuery, _, _ := strings.Cut(target, "?"); strings.Contains(beforeQuery, "/..") {
		return "/"
	}
	return target
}

// loginURL returns the host's login page, set to come back to a request.
func (s *Server) loginURL(at site.Site, handle string) string {
	login := absolute(at, s.config.LoginURL)
	back := withQuery(s.config.Prefix+consentPath, url.Values{"request": {handle}})
	if originOf(login) != at.URL {
		back = at.URL + back
	}
	if strings.Contains(login, "{return}") {
		return strings.ReplaceAll(login, "{return}", url.QueryEscape(back))
	}
	return withQuery(login, url.Values{"return_to": {back}})
}
