package caller_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"

	"github.com/portico/portico/caller"
)

// A host's authentication gains one branch, and its CSRF check one condition.
func Example_middleware() {
	userFromCookie := func(*http.Request) (string, bool) { return "", false }

	authenticate := func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			user, ok := userFromCookie(r)
			if id, known := caller.FromContext(r.Context()); known {
				user, ok = id.User, true
			}
			if !ok {
				http.Error(w, "sign in first", http.StatusUnauthorized)
				return
			}
			fmt.Println("signed in as", user)
			next.ServeHTTP(w, r)
		})
	}

	ctx := caller.NewContext(context.Background(), caller.Identity{User: "user-1"})
	authenticate(http.NotFoundHandler()).ServeHTTP(httptest.NewRecorder(),
		httptest.NewRequestWithContext(ctx, http.MethodGet, "/", nil))
	// Output: signed in as user-1
}

func ExampleBearer() {
	tokens := map[string]string{"secret": "user-1"}

	auth := caller.Bearer(func(_ context.Context, token string) (caller.Identity, error) {
		user, ok := tokens[token]
		if !ok {
			return caller.Identity{}, caller.Refuse("the token is unknown or revoked")
		}
		return caller.Identity{User: user, Permissions: []string{caller.All}, CanWrite: true}, nil
	})

	r := httptest.NewRequest(http.MethodPost, "/mcp", nil)
	r.Header.Set("Authorization", "Bearer secret")
	id, err := auth.Authenticate(r)
	fmt.Println(id.User, err)
	// Output: user-1 <nil>
}

func ExampleRequire() {
	createIssue := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusCreated) })
	mux := http.NewServeMux()

	mux.Handle("POST /api/issues", caller.Require("issues:write")(createIssue))

	ctx := caller.NewContext(context.Background(), caller.Identity{
		User: "user-1", Permissions: []string{"issues:read"},
	})
	w := httptest.NewRecorder()
	mux.ServeHTTP(w, httptest.NewRequestWithContext(ctx, http.MethodPost, "/api/issues", nil))
	fmt.Print(w.Body)
	// Output: {"title":"Forbidden","status":403,"detail":"missing permission: issues:write"}
}

func ExampleDirectoryFunc() {
	permissionsOf := map[string][]string{"user-1": {"issues:read"}}

	users := caller.DirectoryFunc(func(_ context.Context, _, user string) (caller.Account, error) {
		permissions, ok := permissionsOf[user]
		return caller.Account{Active: ok, Permissions: permissions}, nil
	})

	account, _ := users.Lookup(context.Background(), "", "user-1")
	fmt.Println(account.Active, account.Permissions)
	// Output: true [issues:read]
}
