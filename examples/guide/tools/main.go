// Command tools is step 1 of docs/guide.md: the notebook's routes as tools, behind one token.
package main

import (
	"context"
	"crypto/subtle"
	"log"
	"net/http"
	"os"

	"github.com/portico/portico"
	"github.com/portico/portico/caller"
	"github.com/portico/portico/examples/guide/notes"
	"github.com/portico/portico/toolcatalog"
)

func newServer(app *notes.App, token string) (*portico.Server, error) {
	cat := toolcatalog.New()
	notes.AddTools(cat)
	auth := caller.Bearer(func(_ context.Context, sent string) (caller.Identity, error) {
		if subtle.ConstantTimeCompare([]byte(sent), []byte(token)) != 1 {
			return caller.Identity{}, caller.Refuse("the token is not the one in $TOKEN")
		}
		return caller.Identity{User: "ada", CanWrite: true}, nil
	})
	return portico.New(portico.Config{
		Name: "Notes", PublicURL: "http://127.0.0.1:8080", Catalog: cat, API: app.Handler(),
		Auth: []caller.Authenticator{auth},
	})
}

func main() {
	srv, err := newServer(notes.New(os.Getenv("PASSWORD")), os.Getenv("TOKEN"))
	if err != nil {
		log.Fatal(err)
	}
	log.Fatal(http.ListenAndServe("127.0.0.1:8080", srv))
}
