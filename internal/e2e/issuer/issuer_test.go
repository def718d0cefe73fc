package issuer

import (
	"context"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
)

const asOwner = `owner through editor, Authorization ""`

func TestSDKClientFindsTheIssuerAndSignsIn(t *testing.T) {
	w := newWorld(t)
	oauth, err := auth.NewAuthorizationCodeHandler(&auth.AuthorizationCodeHandlerConfig{
		PreregisteredClient: &oauthex.ClientCredentials{ClientID: "editor"},
		RedirectURL:         "https://editor.example/callback",
		Client:              w.issuer.Client(),
		AuthorizationCodeFetcher: func(_ context.Context, args *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
			endpoint, query, _ := strings.Cut(args.URL, "?")
			if endpoint != w.issuer.URL+"/authorize" {
				t.Errorf("the client was sent to %s", endpoint)
			}
			asked, err := url.ParseQuery(query)
			return &auth.AuthorizationResult{Code: query, State: asked.Get("state")}, err
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "editor", Version: "1"}, nil).Connect(t.Context(),
		&mcp.StreamableClientTransport{Endpoint: w.host.URL + "/mcp", OAuthHandler: oauth}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "clear_notes"})
	if err != nil {
		t.Fatal(err)
	}
	if got := result.Content[0].(*mcp.TextContent).Text; got != asOwner {
		t.Errorf("got %q, want %q", got, asOwner)
	}
}

func TestBadTokensGet401(t *testing.T) {
	w := newWorld(t)
	for name, token := range map[string]string{
		"for the API":         w.token(jwt.MapClaims{"aud": w.host.URL}),
		"an ID token":         w.token(jwt.MapClaims{"aud": "editor"}),
		"no audience":         w.token(jwt.MapClaims{"aud": nil}),
		"another issuer":      w.token(jwt.MapClaims{"iss": w.issuer.URL + "/other"}),
		"expired":             w.token(jwt.MapClaims{"exp": time.Now().Add(-time.Minute).Unix()}),
		"no expiry":           w.token(jwt.MapClaims{"exp": nil}),
		"no scope":            w.token(jwt.MapClaims{"scope": nil}),
		"other scopes":        w.token(jwt.MapClaims{"scope": "openid mcp:reader"}),
		"an inactive user":    w.token(jwt.MapClaims{"sub": "gone"}),
		"another key":         w.sign(jwt.SigningMethodRS256, rsaKeys()[1], w.claims(nil)),
		"a symmetric method":  w.sign(jwt.SigningMethodHS256, rsaKeys()[0].N.Bytes(), w.claims(nil)),
		"no signature at all": w.sign(jwt.SigningMethodNone, jwt.UnsafeAllowNoneSignatureType, w.claims(nil)),
		"not a JWT":           "opaque",
	} {
		reply := w.call(t, token, "read_notes")
		if reply.Status != http.StatusUnauthorized || !strings.Contains(reply.Header.Get("WWW-Authenticate"), `error="invalid_token"`) {
			t.Errorf("%s: %v", name, reply)
		}
	}
	if reply := w.call(t, w.token(jwt.MapClaims{"aud": []string{"other", w.host.URL + "/mcp"}}), "read_notes"); reply.Text() != asOwner {
		t.Errorf("one audience of two: %v", reply)
	}
}

func TestScopesAndPermissionsBothBind(t *testing.T) {
	w := newWorld(t)
	reader := w.token(jwt.MapClaims{"scope": "openid mcp:read"})
	if reply := w.call(t, reader, "read_notes"); reply.Text() != asOwner {
		t.Errorf("a read: %v", reply)
	}
	reply := w.call(t, reader, "clear_notes")
	challenge := reply.Header.Get("WWW-Authenticate")
	if reply.Status != http.StatusForbidden || !strings.Contains(challenge, `scope="mcp:read mcp:write", error="insufficient_scope"`) {
		t.Errorf("a write with the read scope: %v, with %s", reply, challenge)
	}
	if reply := w.call(t, w.token(jwt.MapClaims{"sub": "guest"}), "clear_notes"); reply.OK() || !strings.Contains(reply.Text(), "notes:write") {
		t.Errorf("a write with the scope but not the permission: %v", reply)
	}
}

func TestOutageGets503(t *testing.T) {
	for name, outage := range map[string]http.HandlerFunc{
		"an error":             func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) },
		"a maintenance page":   func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<h1>Back soon</h1>") },
		"a dropped connection": func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			expect := func(when, token string, status int) {
				t.Helper()
				reply := w.call(t, token, "read_notes")
				// go-oidc keeps a fetch's result for a moment after it has ended.
				for tries := 0; reply.Status == http.StatusServiceUnavailable && status == http.StatusOK && tries < 100; tries++ {
					time.Sleep(50 * time.Millisecond)
					reply = w.call(t, token, "read_notes")
				}
				if reply.Status != status || reply.Header.Get("WWW-Authenticate") != "" {
					t.Errorf("%s: want %d, got %v", when, status, reply)
				}
			}
			token := w.token(nil)
			w.outage.Store(&outage)
			expect("before any key is known", token, http.StatusServiceUnavailable)
			w.outage.Store(nil)
			expect("once the issuer is back", token, http.StatusOK)
			w.outage.Store(&outage)
			time.Sleep(100 * time.Millisecond) // for that same moment
			expect("with a known key", token, http.StatusOK)
			w.signing.Store(1)
			expect("with a new key", w.token(nil), http.StatusServiceUnavailable)
			w.outage.Store(nil)
			expect("once the new key can be had", w.token(nil), http.StatusOK)
			expect("when the directory fails", w.token(jwt.MapClaims{"sub": "unlucky"}), http.StatusServiceUnavailable)
		})
	}
}
