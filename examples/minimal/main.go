package main

import (
	"cmp"
	"context"
	"crypto/subtle"
	"fmt"
	"log"
	"net/http"
	"os"

	"github.com/portico/portico"
	"github.com/portico/portico/caller"
	"github.com/portico/portico/toolcatalog"
)

type greetInput struct {
	Name string `path:"name" doc:"Whom to greet."`
}

func greet(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, "Hello, ", r.PathValue("name")) }

func main() {
	api, cat, addr := http.NewServeMux(), toolcatalog.New(), cmp.Or(os.Getenv("ADDR"), "127.0.0.1:8080")
	tool := toolcatalog.Tool{Name: "greet", Description: "Greets someone by name.", Input: greetInput{}}
	api.HandleFunc(cat.Toolset("greetings").HandleFunc("GET /greet/{name}", greet, tool))
	auth := caller.Bearer(func(_ context.Context, token string) (caller.Identity, error) {
		if subtle.ConstantTimeCompare([]byte(token), []byte(os.Getenv("TOKEN"))) != 1 {
			return caller.Identity{}, caller.Refuse("the token is not the one in $TOKEN")
		}
		return caller.Identity{User: "owner", CanWrite: true}, nil
	})
	srv, err := portico.New(portico.Config{
		Name: "hello", PublicURL: "http://" + addr, Catalog: cat, API: api, Auth: []caller.Authenticator{auth},
	})
	if err != nil {
		log.Fatal(err)
	}
	log.Fatal(http.ListenAndServe(addr, srv))
}
