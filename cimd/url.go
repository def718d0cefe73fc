package cimd

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
)

const maxURLBytes = 2048

// parseURL checks a URL that is to be fetched. Nothing is normalised: a
// client's id has one spelling, and the host name that the user sees is the one
// we dial.
func parseURL(field, raw string) (*url.URL, error) {
	if len(raw) > maxURLBytes {
		return nil, fmt.Errorf("the %s is longer than %d bytes", field, maxURLBytes)
	}
	var fault string
	u, err := url.Parse(raw)
	switch {
	case err != nil || !strings.HasPrefix(raw, "https://") || u.Hostname() == "":
		fault = "is not an HTTPS URL"
	case strings.ContainsFunc(raw+u.Host, needsEscape) || strings.Contains(u.Host, "%"):
		fault = "has whitespace, a backslash or another character that a URL cannot hold"
	case u.User != nil:
		fault = "has credentials"
	case strings.Contains(raw, "#"):
		fault = "has a fragment"
	case u.Path == "":
		fault = "has no path"
	case slices.ContainsFunc(strings.Split(u.Path, "/"), func(s string) bool { return s == "." || s == ".." }):
		fault = "has a dot segment"
	default:
		return u, nil
	}
	return nil, fmt.Errorf("the %s %s", field, fault)
}

func needsEscape(r rune) bool {
	return r <= ' ' || r > '~' || strings.ContainsRune(`\"<>`, r)
}
