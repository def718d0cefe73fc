// Command marks is a notebook whose tools come only from //portico:tool marks. It
// serves them at http://127.0.0.1:8080/mcp.
//
//	export TOKEN=$(openssl rand -hex 16)
//	go run ./examples/marks
//
// After a change to a handler, run "go generate ./examples/marks".
package main

//go:generate go tool portico gen

import (
	"cmp"
	"context"
	"crypto/subtle"
	"log"
	"net/http"
	"os"

	"github.com/portico/portico"
	"github.com/portico/portico/caller"
	"github.com/portico/portico/toolcatalog"
)

func newServer(publicURL, token string) (http.Handler, error) {
	auth := caller.Bearer(func(_ context.Context, sent string) (caller.Identity, error) {
		if subtle.ConstantTimeCompare([]byte(sent), []byte(token)) != 1 {
			return caller.Identity{}, caller.Refuse("the token is not the one in $TOKEN")
		}
		return caller.Identity{User: "owner", CanWrite: true}, nil
	})
	cat := toolcatalog.New()
	AddTools(cat)
	cat.Adjust("list_notes", func(t *toolcatalog.Tool) {
		t.Tags["limit"] = `minimum:"1" maximum:"100"`
	})
	return portico.New(portico.Config{
		Name: "notes", PublicURL: publicURL, Catalog: cat, API: newAPI(), Auth: []caller.Authenticator{auth},
	})
}

func main() {
	addr := cmp.Or(os.Getenv("ADDR"), "127.0.0.1:8080")
	server, err := newServer("http://"+addr, os.Getenv("TOKEN"))
	if err != nil {
		log.Fatal(err)
	}
	log.Fatal(http.ListenAndServe(addr, server))
}
