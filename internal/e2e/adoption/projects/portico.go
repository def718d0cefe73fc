package projects

import (
	"context"
	"database/sql"
	"errors"
	"net/http"

	"github.com/go-chi/chi/v5"
	"github.com/golang-jwt/jwt/v5"

	"github.com/portico/portico/apikey"
	"github.com/portico/portico/caller"
	"github.com/portico/portico/mcpapi"
	"github.com/portico/portico/oauthas"
	"github.com/portico/portico/store/sqlstore"
	"github.com/portico/portico/toolcatalog"
)

func catalog() *toolcatalog.Catalog {
	type inProject struct {
		Project string `path:"project" doc:"The project's name."`
	}
	cat := toolcatalog.New()
	tasks := cat.Toolset("tasks").Under("/api/projects/{project}/tasks")
	tasks.Describe("GET /", toolcatalog.Tool{
		Name: "list_tasks", Description: "Lists a project's tasks, oldest first.", Input: inProject{}, Output: []Task{},
	})
	tasks.Describe("POST /", toolcatalog.Tool{
		Name: "add_task", Description: "Adds a task to a project.", Output: Task{}, Destructive: new(false),
		Input: struct {
			inProject
			Body newTask
		}{},
	})
	return cat
}

func (a *App) site(r *http.Request) (publicURL, tenant string, err error) {
	if org := a.org(r); org != "" {
		return "https://" + org + domain, org, nil
	}
	return "", "", nil
}

// tools returns an endpoint that takes the app's own tokens, after any others.
func (a *App) tools(delegate func(*http.Request, caller.Identity) error, others ...caller.Authenticator) (*mcpapi.Server, error) {
	own := caller.Forward(caller.AuthenticatorFunc(func(r *http.Request) (caller.Identity, error) {
		if c, ok := a.verify(r); ok {
			return caller.Identity{User: c.Subject, Tenant: c.Org, CanWrite: true}, nil
		}
		return caller.Identity{}, caller.ErrNotMine
	}))
	cat := catalog()
	_ = chi.Walk(a.Router, cat.WalkRoute)
	return mcpapi.New(mcpapi.Config{Name: "projects", Tenants: a.site, Catalog: cat, API: a.Router, Auth: append(others, own), Delegate: delegate})
}

// WithSignIn returns the app with tools, OAuth and API keys, and a function to call before db is closed.
func (a *App) WithSignIn(ctx context.Context, db *sql.DB, secrets string) (http.Handler, func() error, error) {
	store := sqlstore.New(db, sqlstore.SQLite)
	users := caller.DirectoryFunc(func(_ context.Context, org, user string) (caller.Account, error) {
		_, ok := a.passwords[org][user]
		return caller.Account{Active: ok, Permissions: []string{caller.All}}, nil
	})
	signedIn := func(r *http.Request) (caller.Identity, error) {
		c, _ := a.verify(r)
		return caller.Identity{Kind: caller.Session, User: c.Subject, Tenant: c.Org}, nil
	}
	oauth, errOAuth := oauthas.New(oauthas.Config{
		Tenants: a.site, Secrets: secrets, Store: store, Directory: users, SignedIn: signedIn, LoginURL: "/login", Registration: true,
	})
	keys, errKeys := apikey.New(apikey.Config{Tenants: a.site, Secrets: secrets, Store: store, Directory: users})
	delegate, errDelegate := oauthas.NewDelegate(oauthas.DelegateConfig{
		Method: jwt.SigningMethodHS256, Key: a.key, Audience: "projects",
		Claims: func(_ context.Context, id caller.Identity) (map[string]any, error) {
			return map[string]any{"org": id.Tenant}, nil
		},
	})
	if err := errors.Join(store.Migrate(ctx), errOAuth, errKeys, errDelegate); err != nil {
		return nil, nil, err
	}
	a.Router.Handle("/keys", keys.Handler(signedIn))
	srv, err := a.tools(delegate, keys, oauth)
	if err != nil {
		return nil, nil, err
	}
	return srv.Wrap(oauth.Wrap(a.Router)), func() error { return errors.Join(srv.Close(), keys.Close()) }, nil
}
