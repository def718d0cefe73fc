package caller_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/internal/inproc"
)

func TestMissing(t *testing.T) {
	for _, tc := range []struct{ held, needed, missing []string }{
		{nil, nil, nil},
		{nil, []string{"a"}, []string{"a"}},
		{[]string{"a"}, []string{"a", "b", "A"}, []string{"b", "A"}},
		{[]string{caller.All}, []string{"a", "b"}, nil},
		{[]string{"a"}, []string{caller.All}, []string{caller.All}},
	} {
		id := caller.Identity{Permissions: tc.held}
		if diff := cmp.Diff(tc.missing, id.Missing(tc.needed...)); diff != "" ||
			id.Can(tc.needed...) != (tc.missing == nil) {
			t.Errorf("holding %v and needing %v: %s", tc.held, tc.needed, diff)
		}
	}
}

func TestIdentityCannotChangeInsideAToolCall(t *testing.T) {
	ctx := caller.NewContext(t.Context(), caller.Identity{User: "reader"})
	if caller.InToolCall(ctx) {
		t.Fatal("an identity alone made a tool call")
	}
	ctx = caller.NewContext(inproc.MarkToolCall(ctx, false), caller.Identity{User: "admin"})
	if id, _ := caller.FromContext(ctx); id.User != "reader" || !caller.InToolCall(ctx) {
		t.Errorf("the caller is %q", id.User)
	}
}

func TestAKeyOrATokenCannotBecomeASession(t *testing.T) {
	for kind, fixed := range map[caller.Kind]bool{caller.APIKey: true, caller.OAuth: true,
		caller.Session: false, caller.HostToken: false} {
		ctx := caller.NewContext(t.Context(), caller.Identity{Kind: kind, User: "first"})
		id, _ := caller.FromContext(caller.NewContext(ctx, caller.Identity{Kind: caller.Session, User: "second"}))
		if (id.User == "first") != fixed || caller.Delegated(ctx) != fixed {
			t.Errorf("%s: the caller is %s, and Delegated is %t", kind, id.User, caller.Delegated(ctx))
		}
	}
}

func TestRequire(t *testing.T) {
	handler := caller.Require("read", "write")(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusNoContent)
	}))
	holding := func(permissions ...string) context.Context {
		return caller.NewContext(t.Context(), caller.Identity{Permissions: permissions})
	}
	for _, tc := range []struct {
		ctx    context.Context
		status int
		body   string
	}{
		{t.Context(), http.StatusUnauthorized, "authentication is required"},
		{holding("read"), http.StatusForbidden, "missing permission: write"},
		{holding("write", "read"), http.StatusNoContent, ""},
	} {
		w := httptest.NewRecorder()
		handler.ServeHTTP(w, httptest.NewRequestWithContext(tc.ctx, http.MethodGet, "/", nil))
		if w.Code != tc.status || !strings.Contains(w.Body.String(), tc.body) {
			t.Errorf("got %d %s, want %d %s", w.Code, w.Body, tc.status, tc.body)
		}
	}
}

func TestBearer(t *testing.T) {
	auth := caller.Bearer(func(_ context.Context, token string) (caller.Identity, error) {
		return caller.Identity{User: token}, nil
	})
	for header, want := range map[string]string{"Bearer abc": "abc", "bearer   abc ": "abc",
		"Basic abc": "", "Bearer ": "", "": ""} {
		r := httptest.NewRequest(http.MethodGet, "/", nil)
		r.Header.Set("Authorization", header)
		id, err := auth.Authenticate(r)
		if id.User != want || errors.Is(err, caller.ErrNotMine) != (want == "") {
			t.Errorf("%q gave %q, %v", header, id.User, err)
		}
	}
}
