package notes

import (
	"context"
	"database/sql"
	"errors"
	"net/http"

	"github.com/portico/portico/apikey"
	"github.com/portico/portico/caller"
	"github.com/portico/portico/mcpapi"
	"github.com/portico/portico/oauthas"
	"github.com/portico/portico/store/sqlstore"
	"github.com/portico/portico/toolcatalog"
)

const publicURL = "https://notes.example.com"

func catalog() *toolcatalog.Catalog {
	cat := toolcatalog.New()
	notes := cat.Toolset("notes")
	notes.Describe("GET /api/notes", toolcatalog.Tool{
		Name: "list_notes", Description: "Lists the user's notes, oldest first.", Output: []Note{},
	})
	notes.Describe("POST /api/notes", toolcatalog.Tool{
		Name: "add_note", Description: "Saves a new note.", Input: struct{ Body newNote }{}, Output: Note{}, Destructive: new(false),
	})
	notes.Describe("DELETE /api/notes/{id}", toolcatalog.Tool{
		Name: "delete_note", Description: "Deletes a note for good.", Output: toolcatalog.NoContent{},
		Input: struct {
			ID string `path:"id" doc:"From list_notes."`
		}{},
	})
	return cat
}

// tools returns the endpoint, and the app with a branch for callers that have no cookie.
func (a *App) tools(auth ...caller.Authenticator) (*mcpapi.Server, http.Handler, error) {
	api := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if id, ok := caller.FromContext(r.Context()); ok {
			a.mux.ServeHTTP(w, withUser(r, id.User))
			return
		}
		a.Handler().ServeHTTP(w, r)
	})
	srv, err := mcpapi.New(mcpapi.Config{
		Name: "notes", PublicURL: publicURL, Catalog: catalog(), API: api, Mux: a.mux, Auth: auth,
	})
	return srv, api, err
}

// WithSignIn returns the app with tools, OAuth and API keys, and a function to call before db is closed.
func (a *App) WithSignIn(ctx context.Context, db *sql.DB, secrets string) (http.Handler, func() error, error) {
	store := sqlstore.New(db, sqlstore.SQLite)
	users := caller.DirectoryFunc(func(_ context.Context, _, user string) (caller.Account, error) {
		_, ok := a.passwords[user]
		return caller.Account{Active: ok, Permissions: []string{caller.All}}, nil
	})
	signedIn := func(r *http.Request) (caller.Identity, error) {
		return caller.Identity{Kind: caller.Session, User: a.session(r).user}, nil
	}
	oauth, errOAuth := oauthas.New(oauthas.Config{
		PublicURL: publicURL, Secrets: secrets, Store: store, Directory: users, LoginURL: "/signin?next={return}", Registration: true,
		SignedIn: signedIn,
	})
	keys, errKeys := apikey.New(apikey.Config{Secrets: secrets, Store: store, Directory: users})
	if err := errors.Join(store.Migrate(ctx), errOAuth, errKeys); err != nil {
		return nil, nil, err
	}
	a.mux.Handle("POST /api/keys", keys.Handler(signedIn))
	srv, api, err := a.tools(keys, oauth)
	if err != nil {
		return nil, nil, err
	}
	return srv.Wrap(oauth.Wrap(keys.Middleware(api))), func() error { return errors.Join(srv.Close(), keys.Close()) }, nil
}
