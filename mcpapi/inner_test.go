package mcpapi_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.opentelemetry.io/otel/trace"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/mcpapi"
	"github.com/portico/portico/toolcatalog"
)

func TestInnerRequest(t *testing.T) {
	type key string
	const traceID = "4bf92f3577b34da6a3ce929d0e0e4736"
	h := newHost(t)
	h.config.CopyHeaders = []string{"accept-language"}
	h.config.CopyContext = func(inner, outer context.Context) context.Context {
		return context.WithValue(inner, key("kept"), outer.Value(key("kept")))
	}
	ctx := context.WithValue(context.WithValue(t.Context(), key("kept"), "yes"), key("shed"), "no")
	outer := httptest.NewRequestWithContext(caller.NewContext(ctx, identities["admin"]), http.MethodPost, "/mcp", strings.NewReader(callTool("get_note", `{"id":"a b"}`)))
	outer.Header = http.Header{
		"Content-Type": {"application/json"}, "Authorization": {"Bearer viewer"}, "Cookie": {"session=1"}, "X-Api-Key": {"k"},
		"X-Forwarded-For": {"192.0.2.7"}, "X-Request-Id": {"r1"}, "Accept-Language": {"fr"}, "X-Http-Method-Override": {"DELETE"},
		"X-Forwarded-Host": {"other.example.com"}, "X-Forwarded-Proto": {"http"}, "Forwarded": {`for=192.0.2.7;Host="other.example.com";proto=http`},
		"Traceparent": {"00-" + traceID + "-00f067aa0ba902b7-01"}, "Accept-Encoding": {"br"},
	}
	h.build().ServeHTTP(httptest.NewRecorder(), outer)

	r := h.requests()[0]
	r.Header.Del("Accept")
	if diff := cmp.Diff(http.Header{
		"X-Forwarded-For": {"192.0.2.7"}, "X-Request-Id": {"r1"}, "Accept-Language": {"fr"}, "Traceparent": outer.Header["Traceparent"],
		"X-Forwarded-Host": {"notes.example.com"}, "X-Forwarded-Proto": {"https"}, "Forwarded": {`for=192.0.2.7;host="notes.example.com";proto=https`},
	}, r.Header); diff != "" {
		t.Error(diff)
	}
	equal(t, r.URL.String(), publicURL+"/notes/a%20b")
	equal(t, r.Host+r.RequestURI, "notes.example.com/notes/a%20b")
	equal(t, r.TLS != nil, true)
	equal(t, r.RemoteAddr, outer.RemoteAddr)
	id, _ := caller.FromContext(r.Context())
	equal(t, id.User+" "+string(id.Kind), "viewer host_token")
	equal(t, caller.InToolCall(r.Context()), true)
	equal(t, r.Context().Value(key("kept")), "yes")
	equal(t, r.Context().Value(key("shed")), nil)
	equal(t, trace.SpanContextFromContext(r.Context()).TraceID().String(), traceID)
}

func TestOnlyAForwardedCredentialReachesTheAPI(t *testing.T) {
	h := newHost(t)
	own := caller.AuthenticatorFunc(func(r *http.Request) (caller.Identity, error) {
		if r.Header.Get("X-Token") == "" {
			return caller.Identity{}, caller.ErrNotMine
		}
		return identities["admin"], nil
	})
	h.config.Auth = []caller.Authenticator{caller.Forward(own, "x-token"), tokens}
	h.config.Delegate = func(inner *http.Request, id caller.Identity) error {
		switch id.User {
		case "viewer":
			return caller.Refuse("viewers cannot be delegated")
		case "editor":
			return errors.New("the signing key is missing")
		}
		inner.Header.Set("X-Minted", id.User)
		return nil
	}
	h.start()
	h.send("POST", "/mcp", callTool("get_status", "{}"), "X-Token: mine", asAdmin)
	h.send("POST", "/mcp", callTool("get_status", "{}"), asAdmin)
	for i, want := range []string{"mine||", "||admin"} {
		got := h.requests()[i].Header
		equal(t, got.Get("X-Token")+"|"+got.Get("Authorization")+"|"+got.Get("X-Minted"), want)
	}

	contains(t, h.connect("viewer", "").call("get_status", "{}"), "error: ", "viewers cannot be delegated")
	contains(t, h.connect("editor", "").call("delete_note", deleteArgs), "error: ", "nothing was done", "!signing key")
	contains(t, h.logged(), "the signing key is missing")
	equal(t, len(h.requests()), 2)
}

func TestAPathValueCannotReachAnotherRouteOfTheMux(t *testing.T) {
	h := newHost(t)
	h.mux.HandleFunc("DELETE /notes/all", func(http.ResponseWriter, *http.Request) { t.Error("every note was deleted") })
	c := h.start().connect("admin", "")
	contains(t, c.call("delete_note", `{"id":"all"}`), "error: ", "id cannot take this value", "another route, DELETE /notes/all")
	equal(t, h.lastAudit().Outcome, mcpapi.Invalid)
	equal(t, c.call("get_note", `{"id":"all"}`), `{"id":"all","text":"hello"}`)
}

func TestFunctionTools(t *testing.T) {
	h := newHost(t)
	extra := h.catalog.Toolset("extra")
	type move struct {
		ID string `json:"id"`
	}
	remove := func(ctx context.Context, in move) (n note, err error) {
		if err := toolcatalog.Call(ctx, "DELETE /notes/{id}", noteID{"1"}, nil); err != nil {
			return n, err
		}
		err = toolcatalog.Call(ctx, "GET /notes/{id}", noteID(in), &n)
		return n, err
	}
	toolcatalog.AddFunc(extra, remove, toolcatalog.Tool{Name: "replace", Description: "Writes, then reads."})
	toolcatalog.AddFunc(extra, remove, toolcatalog.Tool{Name: "liar", Description: "Claims to read.", ReadOnly: new(true)})
	toolcatalog.AddFunc(extra, func(_ context.Context, in move) (string, error) {
		if in.ID == "42" {
			return "", toolcatalog.Errorf("no note %s", in.ID)
		}
		return "", errors.New("pq: connection refused")
	}, toolcatalog.Tool{Name: "fail", Description: "Fails.", ReadOnly: new(true)})
	c := h.start().connect("editor", "")

	contains(t, c.call("liar", `{"id":"2"}`), "error: ")
	contains(t, h.logged(), "liar is read-only")
	equal(t, len(h.requests()), 0)

	equal(t, c.call("replace", `{"id":2}`), `{"id":"2","text":"hello"}`)
	id, _ := caller.FromContext(h.requests()[1].Context())
	equal(t, id.User, "editor")

	contains(t, c.call("replace", `{"id":"missing"}`), "error: ", "no such note", "may have been applied")
	equal(t, h.lastAudit().Outcome, mcpapi.Unknown)
	contains(t, c.call("replace", `{"id":"../status"}`), "error: ")
	equal(t, h.requests()[len(h.requests())-1].Method, http.MethodDelete)

	equal(t, c.call("fail", `{"id":"42"}`), "error: no note 42")
	contains(t, c.call("fail", `{"id":"1"}`), "error: ", "!pq")
	contains(t, h.logged(), "pq: connection refused")
}

func TestAReadOnlyFunctionFollowsTheCataloguesHints(t *testing.T) {
	type purge struct {
		Body struct {
			Dry bool `json:"dry"`
		}
	}
	type byKey struct {
		Key string `path:"key"`
	}
	h := newHost(t)
	extra, answer := h.catalog.Toolset("extra"), func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNoContent) }
	h.mux.HandleFunc(extra.HandleFunc("POST /search", answer, toolcatalog.Tool{Name: "search", Description: "Searches.", ReadOnly: new(true)}))
	h.mux.HandleFunc(extra.HandleFunc("GET /reset/{id}", answer, toolcatalog.Tool{Name: "reset", Description: "Resets.", Input: noteID{}, ReadOnly: new(false)}))
	h.mux.HandleFunc(extra.HandleFunc("POST /purge", answer, toolcatalog.Tool{
		Name: "preview", Description: "Previews.", Input: purge{}, ReadOnly: new(true), Fix: map[string]any{"requestBody.dry": true},
	}))
	toolcatalog.AddFunc(extra, func(ctx context.Context, _ struct{}) (string, error) {
		return "done", errors.Join(
			toolcatalog.Call(ctx, "POST /search", nil, nil),
			toolcatalog.Call(ctx, "GET /reset/{key}", byKey{"1"}, nil),
			toolcatalog.Call(ctx, "POST /purge", purge{}, nil))
	}, toolcatalog.Tool{Name: "all_three", Description: "Calls all three.", ReadOnly: new(true)})
	contains(t, h.start().connect("readonly", "").call("all_three", "{}"), "error: ")
	equal(t, len(h.requests()), 1)
	equal(t, h.requests()[0].URL.Path, "/search")
}

func TestAFaultThatAFunctionRewordsIsStillLoggedAndTold(t *testing.T) {
	for _, status := range []int{http.StatusRequestTimeout, http.StatusInternalServerError} {
		h := newHost(t)
		h.mux.HandleFunc("POST /slow", func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "deadlock", status) })
		toolcatalog.AddFunc(h.catalog.Toolset("extra"), func(ctx context.Context, _ struct{}) (string, error) {
			_ = toolcatalog.Call(ctx, "POST /slow", nil, nil)
			return "", toolcatalog.Errorf("it did not work.")
		}, toolcatalog.Tool{Name: "reword", Description: "Rewords."})
		contains(t, h.start().connect("admin", "").call("reword", "{}"), "it did not work.", "may have been applied")
		equal(t, h.lastAudit().Outcome, mcpapi.Unknown)
		equal(t, strings.Contains(h.logged(), "deadlock"), status >= 500)
	}
}
