package dbtest_test

import (
	"context"
	"database/sql"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"

	_ "modernc.org/sqlite"

	"github.com/portico/portico/apikey"
	"github.com/portico/portico/caller"
	"github.com/portico/portico/mcpapi"
	"github.com/portico/portico/oauthas"
	"github.com/portico/portico/store/sqlstore"
	"github.com/portico/portico/toolcatalog"
)

// What the host has already.
var (
	users = caller.DirectoryFunc(func(_ context.Context, _, user string) (caller.Account, error) {
		return caller.Account{Active: user == "user-1", Name: "User 1", Permissions: []string{caller.All}}, nil
	})
	userOfLoginCookie = func(*http.Request) string { return "" }
)

// This adds OAuth and API keys, on SQLite, to a host's MCP endpoint.
func Example() {
	dir, err := os.MkdirTemp("", "example")
	exitOn(err)
	defer os.RemoveAll(dir)
	ctx, path, secrets := context.Background(), filepath.Join(dir, "app.db"), "use 32 random bytes from the environment"
	cat, api := exampleAPI()

	const publicURL = "https://tracker.example.com"
	db, err := sql.Open("sqlite", path)
	exitOn(err)
	defer db.Close()
	store := sqlstore.New(db, sqlstore.SQLite)
	exitOn(store.Migrate(ctx))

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
