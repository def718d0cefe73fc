package apikey_test

import (
	"cmp"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/portico/portico/apikey"
	"github.com/portico/portico/caller"
	"github.com/portico/portico/mcpapi"
	"github.com/portico/portico/mcpapi/mcptest"
	"github.com/portico/portico/oauthas"
	"github.com/portico/portico/store/memstore"
	"github.com/portico/portico/toolcatalog"
)

const publicURL = "https://notes.example"

// newHost has keys and OAuth on one store and one secret. Its API answers with
// the caller's label.
func newHost(t *testing.T, store *memstore.Store, secrets string) (http.Handler, *apikey.Manager, *oauthas.Server) {
	t.Helper()
	secrets, log := cmp.Or(secrets, secret), slog.New(slog.DiscardHandler)
	keys := newManager(t, apikey.Config{Store: store, Secrets: secrets})
	oauth, err := oauthas.New(oauthas.Config{
		PublicURL: publicURL, Secrets: secrets, Store: store, Directory: staff(), LoginURL: "/login", Logger: log,
		SignedIn: func(*http.Request) (caller.Identity, error) {
			return caller.Identity{Kind: caller.Session, User: "user-1"}, nil
		},
	})
	if err != nil {
		t.Fatal(err)
	}

	label := func(w http.ResponseWriter, r *http.Request) {
		id, _ := caller.FromContext(r.Context())
		_, _ = w.Write([]byte(id.Label))
	}
	createKey := func(w http.ResponseWriter, r *http.Request) {
		if _, _, err := keys.Create(r.Context(),
			apikey.Spec{Name: "more", Permissions: []string{caller.All}}); err != nil {
			http.Error(w, err.Error(), apikey.HTTPStatus(err))
		}
	}
	mux, catalog := http.NewServeMux(), toolcatalog.New()
	tools := catalog.Toolset("notes")
	mux.HandleFunc(tools.HandleFunc("GET /notes", label, toolcatalog.Tool{
		Name: "read", Description: "Reads.", Permissions: []string{"read"},
	}))
	mux.HandleFunc(tools.HandleFunc("POST /search", label, toolcatalog.Tool{
		Name: "search", Description: "Searches.", ReadOnly: new(true),
	}))
	mux.HandleFunc(tools.HandleFunc("POST /notes", label, toolcatalog.Tool{
		Name: "write", Description: "Writes.", Permissions: []string{"write"},
	}))
	mux.HandleFunc(tools.HandleFunc("POST /keys", createKey, toolcatalog.Tool{
		Name: "create_key", Description: "Creates a key.",
	}))
	api := keys.Middleware(mux)
	server, err := mcpapi.New(mcpapi.Config{
		Name: "notes", PublicURL: publicURL, Catalog: catalog, API: api, Auth: []caller.Authenticator{keys, oauth},
		Logger: log,
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { server.Close() })
	return server.Wrap(oauth.Wrap(api)), keys, oauth
}

func TestKeysOnTheMCPEndpoint(t *testing.T) {
	store := memstore.New()
	app, keys, _ := newHost(t, store, "")
	connect := func(s apikey.Spec, want ...string) (*mcptest.Client, string, apikey.Key) {
		token, key := create(t, keys, "user-1", s)
		client := mcptest.ConnectWithToken(t, app, publicURL+"/mcp", token)
		if got := slices.Sorted(slices.Values(client.Tools())); !slices.Equal(got, want) {
			t.Errorf("%+v is shown %q, want %q", s, got, want)
		}
		return client, token, key
	}
	refused := func(got, want string) {
		t.Helper()
		if !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	full, token, key := connect(apikey.Spec{}, "create_key", "read", "search", "write")
	readOnly, readToken, _ := connect(apikey.Spec{Name: "Reports", ReadOnly: true}, "read", "search")
	narrow, _, _ := connect(apikey.Spec{Permissions: []string{"read"}}, "read")

	var label string
	readOnly.Call("search", nil, &label) // a POST, which the middleware would refuse from outside
	refused(label, "Reports")
	refused(readOnly.CallError("write", nil), "read-only")
	refused(narrow.CallError("search", nil), "limited")
	refused(full.CallError("create_key", nil), "browser login")

	full.Call("write", nil, nil)
	if err := keys.Revoke(as("user-1"), key.ID); err != nil {
		t.Fatal(err)
	}
	rotated, _, _ := newHost(t, store, "1:retired:"+secret+",2:sign:"+newSecret)
	for _, c := range []struct {
		app         http.Handler
		token, want string
	}{{app, token, revoked}, {rotated, readToken, retired}} {
		r, w := httptest.NewRequest(http.MethodPost, publicURL+"/mcp", strings.NewReader("{}")), httptest.NewRecorder()
		r.Header.Set("X-API-Key", c.token)
		c.app.ServeHTTP(w, r)
		if w.Code != http.StatusUnauthorized || !strings.Contains(w.Body.String(), c.want) {
			t.Errorf("got %d %s, want 401 %q", w.Code, w.Body, c.want)
		}
	}
}

func TestKeysAndAccessTokensDoNotPassForEachOther(t *testing.T) {
	app, keys, oauth := newHost(t, memstore.New(), "")
	seen := make(chan string, 100)
	mcptest.SignIn(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if token := caller.BearerToken(r); token != "" {
			seen <- token
		}
		app.ServeHTTP(w, r)
	}), publicURL+"/mcp", mcptest.Browser{}).Call("read", nil, nil)
	access := <-seen
	expect(t, keys, access, notMine)
	expect(t, keys, apikey.Prefix+access, invalid)

	key, _ := create(t, keys, "user-1", apikey.Spec{})
	for token, want := range map[string]bool{access: true, key: false, strings.TrimPrefix(key, apikey.Prefix): false} {
		r := httptest.NewRequest(http.MethodPost, publicURL+"/mcp", nil)
		r.Header.Set("Authorization", "Bearer "+token)
		if _, err := oauth.Authenticate(r); (err == nil) != want {
			t.Errorf("as an access token, %s gets %v", token, err)
		}
	}
}
