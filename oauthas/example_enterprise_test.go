package oauthas_test

import (
	"context"
	"fmt"

	"github.com/portico/portico/cimd"
	"github.com/portico/portico/oauthas"
)

// userBySSO is the host's own look-up, which its single sign-on uses too.
func userBySSO(context.Context, string, string) (string, error) { return "user-1", nil }

// This lets an employer's identity provider sign its people in, with a client that has a secret.
func ExampleEnterprise() {
	var config oauthas.Config // with the required fields set

	config.Clients = []cimd.Client{{
		ID: "acme-assistant", Name: "Acme Assistant",
		SecretHashes: []string{"sha256:4f1b31e6fc444c9a0046ece723c70fea7ca0f3dc02b21e4f9b46c2b6a9473095"},
	}}
	config.Enterprise = &oauthas.Enterprise{
		Providers: []oauthas.Provider{{
			Issuer: "https://idp.acme.example", JWKSURI: "https://idp.acme.example/keys",
		}},
		User: func(ctx context.Context, s oauthas.Subject) (string, error) {
			return userBySSO(ctx, s.Provider.Issuer, s.ID) // "" if there is no such user
		},
	}
	_, err := oauthas.New(config)
	fmt.Println(err)
}
