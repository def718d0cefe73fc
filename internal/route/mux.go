package route

import (
	"net/http"
	"net/url"
	"strings"
)

// Probe returns the pattern that answers a path template when its values are
// ordinary, or "". It looks inside a mux that is mounted on another.
func Probe(mux *http.ServeMux, method, host, template string) string {
	segments := strings.Split(template, "/")
	for i, segment := range segments {
		switch {
		case segment == "{$}":
			segments[i] = ""
		case strings.Contains(segment, "{") || strings.HasPrefix(segment, ":") || strings.HasPrefix(segment, "*"):
			segments[i] = "~portico~"
		}
	}
	path := strings.Join(segments, "/")
	if unescaped, err := url.PathUnescape(path); err == nil {
		path = unescaped
	}
	return Reached(mux, &http.Request{Method: method, Host: host, URL: &url.URL{Path: path}})
}

// Reached returns the pattern that answers r, or "".
func Reached(mux *http.ServeMux, r *http.Request) string {
	handler, pattern := mux.Handler(r)
	if inner, ok := handler.(*http.ServeMux); ok {
		return Reached(inner, r)
	}
	return pattern
}
