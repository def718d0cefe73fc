package oauthas

import (
	"net/http"
	"strings"

	"github.com/portico/portico/internal/site"
)

// cookiePrefix starts the name of the cookie that ties a request to the
// browser that began it. __Host- keeps a sibling domain from planting one.
func cookiePrefix(at site.Site) string {
	if at.Scheme == "https" {
		return "__Host-portico_oauth_"
	}
	return "portico_oauth_"
}

func browserCookies(r *http.Request, at site.Site) (cookies []*http.Cookie) {
	for _, c := range r.Cookies() {
		if strings.HasPrefix(c.Name, cookiePrefix(at)) && isRandom(c.Value) {
			cookies = append(cookies, c)
		}
	}
	return cookies
}

// markBrowser sets or renews the cookie, and returns its secret. A new one gets
// a name of its own, so that two tabs opened at once do not overwrite each other's.
func markBrowser(w http.ResponseWriter, r *http.Request, at site.Site) string {
	name, secret := cookiePrefix(at)+random()[:6], random()
	if cookies := browserCookies(r, at); len(cookies) > 0 {
		name, secret = cookies[0].Name, cookies[0].Value
	}
	http.SetCookie(w, &http.Cookie{
		Name: name, Value: secret, Path: "/", MaxAge: int(requestTTL.Seconds()),
		Secure: at.Scheme == "https", HttpOnly: true, SameSite: http.SameSiteLaxMode,
	})
	return secret
}

// browserSecret returns the secret of the cookie that began request, or "".
func browserSecret(r *http.Request, at site.Site, request Request) string {
	for _, c := range browserCookies(r, at) {
		if equal(digest(c.Value), request.Browser) {
			return c.Value
		}
	}
	return ""
}

// fromOwnPage reports whether a browser sent r from the site or from the host's
// consent page. http.CrossOriginProtection would compare Origin with the
// request's Host, which a proxy may have rewritten.
func (s *Server) fromOwnPage(r *http.Request, at site.Site) bool {
	origin, fetchSite := r.Header.Get("Origin"), r.Header.Get("Sec-Fetch-Site")
	if origin == "" || origin == "null" {
		return fetchSite == "same-origin" || (origin == "" && fetchSite == "")
	}
	return origin == at.URL || origin == originOf(s.config.ConsentURL)
}
