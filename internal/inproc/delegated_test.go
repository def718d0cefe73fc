package inproc_test

import (
	"net/http"
	"testing"

	"github.com/golang-jwt/jwt/v5"

	"github.com/portico/portico/internal/inproc"
)

func TestTheMarkIsFoundAtEveryAlignment(t *testing.T) {
	for _, kid := range []string{"a", "ab", "abc"} {
		token := jwt.New(jwt.SigningMethodHS256)
		token.Header["kid"] = kid
		for _, marked := range []bool{false, true} {
			if marked {
				token.Header[inproc.DelegatedParam] = true
			}
			signed, err := token.SignedString([]byte("key"))
			if err != nil || inproc.HasDelegatedToken(http.Header{"X-Token": {"other", "prefix_" + signed}}) != marked {
				t.Errorf("kid %q, marked %t: %v", kid, marked, err)
			}
		}
	}
}
