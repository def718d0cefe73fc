package issuer

import (
	"context"
	"crypto/rand"
	"crypto/rsa"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/golang-jwt/jwt/v5"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/internal/plainclient"
	"github.com/portico/portico/toolcatalog"
)

var rsaKeys = sync.OnceValue(func() (keys [2]*rsa.PrivateKey) {
	for i := range keys {
		keys[i], _ = rsa.GenerateKey(rand.Reader, 2048) // fails only for a bad size
	}
	return keys
})

// world is an issuer that approves everything, and a host that trusts it.
type world struct {
	issuer, host *httptest.Server
	signing      atomic.Int32                     // which of rsaKeys is published and used
	outage       atomic.Pointer[http.HandlerFunc] // answers in place of the key set
}

func newWorld(t *testing.T) *world {
	w := new(world)
	w.issuer = httptest.NewServer(w.issuerRoutes())
	t.Cleanup(w.issuer.Close)

	echo := func(w http.ResponseWriter, r *http.Request) {
		id, _ := caller.FromContext(r.Context())
		fmt.Fprintf(w, "%s through %s, Authorization %q", id.User, id.Client, r.Header.Get("Authorization"))
	}
	cat, mux := toolcatalog.New(), http.NewServeMux()
	notes := cat.Toolset("notes")
	mux.HandleFunc(notes.HandleFunc("GET /notes", echo, toolcatalog.Tool{Name: "read_notes", Description: "Returns the notes.", Output: ""}))
	mux.HandleFunc(notes.HandleFunc("DELETE /notes", echo, toolcatalog.Tool{
		Name: "clear_notes", Description: "Deletes the notes.", Output: "", Permissions: []string{"notes:write"},
	}))
	users := caller.DirectoryFunc(func(_ context.Context, _, user string) (caller.Account, error) {
		if user == "unlucky" {
			return caller.Account{}, errors.New("the user table is unreachable")
		}
		return map[string]caller.Account{"owner": {Active: true, Permissions: []string{"notes:write"}}, "guest": {Active: true}}[user], nil
	})

	w.host = httptest.NewUnstartedServer(nil)
	t.Cleanup(w.host.Close)
	server, err := newServer("http://"+w.host.Listener.Addr().String(), w.issuer.URL, w.issuer.URL+"/keys", users, cat, mux)
	if err != nil {
		t.Fatal(err)
	}
	w.host.Config.Handler = server.Wrap(mux)
	w.host.Start()
	return w
}

func (w *world) issuerRoutes() http.Handler {
	mux := http.NewServeMux()
	send := func(out http.ResponseWriter, v any) {
		out.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(out).Encode(v)
	}
	mux.HandleFunc("GET /.well-known/openid-configuration", func(out http.ResponseWriter, r *http.Request) {
		self := "http://" + r.Host
		send(out, map[string]any{
			"issuer": self, "authorization_endpoint": self + "/authorize", "token_endpoint": self + "/token", "jwks_uri": self + "/keys",
			"response_types_supported": []string{"code"}, "code_challenge_methods_supported": []string{"S256"},
		})
	})
	mux.HandleFunc("GET /keys", func(out http.ResponseWriter, r *http.Request) {
		if outage := w.outage.Load(); outage != nil {
			(*outage)(out, r)
			return
		}
		n := w.signing.Load()
		send(out, jose.JSONWebKeySet{Keys: []jose.JSONWebKey{{Key: rsaKeys()[n].Public(), KeyID: fmt.Sprint(n), Algorithm: "RS256"}}})
	})
	// The code is the authorization request's query.
	mux.HandleFunc("POST /token", func(out http.ResponseWriter, r *http.Request) {
		asked, _ := url.ParseQuery(r.FormValue("code"))
		token := w.token(jwt.MapClaims{"aud": asked.Get("resource"), "scope": asked.Get("scope"), "client_id": asked.Get("client_id")})
		send(out, map[string]any{"access_token": token, "token_type": "Bearer", "expires_in": 3600})
	})
	return mux
}

// claims are those of a good token, with changes. A nil value removes a claim.
func (w *world) claims(changes jwt.MapClaims) jwt.MapClaims {
	claims := jwt.MapClaims{
		"iss": w.issuer.URL, "aud": w.host.URL + "/mcp", "sub": "owner", "client_id": "editor",
		"scope": "mcp:read mcp:write", "exp": time.Now().Add(time.Hour).Unix(),
	}
	maps.Copy(claims, changes)
	maps.DeleteFunc(claims, func(_ string, value any) bool { return value == nil })
	return claims
}

func (w *world) token(changes jwt.MapClaims) string {
	return w.sign(jwt.SigningMethodRS256, rsaKeys()[w.signing.Load()], w.claims(changes))
}

func (w *world) sign(method jwt.SigningMethod, key any, claims jwt.MapClaims) string {
	token := jwt.NewWithClaims(method, claims)
	token.Header["kid"] = fmt.Sprint(w.signing.Load())
	signed, err := token.SignedString(key)
	if err != nil {
		panic(err)
	}
	return signed
}

func (w *world) call(t *testing.T, token, tool string) plainclient.Reply {
	t.Helper()
	reply, err := plainclient.Client{HTTP: w.host.Client(), Origin: w.host.URL, Token: token}.Call(t.Context(), tool, nil)
	if err != nil {
		t.Fatal(err)
	}
	return reply
}
