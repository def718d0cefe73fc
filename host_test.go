package portico_test

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/portico/portico"
	"github.com/portico/portico/apikey"
	"github.com/portico/portico/caller"
	"github.com/portico/portico/mcpapi/mcptest"
	"github.com/portico/portico/oauthas"
	"github.com/portico/portico/store/memstore"
	"github.com/portico/portico/toolcatalog"
)

const origin = "https://example.com"

var (
	owner    = caller.Identity{Kind: caller.Session, User: "owner"}
	loggedIn = mcptest.Browser{Cookies: []*http.Cookie{{Name: "login", Value: "owner"}}}
)

// whoAndWhere answers with the caller, and with the request as the server got it.
func whoAndWhere(w http.ResponseWriter, r *http.Request) {
	id, _ := caller.FromContext(r.Context())
	fmt.Fprintf(w, "%s %s%s at %s", id.Kind, id.User, id.Tenant, r.RequestURI)
}

// config describes a host with OAuth, keys and one tool, whose route is under prefix.
func config(prefix string) portico.Config {
	mux, catalog := http.NewServeMux(), toolcatalog.New()
	mux.HandleFunc(catalog.Toolset("notes").HandleFunc("GET "+prefix+"/api/me", whoAndWhere,
		toolcatalog.Tool{Name: "get_me", Description: "Says who is calling.", Output: ""}))
	return portico.Config{
		Name: "Notes", PublicURL: origin, Catalog: catalog, API: mux, Mux: mux,
		Store: memstore.New(), Secrets: "0123456789abcdef0123456789abcdef", Logger: slog.New(slog.DiscardHandler),
		Directory: caller.DirectoryFunc(func(context.Context, string, string) (caller.Account, error) {
			return caller.Account{Active: true, Permissions: []string{caller.All}}, nil
		}),
		SignedIn: func(r *http.Request) (id caller.Identity, _ error) {
			if cookie, err := r.Cookie("login"); err == nil {
				id.Kind = caller.Session
				id.User, id.Tenant, _ = strings.Cut(cookie.Value, "@")
			}
			return id, nil
		},
		LoginURL: "/login", OAuth: &oauthas.Config{Registration: true}, Keys: &apikey.Config{},
	}
}

func start(t *testing.T, c portico.Config) *portico.Server {
	t.Helper()
	server, err := portico.New(c)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { server.Close() })
	return server
}

func newKey(t *testing.T, server *portico.Server, id caller.Identity) string {
	t.Helper()
	spec := apikey.Spec{Name: "CI", Permissions: []string{caller.All}}
	token, _, err := server.Keys().Create(caller.NewContext(t.Context(), id), spec)
	if err != nil {
		t.Fatal(err)
	}
	return token
}

// send makes a request to the origin. headers holds names and values in turn.
func send(h http.Handler, method, target string, headers ...string) *httptest.ResponseRecorder {
	r, w := httptest.NewRequest(method, origin+target, nil), httptest.NewRecorder()
	r.RequestURI = target
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	h.ServeHTTP(w, r)
	return w
}

func getMe(client *mcptest.Client) (reply string) {
	client.Call("get_me", nil, &reply)
	return reply
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func contains(t *testing.T, got string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(got, want) {
			t.Errorf("want %q in: %s", want, got)
		}
	}
}
