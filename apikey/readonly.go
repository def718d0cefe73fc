package apikey

import (
	"net/http"
	"slices"
	"strings"
)

// mayWrite reports whether r is a write, or could become one behind Middleware:
// routers let a header or a form field replace the method, and a WebSocket
// carries messages of any kind.
func mayWrite(r *http.Request) bool {
	if !safeMethod(r.Method) {
		return true
	}
	for _, overrides := range [][]string{
		r.Header["X-Http-Method-Override"], r.Header["X-Http-Method"], r.Header["X-Method-Override"],
		r.URL.Query()["_method"],
	} {
		if slices.ContainsFunc(overrides,
			func(method string) bool { return method != "" && !safeMethod(strings.ToUpper(method)) }) {
			return true
		}
	}
	// Only the handler may read the body, so assume that any form overrides the method.
	hasForm := r.ContentLength != 0 &&
		mentions(r.Header["Content-Type"], "multipart/", "application/x-www-form-urlencoded")
	return hasForm || mentions(r.Header["Upgrade"], "websocket")
}

func safeMethod(method string) bool {
	return method == http.MethodGet || method == http.MethodHead || method == http.MethodOptions || method == "QUERY"
}

func mentions(header []string, words ...string) bool {
	text := strings.ToLower(strings.Join(header, ","))
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}
