package books

import (
	"context"
	"errors"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/mcpapi"
	"github.com/portico/portico/toolcatalog"
	"github.com/portico/portico/toolcatalog/openapi"
)

// Tools returns an endpoint for the operations tagged Books, which takes the app's own tokens.
func (a *App) Tools() (*mcpapi.Server, error) {
	cat := toolcatalog.New()
	document, errDocument := a.api.OpenAPI().YAML()
	_, errTools := openapi.Add(cat, document, openapi.Config{Tags: []string{"Books"}})
	auth := caller.Forward(caller.Bearer(func(_ context.Context, token string) (caller.Identity, error) {
		if user, ok := a.users[token]; ok {
			return caller.Identity{User: user, CanWrite: true}, nil
		}
		return caller.Identity{}, caller.Refuse("unknown token")
	}))
	srv, err := mcpapi.New(mcpapi.Config{
		Name: "books", PublicURL: "https://books.example.com", Catalog: cat, API: a.Mux, Auth: []caller.Authenticator{auth},
	})
	return srv, errors.Join(errDocument, errTools, err)
}
