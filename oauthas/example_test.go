package oauthas_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/golang-jwt/jwt/v5"

	"github.com/portico/portico/apikey"
	"github.com/portico/portico/caller"
	"github.com/portico/portico/mcpapi"
	"github.com/portico/portico/oauthas"
	"github.com/portico/portico/store/memstore"
	"github.com/portico/portico/toolcatalog"
)

// What the host has already.
var (
	users = caller.DirectoryFunc(func(_ context.Context, _, user string) (caller.Account, error) {
		return caller.Account{Active: user == "user-1", Name: "User 1", Permissions: []string{caller.All}}, nil
	})
	userOfLoginCookie = func(*http.Request) string { return "" }
)

// This adds OAuth and API keys, in memory, to a host's MCP endpoint.
func Example() {
	cat, api := exampleAPI()

	const publicURL, secrets = "https://tracker.example.com", "use 32 random bytes from the environment"
	store := memstore.New() // sqlstore keeps them in a database

	oauth, err := oauthas.New(oauthas.Config{
		PublicURL: publicURL, Secrets: secrets, Store: store, Directory: users,
		LoginURL: "/login", Registration: true,
		SignedIn: func(r *http.Request) (caller.Identity, error) {
			return caller.Identity{Kind: caller.Session, User: userOfLoginCookie(r)}, nil
		},
	})
	exitOn(err)
	keys, err := apikey.New(apikey.Config{Secrets: secrets, Store: store, Directory: users})
	exitOn(err)
	defer keys.Close()

	srv, err := mcpapi.New(mcpapi.Config{
		Name: "tracker", PublicURL: publicURL, Catalog: cat, API: api,
		Auth: []caller.Authenticator{keys, oauth},
	})
	exitOn(err)
	defer srv.Close()
	handler := srv.Wrap(oauth.Wrap(keys.Middleware(api)))

	for _, path := range []string{"/.well-known/oauth-protected-resource/mcp",
		"/.well-known/oauth-authorization-server"} {
		w := httptest.NewRecorder()
		handler.ServeHTTP(w, httptest.NewRequest(http.MethodGet, publicURL+path, nil))
		fmt.Println(w.Code, path)
	}
	// Output:
	// 200 /.well-known/oauth-protected-resource/mcp
	// 200 /.well-known/oauth-authorization-server
}

func exitOn(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// exampleAPI has a read and a write, which both repeat the Authorization header that they get.
func exampleAPI() (*toolcatalog.Catalog, http.Handler) {
	echo := func(w http.ResponseWriter, r *http.Request) {
		id, _ := caller.FromContext(r.Context())
		fmt.Fprintf(w, "user=%s authorization=%s.", id.User, r.Header.Get("Authorization"))
	}
	cat, mux := toolcatalog.New(), http.NewServeMux()
	notes := cat.Toolset("notes")
	mux.HandleFunc(notes.HandleFunc("GET /notes", echo, toolcatalog.Tool{
		Name: "read_notes", Description: "Returns the notes.", Output: "",
	}))
	mux.HandleFunc(notes.HandleFunc("DELETE /notes", echo, toolcatalog.Tool{
		Name: "clear_notes", Description: "Deletes the notes.", Output: "",
	}))
	return cat, mux
}

func ExampleReturnURL() {
	afterLogin := func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, oauthas.ReturnURL(r.FormValue("return_to")), http.StatusSeeOther)
	}
	for _, target := range []string{"/oauth/consent", "//evil.example"} {
		w := httptest.NewRecorder()
		afterLogin(w, httptest.NewRequest(http.MethodPost, "/login?return_to="+target, nil))
		fmt.Println(w.Header().Get("Location"))
	}
	// Output:
	// /oauth/consent
	// /
}

func ExampleNewDelegate() {
	hostKey := []byte("the key that signs the API's own tokens")
	delegate, err := oauthas.NewDelegate(oauthas.DelegateConfig{
		Method: jwt.SigningMethodHS256, Key: hostKey, Audience: "tracker-api",
	})
	exitOn(err)
	config := mcpapi.Config{Delegate: delegate}

	inner := httptest.NewRequest(http.MethodGet, "/api/issues", nil)
	exitOn(config.Delegate(inner, caller.Identity{Kind: caller.OAuth, User: "user-1", Client: "cli"}))
	claims := jwt.MapClaims{}
	_, err = jwt.ParseWithClaims(caller.BearerToken(inner), claims, func(*jwt.Token) (any, error) {
		return hostKey, nil
	})
	fmt.Println(claims["sub"], claims["act"], err)
	// Output: user-1 map[client_id:cli] <nil>
}
