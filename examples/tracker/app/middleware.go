package app

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/mcpapi"
)

const maxBodyBytes = 1 << 20

// screen bounds the body, and refuses a URL or form whose text no database can hold.
func screen(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")
		r.Body = http.MaxBytesReader(w, r.Body, maxBodyBytes)
		err := r.ParseForm()
		values := append(slices.Concat(slices.Collect(maps.Values(r.Form))...), r.URL.Path)
		if err != nil || !isText(strings.Join(values, " ")) {
			http.Error(w, "the URL or form is malformed, over 1 MiB, or not UTF-8 text", http.StatusBadRequest)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func isText(s string) bool { return utf8.ValidString(s) && !strings.ContainsRune(s, 0) }

// logRequests sees the requests that tool calls make, as it does any other.
func (a *App) logRequests(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		began := time.Now()
		next.ServeHTTP(w, r)
		a.log.InfoContext(r.Context(), "request", "method", r.Method, "path", r.URL.Path,
			"in_tool_call", caller.InToolCall(r.Context()), "took", time.Since(began))
	})
}

// logToolCall also sees the calls that were refused before they reached the API.
func (a *App) logToolCall(ctx context.Context, call mcpapi.Call) {
	a.log.InfoContext(ctx, "tool call", "tool", call.Tool, "user", call.Caller.User, "agent",
		call.Caller.Label, "session", call.Caller.Session, "outcome", call.Outcome)
}
