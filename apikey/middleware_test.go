package apikey_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/portico/portico/apikey"
	"github.com/portico/portico/caller"
	"github.com/portico/portico/internal/inproc"
	"github.com/portico/portico/store/memstore"
)

func TestMiddleware(t *testing.T) {
	store := memstore.New()
	m := newManager(t, apikey.Config{Store: store, APIChecksPermissions: true})
	full, _ := create(t, m, "user-1", apikey.Spec{})
	narrow, _ := create(t, m, "user-1", apikey.Spec{Permissions: []string{"read"}})
	readOnly, _ := create(t, m, "user-1", apikey.Spec{ReadOnly: true})

	whoami := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		id, _ := caller.FromContext(r.Context())
		fmt.Fprintf(w, "<%s %s>", id.Kind, id.User)
	})
	mux := http.NewServeMux()
	mux.Handle("/", m.Middleware(whoami))
	mux.Handle("/write", m.Middleware(caller.Require("write")(whoami)))
	mux.Handle("/only", m.Middleware(apikey.Only(whoami)))
	mux.Handle("/deny", m.Middleware(apikey.Deny(whoami)))
	mux.Handle("/deny-first", apikey.Deny(m.Middleware(whoami)))
	mux.Handle("/down", newManager(t, apikey.Config{Store: brokenStore{store}}).Middleware(whoami))

	nobody, browser := t.Context(), as("root")
	withKey := caller.NewContext(nobody, caller.Identity{Kind: caller.APIKey, User: "user-2"})
	toolCall := inproc.MarkToolCall(withKey, false)
	for _, c := range []struct {
		ctx          context.Context
		route, token string
		status       int
		body         string
	}{
		{nobody, "GET /", "", 200, "< >"},
		{browser, "POST /", "", 200, "<session root>"},
		{nobody, "POST /", full, 200, "<api_key user-1>"},
		{browser, "GET /", full, 200, "<api_key user-1>"},
		{browser, "GET /", full + "x", 401, invalid},
		{nobody, "GET /down", full, 503, "could not be checked; try again"},
		{nobody, "POST /write", full, 200, ""},
		{nobody, "POST /write", narrow, 403, "missing permission: write"},
		{nobody, "GET /", readOnly, 200, ""},
		{nobody, "HEAD /", readOnly, 200, ""},
		{nobody, "OPTIONS /", readOnly, 200, ""},
		{nobody, "QUERY /", readOnly, 200, ""},
		{nobody, "POST /", readOnly, 403, "read-only"},
		{nobody, "PUT /", readOnly, 403, "read-only"},
		{nobody, "PATCH /", readOnly, 403, "read-only"},
		{nobody, "DELETE /", readOnly, 403, "read-only"},
		{nobody, "PURGE /", readOnly, 403, "read-only"},
		{toolCall, "POST /", "", 200, "<api_key user-2>"},
		{toolCall, "POST /", full, 200, "<api_key user-2>"},
		{toolCall, "POST /", readOnly, 200, "<api_key user-2>"},
		{nobody, "GET /only", full, 200, ""},
		{toolCall, "GET /only", "", 200, ""},
		{browser, "GET /only", "", 403, "only API keys"},
		{nobody, "GET /only", "", 401, ""},
		{browser, "GET /deny", "", 200, ""},
		{nobody, "GET /deny", full, 403, "does not take API keys"},
		{toolCall, "GET /deny", "", 403, ""},
		{nobody, "GET /deny-first", full, 403, ""},
	} {
		method, path, _ := strings.Cut(c.route, " ")
		r, w := httptest.NewRequestWithContext(c.ctx, method, path, nil), httptest.NewRecorder()
		r.Header.Set("X-API-Key", c.token)
		mux.ServeHTTP(w, r)
		challenged := w.Header().Get("WWW-Authenticate") != ""
		if w.Code != c.status || !strings.Contains(w.Body.String(), c.body) || challenged != (c.status == 401) {
			t.Errorf("%s with %q: got %d %s, want %d %s", c.route, c.token, w.Code, w.Body, c.status, c.body)
		}
	}
}
