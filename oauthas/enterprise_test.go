package oauthas_test

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/golang-jwt/jwt/v5"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/oauthas"
)

const (
	idp     = "https://idp.example.net"
	idpKeys = idp + "/keys"
)

var idpKey = ed25519.NewKeyFromSeed([]byte(secret))

func idpKeySet() []byte {
	return must(json.Marshal(jose.JSONWebKeySet{Keys: []jose.JSONWebKey{{Key: idpKey.Public(), KeyID: "idp"}}}))
}

func employees(_ context.Context, s oauthas.Subject) (string, error) {
	return map[string]string{"U1": "user-1", "U2": "user-2"}[s.ID], nil
}

func newEnterpriseHost(t *testing.T, changes ...func(*oauthas.Config)) *host {
	h := newHost(t, withSecrets(partnerSecret))
	h.web[idpKeys] = string(idpKeySet())
	h.config.Enterprise = &oauthas.Enterprise{
		Providers: []oauthas.Provider{{Issuer: idp, JWKSURI: idpKeys}}, User: employees, Transport: h.world,
	}
	return h.replica(changes...)
}

// unsignedGrant has each claim changed as changes says, or removed if that is nil.
func unsignedGrant(changes object) *jwt.Token {
	claims := jwt.MapClaims{"iss": idp, "sub": "U1", "aud": origin, "client_id": "partner", "jti": rand.Text(),
		"resource": origin + "/mcp", "iat": time.Now().Unix(), "exp": time.Now().Add(5 * time.Minute).Unix()}
	maps.Copy(claims, changes)
	maps.DeleteFunc(claims, func(_ string, v any) bool { return v == nil })
	token := jwt.NewWithClaims(jwt.SigningMethodEdDSA, claims)
	token.Header["typ"], token.Header["kid"] = "oauth-id-jag+jwt", "idp"
	return token
}

func presenting(assertion string) url.Values {
	return with(nil, "grant_type", "urn:ietf:params:oauth:grant-type:jwt-bearer", "assertion", assertion,
		"client_id", "partner", "client_secret", partnerSecret)
}

func vouching(changes object, pairs ...string) url.Values {
	return with(presenting(must(unsignedGrant(changes).SignedString(idpKey))), pairs...)
}

func (h *host) exchange(form url.Values) tokens {
	h.t.Helper()
	got := decode[tokens](h.token(form).want(http.StatusOK, "access_token", `"resource":"`+h.origin+`/mcp"`))
	check(h.t, "refresh token", got.Refresh, "")
	return got
}

func TestEnterpriseSignInIsOffByDefault(t *testing.T) {
	h := newHost(t, withSecrets(partnerSecret))
	h.token(vouching(nil)).want(http.StatusBadRequest, "unsupported_grant_type")
	offered := func(h *host) string {
		return fmt.Sprint(h.metadata()["grant_types_supported"], h.metadata()["authorization_grant_profiles_supported"])
	}
	check(t, "off", offered(h), "[authorization_code refresh_token] <nil>")
	check(t, "on", offered(newEnterpriseHost(t)), "[authorization_code refresh_token "+
		"urn:ietf:params:oauth:grant-type:jwt-bearer] [urn:ietf:params:oauth:grant-profile:id-jag]")
}

func TestOnlyAGenuineGrantForThisServerAndClientCounts(t *testing.T) {
	h := newEnterpriseHost(t)
	in := func(d time.Duration) int64 { return time.Now().Add(d).Unix() }
	for _, changes := range []object{
		{"iss": idp + "/"}, {"iss": nil}, {"tenant": "another employer"}, {"sub": nil}, {"sub": "stranger"}, {"sub": 1},
		{"aud": nil}, {"aud": origin + "/oauth/token"}, {"aud": []string{origin, "https://other.example.com"}},
		{"client_id": appID}, {"client_id": nil}, {"client_id": nil, "Client_ID": "partner"}, {"jti": nil},
		{"exp": nil}, {"exp": in(-2 * time.Minute)}, {"exp": in(2 * time.Hour)},
		{"iat": nil}, {"iat": in(2 * time.Minute)}, {"nbf": in(2 * time.Minute)},
		{"cnf": object{"jkt": "x"}}, {"authorization_details": []object{{"type": "x"}}},
	} {
		t.Log(changes)
		h.token(vouching(changes)).want(http.StatusBadRequest, "invalid_grant")
	}
	for _, resource := range []any{"https://other.example.com/mcp", origin + "/api", "", []string{}} {
		h.token(vouching(object{"resource": resource})).want(http.StatusBadRequest, "invalid_target")
	}
	h.token(vouching(nil, "resource", origin+"/api")).want(http.StatusBadRequest, "invalid_target")

	idToken, unsigned, asMAC := unsignedGrant(nil), unsignedGrant(nil), unsignedGrant(nil)
	idToken.Header["typ"] = "JWT"
	unsigned.Method, unsigned.Header["alg"] = jwt.SigningMethodNone, "none"
	asMAC.Method, asMAC.Header["alg"] = jwt.SigningMethodHS256, "HS256"
	for _, forged := range []string{
		"x", must(idToken.SignedString(idpKey)), must(unsigned.SignedString(jwt.UnsafeAllowNoneSignatureType)),
		must(asMAC.SignedString([]byte(idpKey.Public().(ed25519.PublicKey)))),
		must(unsignedGrant(nil).SignedString(ed25519.NewKeyFromSeed(make([]byte, 32)))),
	} {
		// A document client, whose document no such request may make the server fetch.
		h.token(with(presenting(forged), "client_id", appID, "client_secret", "")).
			want(http.StatusBadRequest, "invalid_grant")
		h.token(presenting(forged)).want(http.StatusBadRequest, "invalid_grant")
	}
	h.token(vouching(nil, "client_secret", "")).want(http.StatusBadRequest, "invalid_client")
	h.token(vouching(object{"client_id": "x"}, "client_id", "x", "client_secret", "")).
		want(http.StatusBadRequest, "invalid_client")
	check(t, "fetches", h.fetches, 1)
	h.wantSessions(0)

	for _, changes := range []object{
		{"resource": nil}, {"aud": []string{origin}},
		{"resource": []string{"https://other.example.com", origin + "/mcp/"}},
	} {
		h.wantToken(h.exchange(vouching(changes)).Access, accepted)
	}
	h.wantToken(vouching(nil).Get("assertion"), notMine)
}

func TestAGrantsScopeOnlyNarrows(t *testing.T) {
	h := newEnterpriseHost(t)
	const both = "mcp:read mcp:write"
	for _, c := range []struct {
		granted     any
		asked, want string
	}{
		{nil, "", both}, {both, "", both}, {[]string{"mcp:write"}, "", both}, {both, "mcp:read", "mcp:read"},
		{"mcp:read openid", "", "mcp:read"}, {"mcp:read", both, "mcp:read"},
	} {
		got := h.exchange(vouching(object{"scope": c.granted}, "scope", c.asked))
		check(t, fmt.Sprint(c), fmt.Sprint(got.Scope, must(h.authenticate(got.Access)).CanWrite),
			fmt.Sprint(c.want, c.want == both))
	}
	for _, granted := range []any{"", "chat.read", []string{}} {
		h.token(vouching(object{"scope": granted}, "scope", both)).want(http.StatusBadRequest, "invalid_scope")
	}
}

func TestTheHostStillDecidesWhomAProviderVouchesFor(t *testing.T) {
	var allowErr, userErr error
	h := newEnterpriseHost(t, func(c *oauthas.Config) {
		c.Allow = func(_ context.Context, g oauthas.Grant) error {
			check(t, "grant", fmt.Sprintln(g.User, g.Client.ID, g.Provider), fmt.Sprintln("user-1 partner", idp))
			return allowErr
		}
		c.Enterprise.User = func(_ context.Context, s oauthas.Subject) (string, error) {
			check(t, "subject", fmt.Sprintln(s.Provider.Issuer, s.ID, s.Email, s.Claims["acr"]),
				fmt.Sprintln(idp, "U1 one@example.net mfa"))
			return "user-1", userErr
		}
	})
	form := vouching(object{"email": "one@example.net", "acr": "mfa"})
	for _, verdict := range []*error{&allowErr, &userErr} {
		*verdict = caller.Refuse("not on this plan")
		h.token(form).want(http.StatusBadRequest, "invalid_grant", "not on this plan")
		*verdict = errDown
		h.token(form).want(http.StatusServiceUnavailable)
		*verdict = nil
	}
	h.disabled = "user-1"
	h.token(form).want(http.StatusBadRequest, "not active")
	h.disabled = ""
	delete(h.web, idpKeys)
	check(t, "Retry-After", h.replica().token(form).want(http.StatusServiceUnavailable, "provider's keys").
		Header().Get("Retry-After"), "1")

	got := h.exchange(form)
	h.disabled = "user-1"
	h.wantToken(got.Access, refused)
	h.disabled = ""
	h.wantToken(got.Access, accepted)
	session := must(h.Sessions(t.Context(), "", "user-1"))[0]
	check(t, "provider", session.Provider, idp)
	check(t, "Revoke", h.Revoke(t.Context(), "", "user-1", session.ID), nil)
	h.wantToken(got.Access, refused)
	h.token(form).want(http.StatusBadRequest, "used before")
	check(t, "the assertion is logged", strings.Contains(h.log.String(), form.Get("assertion")), false)
}

func TestOnlyAClientThatAuthenticatesMayResendAGrant(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := newEnterpriseHost(t, func(c *oauthas.Config) { c.AccessTTL = time.Minute })
		form := vouching(object{"jti": "1"})
		first := h.exchange(form)
		time.Sleep(4 * time.Minute)
		h.wantToken(first.Access, refused)
		second := h.exchange(form)
		check(t, "expires_in", second.ExpiresIn, 60)
		h.wantToken(second.Access, accepted)
		h.wantSessions(1)
		h.token(vouching(object{"jti": "1", "sub": "U2"})).want(http.StatusBadRequest, "used before")
		time.Sleep(2 * time.Minute)
		h.token(form).want(http.StatusBadRequest, "current")
		h.wantSessions(0)

		public := vouching(object{"client_id": appID}, "client_id", appID, "client_secret", "")
		got := h.exchange(public)
		h.token(public).want(http.StatusBadRequest, "used before")
		h.wantToken(got.Access, accepted)
	})
}

func TestAProviderVouchesOnlyAtItsTenant(t *testing.T) {
	providers := []oauthas.Provider{
		{Issuer: idp, JWKS: idpKeySet(), Organization: "org-a", Tenant: "acme"},
		{Issuer: idp, JWKS: idpKeySet(), Organization: "org-z", Tenant: "zeta"},
		{Issuer: idp, JWKS: idpKeySet(), Organization: "org-z", Tenant: "zeta-labs"},
	}
	find := func(context.Context, string) ([]oauthas.Provider, error) { return providers, nil }
	for _, e := range []*oauthas.Enterprise{
		{Providers: providers, User: employees}, {FindProviders: find, User: employees},
	} {
		tenantOf := func(h *host, changes object) string {
			return must(h.authenticate(h.exchange(vouching(changes)).Access)).Tenant
		}
		h := newEnterpriseHost(t, func(c *oauthas.Config) {
			c.Enterprise, c.PublicURL = e, ""
			c.Tenants = func(*http.Request) (string, string, error) { return origin, "acme", nil }
		})
		check(t, "tenant", tenantOf(h, object{"tenant": "org-a"}), "acme")
		for _, changes := range []object{nil, {"tenant": "org-z"}, {"tenant": "org-z", "aud_tenant": "acme"},
			{"tenant": "org-a", "aud_tenant": "zeta"}, {"tenant": "org-a", "iss": "https://other.example.net"}} {
			h.token(vouching(changes)).want(http.StatusBadRequest, "is listed here")
		}

		h = newEnterpriseHost(t, func(c *oauthas.Config) { c.Enterprise, c.TenantFromLogin = e, true })
		check(t, "tenant", tenantOf(h, object{"tenant": "org-a"}), "acme")
		check(t, "tenant", tenantOf(h, object{"tenant": "org-z", "aud_tenant": "zeta-labs"}), "zeta-labs")
		h.token(vouching(object{"tenant": "org-z"})).want(http.StatusBadRequest, "needs aud_tenant")
		h.token(vouching(object{"tenant": "org-z", "aud_tenant": "acme"})).want(http.StatusBadRequest, "is listed here")
	}
}

func TestEnterpriseMistakesSurfaceAtStartUp(t *testing.T) {
	c := newHost(t).config
	good := oauthas.Provider{Issuer: idp, JWKSURI: idpKeys}
	c.Enterprise = &oauthas.Enterprise{Providers: []oauthas.Provider{
		{}, {Issuer: idp, JWKSURI: "http://idp.example.net/keys", Tenant: "acme"},
		{Issuer: idp, JWKS: []byte(`{}`)}, good,
	}}
	_, err := oauthas.New(c)
	for _, want := range []string{"Enterprise.User", "set Issuer", "exactly one of JWKSURI", "must be an HTTPS URL",
		"it has a Tenant", "JWKS must", "listed twice"} {
		check(t, fmt.Sprint(want, " in ", err), strings.Contains(fmt.Sprint(err), want), true)
	}
	c.Enterprise = &oauthas.Enterprise{User: employees}
	_, err = oauthas.New(c)
	check(t, "no providers", strings.Contains(fmt.Sprint(err), "Providers and FindProviders"), true)

	// One from the host's database can be checked only when it is used.
	h := newEnterpriseHost(t, func(c *oauthas.Config) {
		c.TenantFromLogin, c.Enterprise.Providers = true, nil
		c.Enterprise.FindProviders = func(context.Context, string) ([]oauthas.Provider, error) {
			return []oauthas.Provider{good}, nil
		}
	})
	h.token(vouching(nil)).want(http.StatusServiceUnavailable)
	check(t, "the fix is logged", strings.Contains(h.log.String(), "set Tenant"), true)
}

// A provider that counts its assertions starts again after a reset.
func TestARepeatedJTINeverRevivesAToken(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := newEnterpriseHost(t)
		revoked, kept := h.exchange(vouching(object{"jti": "1"})), h.exchange(vouching(object{"jti": "2"}))
		h.revoke(revoked.Access, "client_id", "partner", "client_secret", partnerSecret).want(http.StatusOK)
		time.Sleep(20 * time.Minute)
		must(h.Purge(t.Context()))

		h.exchange(vouching(object{"jti": "1"}))
		h.wantToken(revoked.Access, refused)
		h.exchange(vouching(object{"jti": "2", "sub": "U2"}))
		check(t, "the older token's user", must(h.authenticate(kept.Access)).User, "user-1")
	})
}

// Customers who set up their own providers can type any issuer, with keys of their own.
func TestOneTenantCannotSpendAnothersAssertions(t *testing.T) {
	zetaKey := ed25519.NewKeyFromSeed(make([]byte, 32))
	zetaKeys := must(json.Marshal(jose.JSONWebKeySet{Keys: []jose.JSONWebKey{{Key: zetaKey.Public()}}}))
	h := newEnterpriseHost(t, func(c *oauthas.Config) {
		c.TenantFromLogin, c.Enterprise.Providers = true, []oauthas.Provider{
			{Issuer: idp, JWKS: idpKeySet(), Tenant: "acme"}, {Issuer: idp, JWKS: zetaKeys, Tenant: "zeta"},
		}
	})
	asZeta := func(tenant string) url.Values {
		return presenting(must(unsignedGrant(object{"jti": "1", "aud_tenant": tenant}).SignedString(zetaKey)))
	}
	h.token(asZeta("acme")).want(http.StatusBadRequest, "invalid_grant")
	zeta, acme := h.exchange(asZeta("zeta")), h.exchange(vouching(object{"jti": "1", "aud_tenant": "acme"}))
	check(t, "tenants", must(h.authenticate(zeta.Access)).Tenant+" "+must(h.authenticate(acme.Access)).Tenant,
		"zeta acme")
}
