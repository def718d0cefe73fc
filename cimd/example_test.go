package cimd_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"net/url"

	"github.com/portico/portico/cimd"
)

func Example() {
	document := []byte(`{
		"client_id": "https://app.example/client.json",
		"client_name": "Example App",
		"redirect_uris": ["http://localhost/callback"]
	}`)

	resolver, err := cimd.New(cimd.Config{
		Pinned: []json.RawMessage{document},
		Policy: func(clientID *url.URL) bool { return clientID.Host == "app.example" },
	})
	if err != nil {
		log.Fatal(err)
	}

	client, err := resolver.Resolve(context.Background(), "https://app.example/client.json")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(client.Name, client.RedirectURIs, client.AuthMethods)
	// Output: Example App [http://localhost/callback] [none]
}
