package oauthas

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/internal/inproc"
	"github.com/portico/portico/internal/startup"
)

const delegatedTTL = 60 * time.Second

// DelegateConfig describes the tokens that the host's JWT middleware accepts.
type DelegateConfig struct {
	// Method is the host's signing method, like jwt.SigningMethodHS256. Required.
	Method jwt.SigningMethod
	// Key is the host's signing key, of the type that Method takes. Required.
	Key any
	// Audience is the API's audience. Required.
	Audience string
	// Issuer is the iss claim. Default: none.
	Issuer string
	// KeyID is the kid header. Default: none.
	KeyID string
	// Type is the typ header. Default: JWT.
	Type string
	// Claims returns more claims, such as roles or a tenant. They cannot replace
	// sub, act, aud, iat, exp, jti or a set Issuer. Default: none.
	Claims func(context.Context, caller.Identity) (map[string]any, error)
}

// NewDelegate returns a function for mcpapi's Delegate setting, for a host
// whose JWT middleware cannot change. It gives each inner request a token of
// the host's own kind that lasts 60 seconds, with the user as sub and the
// client as act.client_id (RFC 8693 §4.1), or an API key as act.key_id.
//
// The token travels in the inner request's Authorization header, where the
// host's middleware and logs can see it. It is marked so that the MCP endpoint
// and the consent page refuse it. A key with no user is refused.
func NewDelegate(c DelegateConfig) (func(inner *http.Request, id caller.Identity) error, error) {
	var faults startup.Faults
	if c.Audience == "" {
		faults.Addf("DelegateConfig.Audience is empty: set it to the audience that the API expects")
	}
	if secret, ok := c.Key.([]byte); c.Key == nil || (ok && len(secret) == 0) {
		faults.Addf("DelegateConfig.Key is empty: set it to the key that signs the API's tokens")
	} else if c.Method != nil {
		if _, err := c.sign(jwt.MapClaims{}); err != nil {
			faults.Addf("DelegateConfig.Key does not suit %s: %w", c.Method.Alg(), err)
		}
	}
	if c.Method == nil || c.Method == jwt.SigningMethodNone {
		faults.Addf("DelegateConfig.Method does not sign: set it to one like jwt.SigningMethodHS256")
	}
	if err := faults.Err(); err != nil {
		return nil, fmt.Errorf("oauthas: %w", err)
	}
	return c.delegate, nil
}

func (c DelegateConfig) delegate(inner *http.Request, id caller.Identity) error {
	switch {
	case id.Kind == caller.Anonymous: // there is nobody to speak for
		return nil
	case id.User == "":
		return caller.Refuse("this API acts for a user, and the key belongs to none; use a key that a user owns")
	}
	claims := jwt.MapClaims{}
	if c.Claims != nil {
		extra, err := c.Claims(inner.Context(), id)
		if err != nil {
			return err
		}
		maps.Copy(claims, extra)
	}
	now := time.Now()
	maps.Copy(claims, jwt.MapClaims{"sub": id.User, "aud": c.Audience, "iat": now.Unix(),
		"exp": now.Add(delegatedTTL).Unix(), "jti": random()})
	if c.Issuer != "" {
		claims["iss"] = c.Issuer
	}
	switch {
	case id.Client != "":
		claims["act"] = map[string]string{"client_id": id.Client}
	case id.Key != "":
		claims["act"] = map[string]string{"key_id": id.Key}
	default:
		delete(claims, "act")
	}
	token, err := c.sign(claims)
	if err != nil {
		return err
	}
	inner.Header.Set("Authorization", "Bearer "+token)
	return nil
}

func (c DelegateConfig) sign(claims jwt.MapClaims) (string, error) {
	token := jwt.NewWithClaims(c.Method, claims)
	token.Header["typ"], token.Header[inproc.DelegatedParam] = cmp.Or(c.Type, "JWT"), true
	if c.KeyID != "" {
		token.Header["kid"] = c.KeyID
	}
	return token.SignedString(c.Key)
}
