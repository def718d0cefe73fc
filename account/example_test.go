package account_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/portico/portico/account"
	"github.com/portico/portico/apikey"
	"github.com/portico/portico/caller"
	"github.com/portico/portico/store/memstore"
)

// This gives a host that has only API keys a page for them.
func Example() {
	users := caller.DirectoryFunc(func(context.Context, string, string) (caller.Account, error) {
		return caller.Account{Active: true}, nil
	})
	keys, err := apikey.New(apikey.Config{
		Store: memstore.New(), Secrets: "use 32 random bytes from the environment", Directory: users,
	})
	if err != nil {
		log.Fatal(err)
	}
	handler := http.NotFoundHandler()

	page, err := account.New(account.Config{
		Name: "Tracker", PublicURL: "https://tracker.example.com", Keys: keys,
		Directory: users, SignedIn: signedIn, LoginURL: "/login",
	})
	if err != nil {
		log.Fatal(err)
	}
	handler = page.Wrap(handler)

	w := httptest.NewRecorder()
	handler.ServeHTTP(w, httptest.NewRequest(http.MethodGet, "/mcp/account", nil))
	fmt.Println(w.Header().Get("Location"))
	// Output: https://tracker.example.com/login?return_to=%2Fmcp%2Faccount
}
