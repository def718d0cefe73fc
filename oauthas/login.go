package oauthas

import (
	"net/url"
	"path"
	"strings"

	"github.com/portico/portico/internal/site"
)

// ReturnURL returns target if it is a path on this site, and otherwise "/".
// A login page passes its return_to parameter through it, so that it cannot
// be made to send a user to another site.
func ReturnURL(target string) string {
	u, err := url.Parse(target) // refuses the tabs and line ends that a browser would drop
	if err != nil || !strings.HasPrefix(target, "/") || strings.HasPrefix(target, "//") {
		return "/"
	}
	// A browser reads \ as /, and resolves /.//host to //host.
	if strings.Contains(u.Path, `\`) || strings.TrimSuffix(u.Path, "/") != strings.TrimSuffix(path.Clean(u.Path), "/") || strings.HasPrefix(u.Path, "//") {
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
