package cimd

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/portico/portico/internal/redirect"
)

const (
	jwksURI   = "https://app.example/jwks"
	withJWKS  = `,"jwks_uri":"` + jwksURI + `"`
	usesJWT   = `,"token_endpoint_auth_method":"private_key_jwt"`
	supported = `,"token_endpoint_auth_methods_supported":`
)

func listing(uris string) string {
	return strings.Replace(documentOf(id, ""), `"https://app.example/cb"`, uris, 1)
}

var (
	none, jwt, both = []string{methodNone}, []string{methodJWT}, []string{methodNone, methodJWT}
	callback        = []string{"https://app.example/cb"}

	// The shapes that real clients publish.
	goodDocuments = map[string]Client{
		listing(`"http://localhost/callback","http://127.0.0.1/callback"`): {
			RedirectURIs: []string{"http://localhost/callback", "http://127.0.0.1/callback"}, AuthMethods: none,
		},
		listing(`"javascript://x/",7,null,"http://app.example/","https://app.example/cb"`): {
			RedirectURIs: callback, AuthMethods: none,
		},
		documentOf(id,
			`,"grant_types":["urn:ietf:params:oauth:grant-type:jwt-bearer"],"token_endpoint_auth_method":"none"`): {RedirectURIs: callback, AuthMethods: none},
		documentOf(id,
			`,"grant_types":["urn:ietf:params:oauth:grant-type:device_code"],"x":{},"jwks":null,"CLIENT_NAME":"No"`): {RedirectURIs: callback, AuthMethods: none},
		"\ufeff" + documentOf(id, "\r\n"): {
			RedirectURIs: callback, AuthMethods: none,
		},
		documentOf(id, withJWKS): {
			RedirectURIs: callback, AuthMethods: none,
		},
		documentOf(id, supported+`["none","private_key_jwt"]`): {
			RedirectURIs: callback, AuthMethods: none,
		},
		documentOf(id, usesJWT+withJWKS): {
			RedirectURIs: callback, AuthMethods: jwt, JWKSURI: jwksURI,
		},
		documentOf(id, withJWKS+supported+`["private_key_jwt"]`): {
			RedirectURIs: callback, AuthMethods: jwt, JWKSURI: jwksURI,
		},
		documentOf(id, usesJWT+withJWKS+supported+`["none","private_key_jwt"]`): {
			RedirectURIs: callback, AuthMethods: both, JWKSURI: jwksURI,
		},
		documentOf(id, usesJWT+`,"jwks":{"keys":[]}`): {
			RedirectURIs: callback, AuthMethods: jwt, JWKS: []byte(`{"keys":[]}`),
		},
	}

	badDocuments = map[string]string{
		"[]":                           "not a JSON object",
		"null":                         "client_id",
		documentOf(id, "") + "{}":      "not a JSON object",
		listing(""):                    "no usable redirect URI",
		listing(`"ms-word://example"`): "no usable redirect URI",
		documentOf(id, `,"redirect_uris":["https://other.example/"]`):                              "repeats a field",
		documentOf(id, `,"client_secret":"example"`):                                               "shared secret",
		documentOf(id, `,"client_secret_expires_at":0`):                                            "shared secret",
		documentOf(id, `,"token_endpoint_auth_method":"client_secret_basic"`+supported+`["none"]`): "shared secret",
		documentOf(id, `,"token_endpoint_auth_method":"example"`):                                  "offers neither",
		documentOf(id, usesJWT): "offers neither",
		documentOf(id, usesJWT+`,"jwks_uri":"http://app.example/"`):       "jwks_uri is not an HTTPS URL",
		documentOf(id, usesJWT+withJWKS+`,"jwks":{"keys":[]}`):            "both",
		documentOf(id, `,"jwks":{"keys":[{"kty":"EC","d":"example"}]}`):   "private or shared key",
		documentOf(id, `,"jwks":{"keys":[{"kty":"oct","k":"example"}]}`):  "private or shared key",
		documentOf(id, usesJWT+`,"jwks":"https://app.example/not-a-set"`): "not a JSON Web Key Set",
	}
)

func TestDocuments(t *testing.T) {
	for doc, want := range goodDocuments {
		want.ID, want.Name = id, "App"
		got, err := newResolver(t, serving(200, doc)).Resolve(t.Context(), id)
		if diff := cmp.Diff(&want, got); diff != "" {
			t.Errorf("%s: %v\n%s", doc, err, diff)
		}
	}
	for doc, want := range badDocuments {
		if _, err := newResolver(t, serving(200, doc)).Resolve(t.Context(), id); err == nil ||
			!strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", doc, err, want)
		}
	}
}

func FuzzDocument(f *testing.F) {
	for doc := range goodDocuments {
		f.Add(doc)
	}
	for doc := range badDocuments {
		f.Add(doc)
	}
	f.Add(documentOf(id,
		usesJWT+`,"jwks":{"keys":[{"kty":"RSA","n":"AQAB","e":"AQAB"},{"kty":"OKP","crv":"Ed25519","x":"AQAB"},{"kty":"EC","crv":"P-256","x":"AA","y":"AA"}]}`))
	f.Fuzz(func(t *testing.T, doc string) {
		c, err := parseFetchedDocument(id, []byte(doc))
		if err != nil {
			checkDescription(t, err)
			return
		}
		if c.ID != id || len(c.AuthMethods) == 0 || len(c.RedirectURIs) == 0 {
			t.Fatalf("accepted %+v", c)
		}
		for _, uri := range c.RedirectURIs {
			if redirect.Check(uri) != nil {
				t.Fatalf("kept %q", uri)
			}
		}
	})
}
