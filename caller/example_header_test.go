package caller_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"

	"github.com/portico/portico/caller"
)

func ExampleAuthenticatorFunc() {
	tokens := map[string]string{"secret": "user-1"}

	auth := caller.AuthenticatorFunc(func(r *http.Request) (caller.Identity, error) {
		token := r.Header.Get("X-Auth-Token")
		if token == "" {
			return caller.Identity{}, caller.ErrNotMine
		}
		user, ok := tokens[token]
		if !ok {
			return caller.Identity{}, caller.Refuse("the token is unknown or revoked")
		}
		return caller.Identity{User: user, CanWrite: true}, nil
	})

	r := httptest.NewRequest(http.MethodPost, "/mcp", nil)
	r.Header.Set("X-Auth-Token", "secret")
	id, err := auth.Authenticate(r)
	fmt.Println(id.User, err)
	// Output: user-1 <nil>
}
