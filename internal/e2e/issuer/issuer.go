// Package issuer shows mcpapi with an outside authorization server in place of
// oauthas. It is the code of docs/outside-issuer.md.
package issuer

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/mcpapi"
	"github.com/portico/portico/toolcatalog"
)

func newServer(publicURL, issuerURL, jwksURL string, users caller.Directory, cat *toolcatalog.Catalog, api http.Handler) (*mcpapi.Server, error) {
	fetching := oidc.ClientContext(context.Background(), &http.Client{Timeout: 5 * time.Second})
	verifier := oidc.NewVerifier(issuerURL, oidc.NewRemoteKeySet(fetching, jwksURL), &oidc.Config{
		ClientID: publicURL + "/mcp", // the audience
	})
	return mcpapi.New(mcpapi.Config{
		Name: "notes", PublicURL: publicURL, Catalog: cat, API: api,
		Auth:    []caller.Authenticator{accessTokens(verifier, users)},
		Issuers: []caller.Issuer{{URL: issuerURL, ReadScope: "mcp:read", WriteScope: "mcp:write"}},
	})
}

func accessTokens(verifier *oidc.IDTokenVerifier, users caller.Directory) caller.Authenticator {
	return caller.Bearer(func(ctx context.Context, raw string) (caller.Identity, error) {
		token, err := verifier.Verify(ctx, raw)
		// Only its text tells go-oidc's failed fetch from a bad token.
		if err != nil && strings.HasPrefix(err.Error(), "failed to verify signature: fetching keys") {
			return caller.Identity{}, err // 503: the client keeps its token
		}
		var claims struct {
			Scope  string `json:"scope"`
			Client string `json:"client_id"`
		}
		if err != nil || token.Claims(&claims) != nil {
			return caller.Identity{}, caller.Refuse("the token is expired, not valid, or for another server")
		}
		scopes := strings.Fields(claims.Scope)
		write := slices.Contains(scopes, "mcp:write")
		if !write && !slices.Contains(scopes, "mcp:read") {
			return caller.Identity{}, caller.Refuse("the token lacks the scope mcp:read")
		}

		account, err := users.Lookup(ctx, "", token.Subject)
		if err != nil {
			return caller.Identity{}, err
		}
		if !account.Active {
			return caller.Identity{}, caller.Refuse("the user is not active")
		}
		id := caller.Identity{Kind: caller.OAuth, User: token.Subject, Client: claims.Client, Permissions: account.Permissions, CanWrite: write}
		if !write {
			id.StepUp = []string{"mcp:read", "mcp:write"}
		}
		return id, nil
	})
}
