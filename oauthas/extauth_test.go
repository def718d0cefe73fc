package oauthas_test

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/auth/extauth"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/mcpapi"
	"github.com/portico/portico/oauthas"
)

// startProvider serves an identity provider on loopback, which trades the ID token "U1" for a grant while employed.
func startProvider(t *testing.T, employed *atomic.Bool) *httptest.Server {
	mux := http.NewServeMux()
	provider := httptest.NewTLSServer(mux)
	t.Cleanup(provider.Close)
	answer := func(w http.ResponseWriter, status int, body any) {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		_ = json.NewEncoder(w).Encode(body)
	}
	mux.HandleFunc("GET /.well-known/oauth-authorization-server", func(w http.ResponseWriter, _ *http.Request) {
		answer(w, http.StatusOK, object{
			"issuer": provider.URL, "authorization_endpoint": provider.URL + "/authorize",
			"token_endpoint": provider.URL + "/token", "jwks_uri": provider.URL + "/keys",
			"code_challenge_methods_supported": []string{"S256"},
		})
	})
	mux.HandleFunc("GET /keys", func(w http.ResponseWriter, _ *http.Request) {
		answer(w, http.StatusOK, json.RawMessage(idpKeySet()))
	})
	mux.HandleFunc("POST /token", func(w http.ResponseWriter, r *http.Request) {
		if !employed.Load() {
			answer(w, http.StatusBadRequest, object{"error": "invalid_grant"})
			return
		}
		grant := unsignedGrant(object{"iss": provider.URL, "sub": r.FormValue("subject_token"),
			"aud": r.FormValue("audience"), "resource": r.FormValue("resource"), "scope": r.FormValue("scope")})
		answer(w, http.StatusOK, object{"issued_token_type": oauthex.TokenTypeIDJAG, "token_type": "N_A",
			"access_token": must(grant.SignedString(idpKey))})
	})
	return provider
}

func TestTheSDKsEnterpriseClientSignsIn(t *testing.T) {
	var employed atomic.Bool
	employed.Store(true)
	provider, site := startProvider(t, &employed), httptest.NewUnstartedServer(nil)
	publicURL := "http://" + site.Listener.Addr().String()
	h := newHost(t, withSecrets(partnerSecret), func(c *oauthas.Config) {
		c.PublicURL, c.Clients[0].RedirectURIs = publicURL, nil
		c.Enterprise = &oauthas.Enterprise{
			Providers: []oauthas.Provider{{Issuer: provider.URL, JWKSURI: provider.URL + "/keys"}},
			User:      employees, Transport: provider.Client().Transport,
		}
	})
	audited := make(chan caller.Identity, 2)
	c := mcpapi.Config{Name: "test", PublicURL: publicURL, Auth: []caller.Authenticator{h.Server},
		Audit: func(_ context.Context, call mcpapi.Call) { audited <- call.Caller }}
	c.Catalog, c.API = exampleAPI()
	srv := must(mcpapi.New(c))
	defer srv.Close()
	site.Config.Handler = srv.Wrap(h.Server)
	site.Start()
	defer site.Close()

	signIn := must(extauth.NewEnterpriseHandler(&extauth.EnterpriseHandlerConfig{
		IdPIssuerURL: provider.URL, IdPCredentials: &oauthex.ClientCredentials{ClientID: "partner-at-the-provider"},
		MCPAuthServerURL: publicURL, MCPResourceURI: publicURL + "/mcp", MCPScopes: []string{"mcp:read", "mcp:write"},
		MCPCredentials: &oauthex.ClientCredentials{
			ClientID: "partner", ClientSecretAuth: &oauthex.ClientSecretAuth{ClientSecret: partnerSecret},
		},
		IDTokenFetcher: func(context.Context) (*oauth2.Token, error) {
			return new(oauth2.Token).WithExtra(object{"id_token": "U1"}), nil
		},
		HTTPClient: provider.Client(),
	}))
	client := must(mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(),
		&mcp.StreamableClientTransport{Endpoint: publicURL + "/mcp", OAuthHandler: signIn}, nil))
	defer client.Close()
	write := &mcp.CallToolParams{Name: "clear_notes"}

	// Revoking a session sends the client back to the provider, which may vouch again.
	for range 2 {
		check(t, "the call failed", must(client.CallTool(t.Context(), write)).IsError, false)
		who, session := <-audited, must(h.Sessions(t.Context(), "", "user-1"))[0]
		check(t, "caller", who.User+" "+who.Client+" "+who.Session, "user-1 partner "+session.ShortID)
		check(t, "RevokeAll", h.RevokeAll(t.Context(), "", "user-1"), nil)
	}
	employed.Store(false)
	_, err := client.CallTool(t.Context(), write)
	check(t, "a call by someone who has left is refused", err != nil, true)
}
