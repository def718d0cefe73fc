//go:build linux

package soak

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/internal/plainclient"
	"github.com/portico/portico/mcpapi"
	"github.com/portico/portico/oauthas"
	"github.com/portico/portico/store/memstore"
	"github.com/portico/portico/toolcatalog"
)

// endpoint has a read-only tool "run", which takes any JSON as "value", and
// OAuth endpoints. Any bearer token is the user of that name.
type endpoint struct {
	plainclient.Client
	t *testing.T
}

// newEndpoint checks, when the test ends, that the server still answers.
func newEndpoint(t *testing.T, limits mcpapi.Limits, run http.HandlerFunc) endpoint {
	type input struct {
		Body struct {
			Value json.RawMessage `json:"value,omitempty"`
		}
	}
	cat, mux := toolcatalog.New(), http.NewServeMux()
	mux.HandleFunc(cat.Toolset("limits").HandleFunc("POST /run", run, toolcatalog.Tool{Name: "run", Description: "Runs.", Input: input{}, ReadOnly: new(true)}))
	const publicURL = "https://limits.example.com"
	server, err := mcpapi.New(mcpapi.Config{
		Name: "limits", PublicURL: publicURL, Catalog: cat, API: mux, Limits: limits, Logger: quiet,
		Auth: []caller.Authenticator{caller.Bearer(func(_ context.Context, user string) (caller.Identity, error) {
			return caller.Identity{User: user}, nil
		})},
	})
	check(t, err)
	oauth, err := oauthas.New(oauthas.Config{
		PublicURL: publicURL, Secrets: rand.Text() + rand.Text(), Store: memstore.New(), LoginURL: "/login", Registration: true, Logger: quiet,
		Directory: caller.DirectoryFunc(func(context.Context, string, string) (caller.Account, error) { return caller.Account{}, nil }),
		SignedIn:  func(*http.Request) (caller.Identity, error) { return caller.Identity{}, nil },
	})
	check(t, err)
	site := httptest.NewServer(server.Wrap(oauth))
	e := endpoint{plainclient.Client{HTTP: site.Client(), Origin: site.URL, Token: "owner"}, t}
	t.Cleanup(func() {
		defer site.Close()
		if r, err := e.as("another").List(context.Background()); err != nil || len(r.Result.Tools) != 1 {
			t.Errorf("afterwards: %v, %v", r, err)
		}
	})
	return e
}

func (e endpoint) as(user string) endpoint {
	e.Token = user
	return e
}

func (e endpoint) run(value string) reply {
	e.t.Helper()
	r, err := e.Call(e.t.Context(), "run", json.RawMessage(`{"requestBody": {"value": `+value+`}}`))
	if err != nil {
		e.t.Error(err)
	}
	return r
}

func succeed(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "done") }
