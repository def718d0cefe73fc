package apikey

import (
	"context"
	"errors"
	"net/http"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/internal/site"
)

// keyMark stays on a request's context when the host replaces the identity.
type keyMark struct{}

func madeWithKey(ctx context.Context) bool { return ctx.Value(keyMark{}) != nil }

// Middleware authenticates keys on the host's own routes. A request with a good
// key reaches next with its [caller.Identity], and one with a bad key gets 401.
// Tool calls and requests with no key pass through unchanged.
//
// A key limited to some permissions gets 403 unless Config.APIChecksPermissions
// is set. A read-only key gets 403 for any method but GET, HEAD, OPTIONS and
// QUERY. It also gets 403 for a request that could turn into a write: one that
// overrides its method with another, has a form as its body, or opens a
// WebSocket.
//
// Wrap only the API in it. Do not wrap the MCP endpoint, where reads are POSTs too.
func (m *Manager) Middleware(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if caller.InToolCall(r.Context()) {
			next.ServeHTTP(w, r)
			return
		}
		id, err := m.Authenticate(r)
		refused, isRefused := errors.AsType[*caller.RefusedError](err)
		switch {
		case errors.Is(err, caller.ErrNotMine):
			next.ServeHTTP(w, r)
		case isRefused:
			w.Header().Set("WWW-Authenticate", `Bearer error="invalid_token"`)
			site.Problem(w, http.StatusUnauthorized, refused.Reason)
		case err != nil:
			if r.Context().Err() == nil {
				m.log.ErrorContext(r.Context(), "an API key could not be checked", "error", err)
			}
			site.Problem(w, http.StatusServiceUnavailable, "the API key could not be checked; try again")
		case id.Narrowed && !m.apiChecks:
			m.explained.Do(func() {
				m.log.WarnContext(r.Context(), "an API key limited to some permissions was refused on a REST route: "+
					"once every route checks permissions, as caller.Require does, "+
					"set apikey.Config.APIChecksPermissions")
			})
			site.Problem(w, http.StatusForbidden,
				"the API key is limited to some permissions, and this API takes such keys only on its MCP endpoint")
		case !id.CanWrite && mayWrite(r):
			site.Problem(w, http.StatusForbidden, "the API key is read-only")
		default:
			ctx := context.WithValue(r.Context(), keyMark{}, true)
			keyed := r.WithContext(caller.NewContext(ctx, id))
			// Copy these back: net/http uses the original request to remove uploaded files, and
			// tracing middleware reads its pattern.
			defer func() { r.MultipartForm, r.Pattern = keyed.MultipartForm, keyed.Pattern }()
			next.ServeHTTP(w, keyed)
		}
	})
}

// Only limits a route to API keys, and to tool calls made with one. Use it behind
// [Manager.Middleware]. It answers 401 if there is no identity, and 403 to any
// other kind of caller.
func Only(next http.Handler) http.Handler {
	return caller.Require()(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if id, _ := caller.FromContext(r.Context()); id.Kind != caller.APIKey {
			site.Problem(w, http.StatusForbidden, "this route takes only API keys")
			return
		}
		next.ServeHTTP(w, r)
	}))
}

// Deny answers 403 to API keys, and to tool calls made with one. It lets
// everything else through, so the route still needs its own check.
func Deny(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		id, _ := caller.FromContext(r.Context())
		// The headers count too, so that the order of middleware does not matter.
		_, err := presented(r)
		if id.Kind == caller.APIKey || madeWithKey(r.Context()) || !errors.Is(err, caller.ErrNotMine) {
			site.Problem(w, http.StatusForbidden, "this route does not take API keys")
			return
		}
		next.ServeHTTP(w, r)
	})
}
