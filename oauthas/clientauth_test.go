package oauthas_test

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/golang-jwt/jwt/v5"

	"github.com/portico/portico/cimd"
	"github.com/portico/portico/oauthas"
)

// It has the characters that URL-encoding changes.
const partnerSecret = "Zm9v+YmFy/cXV4%41-0123456789:abcdef="

func withSecrets(secrets ...string) func(*oauthas.Config) {
	partner := cimd.Client{ID: "partner", RedirectURIs: []string{appReturn}}
	for _, secret := range secrets {
		partner.SecretHashes = append(partner.SecretHashes, oauthas.HashSecret(secret))
	}
	return func(c *oauthas.Config) { c.Clients = []cimd.Client{partner} }
}

func (h *host) metadata() object {
	return decode[object](h.browser("").get("/.well-known/oauth-authorization-server"))
}

func TestASessionIsHeldToTheMethodThatOpenedIt(t *testing.T) {
	h := newHost(t)
	document := h.signingClient(appID, appReturn)
	document["token_endpoint_auth_methods_supported"] = []string{"none", "private_key_jwt"}
	h.publish(appID, document)

	code := h.approve(authorization())
	got := h.token(with(code, signed(appID, nil)...)).tokens()
	h.refresh(got.Refresh).want(http.StatusBadRequest, "invalid_client", "opened with private_key_jwt")
	h.revoke(got.Refresh).want(http.StatusBadRequest, "invalid_client")
	h.token(code).want(http.StatusBadRequest, "invalid_client")
	got = h.refresh(got.Refresh, signed(appID, nil)...).tokens()
	h.refresh(got.Refresh).want(http.StatusBadRequest, "invalid_client")
	h.wantToken(got.Access, accepted)

	h.refresh(h.signIn().Refresh).tokens() // the same client's public sessions stay public
}

func TestAnAssertionHasOneAudience(t *testing.T) {
	h := newHost(t)
	h.signingClient(appID, appReturn)
	got := h.token(with(h.approve(authorization()), signed(appID, object{"aud": []string{origin}})...)).tokens()
	h.refresh(got.Refresh, signed(appID, object{"aud": []string{"https://other.example.com", origin}})...).
		want(http.StatusBadRequest, "invalid_client", "only one aud")
}

func TestClientSecrets(t *testing.T) {
	h := newHost(t, withSecrets(partnerSecret))
	basic := func(form url.Values, id, secret string) reply {
		r := h.request(http.MethodPost, "/oauth/token", with(form, "client_id", ""))
		r.SetBasicAuth(id, secret)
		return h.do(r)
	}
	code := h.approve(authorization("client_id", "partner"))
	wrong := strings.Repeat("x", 32)
	for _, secret := range []string{wrong, "x", partnerSecret + " ", oauthas.HashSecret(partnerSecret)} {
		h.token(with(code, "client_secret", secret)).want(http.StatusBadRequest, "invalid_client")
		basic(code, "partner", secret).want(http.StatusUnauthorized, "invalid_client")
		basic(with(code, "client_secret", secret), "partner", partnerSecret).want(http.StatusUnauthorized)
	}
	h.token(with(with(code, "client_secret", partnerSecret), signed("partner", nil)...)).
		want(http.StatusBadRequest, "not both")

	got := h.token(with(code, "client_secret", partnerSecret)).tokens()
	got = basic(refreshing(got.Refresh), "partner", url.QueryEscape(partnerSecret)).tokens()
	got = basic(refreshing(got.Refresh), "partner", partnerSecret).tokens()
	h.refresh(got.Refresh, "client_id", "partner").want(http.StatusBadRequest, "invalid_client")
	h.refresh(got.Refresh, "client_id", "", "client_secret", partnerSecret).
		want(http.StatusBadRequest, "invalid_client")
	h.revoke(got.Refresh, "client_id", "").want(http.StatusBadRequest, "invalid_client")
	h.token(h.approve(authorization("client_id", "partner"))).want(http.StatusBadRequest, "must send its secret")
	// One client's secret opens nothing of another's.
	basic(refreshing(h.signIn().Refresh), "partner", partnerSecret).want(http.StatusBadRequest, "another client")

	both, replaced := h.replica(withSecrets(partnerSecret, wrong)), h.replica(withSecrets(wrong))
	for _, secret := range []string{partnerSecret, wrong} {
		got = both.refresh(got.Refresh, "client_id", "partner", "client_secret", secret).tokens()
	}
	replaced.refresh(got.Refresh, "client_id", "partner", "client_secret", partnerSecret).want(http.StatusBadRequest)
	replaced.revoke(got.Refresh, "client_id", "partner", "client_secret", wrong).want(http.StatusOK)
	h.wantToken(got.Access, refused)

	check(t, "methods", fmt.Sprint(h.metadata()["token_endpoint_auth_methods_supported"]),
		"[none private_key_jwt client_secret_basic client_secret_post]")
	check(t, "methods with no secrets", fmt.Sprint(newHost(t).metadata()["token_endpoint_auth_methods_supported"]),
		"[none private_key_jwt]")
}

func TestASecretIsConfiguredOnlyAsAHash(t *testing.T) {
	pasted := strings.Repeat("ab", 32)
	// From: printf %s "$pasted" | sha256sum
	check(t, "hash", oauthas.HashSecret(pasted),
		"sha256:271a413bd339c5709fdceaec41f14f11e9fbfb5042d72d331c65f32b284cd09a")
	c := newHost(t).config
	for want, client := range map[string]cimd.Client{
		"HashSecret":        {SecretHashes: []string{pasted}},
		"at least 32 bytes": {SecretHashes: []string{oauthas.HashSecret("")}},
		"add client_secret": {SecretHashes: []string{oauthas.HashSecret(pasted)}, AuthMethods: []string{"none"}},
	} {
		client.ID, client.RedirectURIs = "partner", []string{appReturn}
		c.Clients = []cimd.Client{client}
		_, err := oauthas.New(c)
		if text := fmt.Sprint(err); !strings.Contains(text, want) || strings.Contains(text, pasted) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// forgetful opens sessions as release 0.1.0 did, with no method on record.
type forgetful struct{ oauthas.Store }

func (s forgetful) SpendCode(ctx context.Context, id string, session *oauthas.Session) error {
	session.AuthMethod = ""
	return s.Store.SpendCode(ctx, id, session)
}

func TestASessionWithNoMethodOnRecordIsHeldToItsFirstSignedRefresh(t *testing.T) {
	h := newHost(t, func(c *oauthas.Config) { c.Store = forgetful{c.Store} })
	document := h.signingClient(appID, appReturn)
	document["token_endpoint_auth_methods_supported"] = []string{"none", "private_key_jwt"}
	h.publish(appID, document)

	first := h.signIn()
	public := h.refresh(h.refresh(first.Refresh).tokens().Refresh).tokens() // which settles nothing
	got := h.refresh(public.Refresh, signed(appID, nil)...).tokens()
	for _, stolen := range []tokens{first, public, got} {
		h.refresh(stolen.Refresh).want(http.StatusBadRequest, "invalid_client", "private_key_jwt")
	}
	got = h.refresh(got.Refresh, signed(appID, nil)...).tokens()
	h.refresh(got.Refresh).want(http.StatusBadRequest, "invalid_client")
}

func TestAnAssertionWithACriticalExtensionIsRefused(t *testing.T) {
	h := newEnterpriseHost(t)
	h.signingClient(appID, appReturn)
	grant := unsignedGrant(nil)
	grant.Header["crit"], grant.Header["bound"] = []string{"bound"}, true
	h.token(presenting(must(grant.SignedString(idpKey)))).want(http.StatusBadRequest, "invalid_grant", "crit")

	pairs := signed(appID, nil)
	own, _, err := jwt.NewParser().ParseUnverified(pairs[3], jwt.MapClaims{})
	check(t, "parsing", err, nil)
	own.Header["crit"], own.Header["bound"] = []string{"bound"}, true
	pairs[3] = must(own.SignedString(clientKey()))
	h.token(with(h.approve(authorization()), pairs...)).want(http.StatusBadRequest, "invalid_client", "crit")
}

func TestAKeySetURLThatCannotBeFetchedIsAStartUpFault(t *testing.T) {
	for _, uri := range []string{idpKeys + " ", idpKeys + "#sig", idp + "/oauth/../keys", idp + "/clés",
		"https://me:hunter2@idp.example.net/keys", "HTTPS://idp.example.net/keys"} {
		c := newHost(t).config
		c.Clients = []cimd.Client{{ID: "partner", JWKSURI: uri}}
		c.Enterprise = &oauthas.Enterprise{User: employees, Providers: []oauthas.Provider{{Issuer: idp, JWKSURI: uri}}}
		_, err := oauthas.New(c)
		check(t, fmt.Sprint(uri, ": ", err), strings.Count(fmt.Sprint(err), "JWKSURI must"), 2)
	}
}
