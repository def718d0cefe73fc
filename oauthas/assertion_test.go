package oauthas_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/rsa"
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"sync"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/golang-jwt/jwt/v5"

	"github.com/portico/portico/cimd"
	"github.com/portico/portico/oauthas"
)

const jwksURI = "https://app.example.org/jwks.json"

var clientKey = sync.OnceValue(func() *rsa.PrivateKey { return must(rsa.GenerateKey(rand.Reader, 2048)) })

func keySet() []byte {
	return must(json.Marshal(jose.JSONWebKeySet{
		Keys: []jose.JSONWebKey{{Key: clientKey().Public(), KeyID: "k1", Use: "sig"}},
	}))
}

// signingClient publishes a client that must use private_key_jwt.
func (h *host) signingClient(id, callback string) object {
	document := object{"redirect_uris": []string{callback}, "token_endpoint_auth_method": "private_key_jwt",
		"jwks_uri": jwksURI}
	h.publish(id, document)
	h.web[jwksURI] = string(keySet())
	return document
}

func signed(id string, changes object) []string {
	return signedWith(jwt.SigningMethodRS256, clientKey(), id, changes)
}

func signedWith(method jwt.SigningMethod, key any, id string, changes object) []string {
	claims := jwt.MapClaims{"iss": id, "sub": id, "aud": origin + "/oauth/token", "jti": rand.Text(),
		"exp": time.Now().Add(5 * time.Minute).Unix()}
	maps.Copy(claims, changes)
	maps.DeleteFunc(claims, func(_ string, v any) bool { return v == nil })
	token := jwt.NewWithClaims(method, claims)
	token.Header["kid"] = "k1"
	return []string{"client_assertion_type", "urn:ietf:params:oauth:client-assertion-type:jwt-bearer",
		"client_assertion", must(token.SignedString(key))}
}

func TestAssertions(t *testing.T) {
	h := newHost(t)
	h.signingClient(appID, appReturn)
	got := h.token(with(h.approve(authorization()), signed(appID, object{"aud": origin})...)).tokens()
	for name, assertion := range map[string][]string{
		"none sent":         nil,
		"unsigned":          signedWith(jwt.SigningMethodNone, jwt.UnsafeAllowNoneSignatureType, appID, nil),
		"public key as MAC": signedWith(jwt.SigningMethodHS256, keySet(), appID, nil),
		"another key":       signedWith(jwt.SigningMethodEdDSA, ed25519.NewKeyFromSeed(make([]byte, 32)), appID, nil),
		"another issuer":    signed(appID, object{"iss": "x"}),
		"another subject":   signed(appID, object{"sub": "x"}),
		"another audience":  signed(appID, object{"aud": "https://other.example.com/oauth/token"}),
		"no audience":       signed(appID, object{"aud": nil}),
		"no jti":            signed(appID, object{"jti": nil}),
		"no expiry":         signed(appID, object{"exp": nil}),
		"expired":           signed(appID, object{"exp": time.Now().Add(-2 * time.Minute).Unix()}),
		"long-lived":        signed(appID, object{"exp": time.Now().Add(2 * time.Hour).Unix()}),
		"another type":      append(signed(appID, nil), "client_assertion_type", "saml"),
	} {
		t.Log(name)
		h.refresh(got.Refresh, assertion...).want(http.StatusBadRequest, "invalid_client")
		h.revoke(got.Refresh, assertion...).want(http.StatusBadRequest, "invalid_client")
	}
	h.wantToken(got.Access, accepted)
	h.revoke(got.Refresh, signed(appID, nil)...).want(http.StatusOK)
	h.wantToken(got.Access, refused)
}

func TestKeySetOutageIs503AndKeepsTheCode(t *testing.T) {
	h := newHost(t)
	h.signingClient(appID, appReturn)
	code := h.approve(authorization())
	delete(h.web, jwksURI)
	h.token(with(code, signed(appID, nil)...)).want(http.StatusServiceUnavailable, "temporarily_unavailable")
	h.web[jwksURI] = string(keySet())
	h.replica().token(with(code, signed(appID, nil)...)).tokens()
}

func TestPreregisteredClientWithKeysMustSign(t *testing.T) {
	h := newHost(t, func(c *oauthas.Config) {
		c.Clients = []cimd.Client{{ID: "partner", RedirectURIs: []string{appReturn}, JWKS: keySet()}}
	})
	params := authorization("client_id", "partner")
	h.token(h.approve(params)).want(http.StatusBadRequest, "invalid_client")
	h.token(with(h.approve(params), signed("partner", nil)...)).tokens()
	h.token(with(h.approve(authorization()), signed(appID, nil)...)).want(http.StatusBadRequest, "no keys")
}

func TestARequestThatGot503CanBeSentAgainUnchanged(t *testing.T) {
	h := newHost(t)
	h.signingClient(appID, appReturn)
	again := func(form url.Values) tokens {
		h.directoryErr = errDown
		h.token(form).want(http.StatusServiceUnavailable)
		h.directoryErr = nil
		return h.token(form).tokens()
	}
	got := again(with(h.approve(authorization()), signed(appID, nil)...))
	again(refreshing(got.Refresh, signed(appID, nil)...))
}

func TestPreregisteredClientsFollowTheConfiguration(t *testing.T) {
	listing := func(keys []byte) func(*oauthas.Config) {
		return func(c *oauthas.Config) {
			c.Clients = []cimd.Client{{ID: "partner", RedirectURIs: []string{appReturn}, JWKS: keys}}
		}
	}
	h := newHost(t, listing(keySet()))
	got := h.token(with(h.approve(authorization("client_id", "partner")), signed("partner", nil)...)).tokens()

	newKey := ed25519.NewKeyFromSeed(make([]byte, 32))
	h = h.replica(listing(must(json.Marshal(jose.JSONWebKeySet{
		Keys: []jose.JSONWebKey{{Key: newKey.Public(), KeyID: "k1"}},
	}))))
	withNewKey := func() []string {
		return append(signedWith(jwt.SigningMethodEdDSA, newKey, "partner", nil), "client_id", "partner")
	}
	h.refresh(got.Refresh, append(signed("partner", nil), "client_id", "partner")...).want(http.StatusBadRequest,
		"invalid_client")
	got = h.refresh(got.Refresh, withNewKey()...).tokens()

	removed := h.replica(func(c *oauthas.Config) { c.Clients = nil })
	removed.refresh(got.Refresh, append(signed("partner", nil), "client_id", "partner")...).want(http.StatusBadRequest,
		"no longer")
	h.refresh(got.Refresh, withNewKey()...).tokens()
}
