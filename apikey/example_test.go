package apikey_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"time"

	"github.com/portico/portico/apikey"
	"github.com/portico/portico/caller"
	"github.com/portico/portico/store/memstore"
)

var directory = caller.DirectoryFunc(func(_ context.Context, _, user string) (caller.Account, error) {
	return caller.Account{Active: user == "user-1", Permissions: []string{"issues:read", "issues:write"}}, nil
})

func Example() {
	store, secrets := memstore.New(), "use 32 or more random bytes instead of these"
	listIssues := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "[]") })

	keys, err := apikey.New(apikey.Config{
		Store: store, Secrets: secrets, Directory: directory,
		APIChecksPermissions: true, // every route below has caller.Require
	})
	if err != nil {
		log.Fatal(err)
	}
	defer keys.Close()

	mux := http.NewServeMux()
	mux.Handle("GET /api/issues", caller.Require("issues:read")(listIssues))
	api := keys.Middleware(mux)

	// The host's login middleware does this for a user who is signed in.
	ctx := caller.NewContext(context.Background(), caller.Identity{Kind: caller.Session, User: "user-1"})

	token, key, err := keys.Create(ctx, apikey.Spec{
		Name:        "Nightly report",
		Permissions: []string{"issues:read"},
		ReadOnly:    true,
		ExpiresAt:   time.Now().AddDate(0, 0, 90),
	})
	if err != nil {
		fmt.Println(apikey.HTTPStatus(err), err)
		return
	}

	get := func() {
		r, w := httptest.NewRequest(http.MethodGet, "/api/issues", nil), httptest.NewRecorder()
		r.Header.Set("X-API-Key", token)
		api.ServeHTTP(w, r)
		fmt.Print(w.Code, " ", w.Body)
	}
	get()
	if err := keys.Revoke(ctx, key.ID); err != nil {
		fmt.Println(apikey.HTTPStatus(err), err)
	}
	get()
	// Output:
	// 200 []
	// 401 {"title":"Unauthorized","status":401,"detail":"the API key has been revoked"}
}

// A script of the host's own acts as a session with no user.
func ExampleManager_Create_serviceKey() {
	keys, err := apikey.New(apikey.Config{
		Store: memstore.New(), Secrets: "use 32 or more random bytes instead of these", Directory: directory,
	})
	if err != nil {
		log.Fatal(err)
	}
	defer keys.Close()

	operator := caller.NewContext(context.Background(), caller.Identity{
		Kind: caller.Session, Permissions: []string{caller.All},
	})
	_, key, err := keys.Create(operator, apikey.Spec{
		Name: "Importer", Permissions: []string{"issues:write"}, Service: true,
	})
	fmt.Println(key.Name, key.Permissions, key.Status, err)
	// Output: Importer [issues:write] active <nil>
}
