// Package redirect is the one policy for OAuth redirect URIs, however the
// client became known.
package redirect

import (
	"errors"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// MaxLength is the length in bytes of the longest redirect URI.
const MaxLength = 2048

// An app may choose any scheme (RFC 8252 §7.1), so the ones to refuse have to be
// listed: those that run script, open local content, hand the URI to the system
// or another browser, or send the code over the network without HTTPS.
var (
	deniedSchemes = strings.Fields(`
		javascript vbscript livescript mocha data blob about file filesystem jar view-source resource res
		content mhtml mk its hcp help shell search search-ms intent android-app market applescript
		chrome edge brave opera vivaldi firefox devtools googlechrome googlechromes read feed
		ws wss ftp ftps sftp tftp ssh telnet gopher smb cifs nfs afp dav davs webdav webdavs webcal
		ldap ldaps rdp vnc rtsp git svn irc ircs news nntp jnlp jnlps
		mailto tel sms callto facetime facetime-audio sip sips`)
	deniedPrefixes = []string{"ms-", "microsoft-", "chrome-", "moz-", "safari-", "x-safari-", "x-apple", "itms", "web+"}
)

// Check says why uri cannot be a redirect URI. It must be HTTPS, HTTP to the
// loopback interface, or an app's own scheme. The error repeats nothing of uri.
func Check(uri string) error {
	_, err := parse(uri)
	return err
}

func parse(uri string) (*url.URL, error) {
	if len(uri) > MaxLength {
		return nil, errors.New("the redirect URI is longer than 2048 bytes")
	}
	// Browsers drop or rewrite these characters, and so would go to a different address from the
	// one we checked.
	if strings.ContainsFunc(uri, func(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune(`\"<>`, r) }) {
		return nil, errors.New(
			"the redirect URI has a space, a backslash or another character that must be percent-encoded")
	}
	u, err := url.Parse(uri)
	switch {
	case err != nil || u.Scheme == "" || u.Opaque != "" || (u.Host == "" && u.Path == ""):
		return nil, errors.New("the redirect URI is not an absolute URI")
	case strings.Contains(uri, "#"):
		return nil, errors.New("the redirect URI has a fragment")
	case u.User != nil:
		return nil, errors.New("the redirect URI has credentials")
	case strings.Contains(u.Host, "%") || strings.ContainsFunc(u.Host, func(r rune) bool { return r > '~' }):
		return nil, errors.New("the redirect URI has an escaped host name")
	case !validPort(u.Port()):
		return nil, errors.New("the redirect URI has an invalid port")
	case u.Scheme == "https" && u.Hostname() == "":
		return nil, errors.New("the redirect URI has no host name")
	case u.Scheme == "http" && !loopback(u):
		return nil, errors.New("a redirect URI may use plain HTTP only to 127.0.0.1, [::1] or localhost")
	case slices.Contains(deniedSchemes, u.Scheme),
		slices.ContainsFunc(deniedPrefixes, func(p string) bool { return strings.HasPrefix(u.Scheme, p) }):
		return nil, errors.New("the redirect URI has a scheme that is not allowed")
	}
	return u, nil
}

func validPort(port string) bool {
	_, err := strconv.ParseUint(port, 10, 16)
	return port == "" || err == nil
}

func loopback(u *url.URL) bool {
	host := u.Hostname()
	return u.Scheme == "http" &&
		(host == "127.0.0.1" || strings.EqualFold(host, "localhost") || strings.HasPrefix(u.Host, "[::1]"))
}

// IsLoopback reports whether uri is a valid plain-HTTP redirect URI, which
// stays on the user's machine.
func IsLoopback(uri string) bool {
	u, err := parse(uri)
	return err == nil && loopback(u)
}

// Match reports whether requested is a valid redirect URI and, byte for byte,
// one of registered. Only the port of a loopback URI may differ, because a
// desktop client listens on whichever is free (RFC 8252 §7.3).
func Match(registered []string, requested string) bool {
	u, err := parse(requested)
	if err != nil {
		return false
	}
	if !loopback(u) {
		return slices.Contains(registered, requested)
	}
	want := withoutPort(requested, u)
	return slices.ContainsFunc(registered, func(uri string) bool {
		r, err := parse(uri)
		return err == nil && loopback(r) && withoutPort(uri, r) == want
	})
}

// withoutPort removes the port from the URI's own text, because printing the parsed URL would normalise the rest.
func withoutPort(uri string, u *url.URL) string {
	return strings.Replace(uri, u.Host, strings.TrimSuffix(u.Host, ":"+u.Port()), 1)
}
