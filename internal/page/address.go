package page

import (
	"net/http"
	"net/url"
	"path"
	"strings"

	"github.com/portico/portico/internal/site"
)

// Link returns a path under the site as a browser needs it: from the root of the origin.
func Link(at site.Site, path string) string { return at.Path + path }

// Absolute returns the URL of one of the host's pages. A path is resolved against the site's URL, never against
// the Host header. It may be written with or without the site's own path in front.
func Absolute(at site.Site, address string) string {
	path, _, _ := strings.Cut(address, "?")
	path, _, _ = strings.Cut(path, "#")
	switch {
	case !strings.HasPrefix(address, "/"):
		return address
	case at.Holds(path):
		return at.Origin + address
	}
	return at.URL + address
}

// IsAddress reports whether a setting is a URL or a path.
func IsAddress(address string) bool { return OriginOf(address) != "" || IsLocal(address) }

// IsLocal reports whether target is a path that no browser would follow to another site.
func IsLocal(target string) bool {
	u, err := url.Parse(target) // refuses the tabs and line ends that a browser would drop
	if err != nil || !strings.HasPrefix(target, "/") || strings.HasPrefix(target, "//") {
		return false
	}
	// A browser reads \ as /, and resolves /.//host to //host.
	clean := strings.TrimSuffix(u.Path, "/") == strings.TrimSuffix(path.Clean(u.Path), "/")
	if !clean || strings.Contains(u.Path, `\`) || strings.HasPrefix(u.Path, "//") {
		return false
	}
	// http.Redirect cleans all that comes before a query, a fragment included.
	beforeQuery, _, _ := strings.Cut(target, "?")
	return !strings.Contains(beforeQuery, "/..")
}

// OriginOf returns the origin of a URL as a browser writes it, or "" for a path.
func OriginOf(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return ""
	}
	at, _ := site.Parse(u.Scheme + "://" + u.Host) // a path has no site
	return at.Origin
}

// WithQuery adds params to a URL, leaving the rest of it byte for byte.
func WithQuery(target string, params url.Values) string {
	if len(params) == 0 {
		return target
	}
	separator := "?"
	if strings.Contains(target, "?") {
		separator = "&"
	}
	// Every decoder reads %20 as a space, and not all of them read + as one.
	return target + separator + strings.ReplaceAll(params.Encode(), "+", "%20")
}

// SeeOther sends the browser to location.
func SeeOther(w http.ResponseWriter, location string) {
	w.Header().Set("Location", location)
	w.WriteHeader(http.StatusSeeOther) // a 307 would post the form there (RFC 9700 §4.12)
}
