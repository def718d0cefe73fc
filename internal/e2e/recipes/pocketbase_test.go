package recipes

import (
	"context"
	"net"
	"net/http"
	"testing"

	"github.com/pocketbase/pocketbase/apis"
	"github.com/pocketbase/pocketbase/core"
	_ "github.com/pocketbase/pocketbase/migrations" // its own tables

	"github.com/portico/portico"
	"github.com/portico/portico/caller"
	"github.com/portico/portico/mcpapi/mcptest"
	"github.com/portico/portico/toolcatalog"
)

// addEndpoint is the recipe.
func addEndpoint(app core.App, config portico.Config) {
	config.Auth = []caller.Authenticator{caller.Forward(caller.Bearer(
		func(_ context.Context, token string) (caller.Identity, error) {
			user, err := app.FindAuthRecordByToken(token, core.TokenTypeAuth)
			if err != nil {
				return caller.Identity{}, caller.Refuse("the token is unknown or has expired")
			}
			return caller.Identity{User: user.Id, CanWrite: true}, nil
		}))}
	app.OnServe().BindFunc(func(e *core.ServeEvent) error {
		if err := e.Next(); err != nil { // which builds e.Server.Handler
			return err
		}
		config.API = e.Server.Handler
		srv, err := portico.New(config)
		if err != nil {
			return err
		}
		e.Server.Handler = srv
		app.OnTerminate().BindFunc(func(e *core.TerminateEvent) error {
			_ = srv.Close() // before the database closes
			return e.Next()
		})
		return nil
	})
}

func TestPocketBase(t *testing.T) {
	app := core.NewBaseApp(core.BaseAppConfig{DataDir: t.TempDir()})
	check(t, app.Bootstrap())
	defer func() { check(t, app.ResetBootstrapState()) }()
	check(t, app.RunAllMigrations())
	users, err := app.FindCollectionByNameOrId("users")
	check(t, err)
	var ids, tokens []string
	for _, name := range []string{"owner", "guest"} {
		user := core.NewRecord(users)
		user.Load(map[string]any{"name": name, "email": name + "@example.com", "password": "a long password"})
		check(t, app.Save(user))
		token, err := user.NewAuthToken()
		check(t, err)
		ids, tokens = append(ids, user.Id), append(tokens, token)
	}

	type user struct {
		Name string `json:"name"`
	}
	cat := toolcatalog.New()
	cat.Toolset("users").Describe("GET /api/collections/users/records/{id}", toolcatalog.Tool{
		Name: "get_user", Description: "Returns one user.", Output: user{},
		Input: struct {
			ID string `path:"id"`
		}{},
	})
	started := make(chan http.Handler, 1)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	app.OnServe().BindFunc(func(e *core.ServeEvent) error {
		e.Listener, e.InstallerFunc = listener, nil
		defer func() { started <- e.Server.Handler }()
		return e.Next()
	})
	addEndpoint(app, portico.Config{Name: "Notes", PublicURL: "https://notes.example.com", Catalog: cat})
	stopped := make(chan error, 1)
	go func() { stopped <- apis.Serve(app, apis.ServeConfig{HttpAddr: listener.Addr().String()}) }()
	srv, ok := (<-started).(*portico.Server)
	if !ok {
		t.Fatal(<-stopped)
	}

	var got user
	args := map[string]string{"id": ids[0]}
	if mcptest.ConnectWithToken(t, srv, "", tokens[0]).Call("get_user", args, &got); got.Name != "owner" {
		t.Errorf("the owner reads %+v", got)
	}
	// PocketBase's own rule lets a user see only their own record.
	contains(t, mcptest.ConnectWithToken(t, srv, "", tokens[1]).CallError("get_user", args), "404")
	check(t, app.OnTerminate().Trigger(&core.TerminateEvent{App: app}))
	check(t, <-stopped)
}
