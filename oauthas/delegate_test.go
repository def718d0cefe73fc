package oauthas_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/golang-jwt/jwt/v5"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/internal/inproc"
	"github.com/portico/portico/oauthas"
)

var hostTokens = oauthas.DelegateConfig{
	Method: jwt.SigningMethodHS256, Key: []byte(secret), Audience: "api", Issuer: origin, KeyID: "1",
	Claims: func(context.Context, caller.Identity) (map[string]any, error) {
		return object{"role": "editor", "sub": "root", "exp": 0}, nil
	},
}

// checkAsHost is the JWT middleware that cannot change. It even shares oauthas's secret.
func checkAsHost(token string) (jwt.MapClaims, error) {
	claims := jwt.MapClaims{}
	_, err := jwt.ParseWithClaims(token, claims, func(*jwt.Token) (any, error) { return hostTokens.Key, nil })
	return claims, err
}

func TestDelegate(t *testing.T) {
	h := newHost(t)
	got := h.signIn()
	delegate := must(oauthas.NewDelegate(hostTokens))
	inner := h.request(http.MethodGet, "/api/issues", nil)
	check(t, "for nobody", delegate(inner, caller.Identity{Kind: caller.Anonymous}), nil)
	_, isRefusal := errors.AsType[*caller.RefusedError](delegate(inner, caller.Identity{Kind: caller.APIKey, Key: "k"}))
	check(t, "a key with no user is refused", isRefusal, true)
	check(t, "Authorization", inner.Header.Get("Authorization"), "")

	for act, id := range map[string]caller.Identity{"client_id:" + appID: must(h.authenticate(got.Access)),
		"key_id:k": {Kind: caller.APIKey, User: "user-1", Key: "k"}} {
		check(t, "error", delegate(inner, id), nil)
		c := must(checkAsHost(caller.BearerToken(inner)))
		check(t, "claims", fmt.Sprintln(c["iss"], c["sub"], c["aud"], c["role"], c["act"],
			c["exp"].(float64)-c["iat"].(float64)), origin+" user-1 api editor map["+act+"] 60\n")
		check(t, "marked", inproc.HasDelegatedToken(inner.Header), true)
		h.wantToken(caller.BearerToken(inner), notMine)
	}
	_, err := checkAsHost(got.Access)
	check(t, "the API refuses the access token", errors.Is(err, jwt.ErrTokenSignatureInvalid), true)
}

func TestNewDelegateNamesEachProblem(t *testing.T) {
	for want, c := range map[string]oauthas.DelegateConfig{
		"Audience is empty":    {},
		"Key is empty":         {Method: jwt.SigningMethodHS256, Key: []byte{}},
		"does not suit RS256":  {Method: jwt.SigningMethodRS256, Key: []byte(secret)},
		"Method does not sign": {Method: jwt.SigningMethodNone, Key: jwt.UnsafeAllowNoneSignatureType},
	} {
		if _, err := oauthas.NewDelegate(c); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
