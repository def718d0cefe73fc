package approval_test

import (
	"context"
	"fmt"
	"log"
	"net/http"

	"github.com/portico/portico/approval"
	"github.com/portico/portico/caller"
	"github.com/portico/portico/mcpapi"
	"github.com/portico/portico/store/memstore"
	"github.com/portico/portico/toolcatalog"
)

// This asks a person about refunds of more than 100, without portico.New.
func Example() {
	refund := toolcatalog.Tool{
		Name: "refund", Title: "Refund an order", Description: "Pays money back.", Input: refundInput{},
		Confirm: &toolcatalog.Confirmation{
			When: func(_ context.Context, args toolcatalog.Arguments) (bool, error) {
				var amount int64
				err := args.Get("requestBody.amount", &amount)
				return amount > 100, err
			},
			InBrowser: true,
		},
	}
	api, catalog := http.NewServeMux(), toolcatalog.New()
	api.HandleFunc(catalog.Toolset("orders").HandleFunc("POST /orders/{order}/refunds", http.NotFound, refund))
	signedIn := func(*http.Request) (nobody caller.Identity, _ error) { return nobody, nil }
	tokens := caller.Bearer(func(context.Context, string) (caller.Identity, error) {
		return caller.Identity{}, caller.ErrNotMine
	})

	desk, err := approval.New(approval.Config{
		PublicURL: origin, Secrets: secret, Store: memstore.New(), SignedIn: signedIn, LoginURL: "/login",
	})
	if err != nil {
		log.Fatal(err)
	}
	server, err := mcpapi.New(mcpapi.Config{
		Name: "shop", PublicURL: origin, Catalog: catalog, API: api, Auth: []caller.Authenticator{tokens},
		Confirmer: desk,
	})
	if err != nil {
		log.Fatal(err)
	}
	defer server.Close()
	http.Handle("/", server.Wrap(desk.Wrap(api)))

	fmt.Println(server.Snapshot().Tools[0].Confirm)
	// Output: browser
}
