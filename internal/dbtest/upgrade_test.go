package dbtest

import (
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/golang-jwt/jwt/v5"

	"github.com/portico/portico/cimd"
	"github.com/portico/portico/oauthas"
)

// An issuedSession is what a client holds, and what its access token meant when it was issued.
type issuedSession struct {
	Name, Client              string
	Access, Refresh, Replaced string
	Signs                     bool

	Label, Tenant string
	CanWrite      bool
	StepUp        []string
}

// An upgrade must log nobody out. If this test fails, change the code and not
// its files, whose tokens last a century; a new format gets a new folder.
func TestStoredSessionsAndIssuedTokensStillWork(t *testing.T) {
	var sessions []issuedSession
	check(t, "tokens.json", json.Unmarshal(must(os.ReadFile("testdata/format1/tokens.json")), &sessions), nil)
	check(t, "sessions", len(sessions), 4)
	key := must(rsa.GenerateKey(rand.Reader, 2048))
	web := http.NewServeMux()
	web.HandleFunc("app.example.org/jwks.json", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(jose.JSONWebKeySet{Keys: []jose.JSONWebKey{{Key: key.Public(), KeyID: "k1"}}})
	})
	web.HandleFunc("app.example.org/client.json", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"client_id": %q, "client_name": "Example App", "redirect_uris": [%q]}`, r.URL, appReturn)
	})
	web.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) })
	forDatabases(t, func(t *testing.T, d database) {
		db := Open(t, d.driver, d.source(t))
		must(db.Exec(string(must(os.ReadFile("testdata/format1/database.sql")))))
		h := newHost(t, migrated(t, db, d.dialect), func(c *oauthas.Config) {
			c.Secrets = "1:verify:" + secret + ",2:sign:" + strings.ToUpper(secret)
			c.SessionMax, c.RefreshGrace, c.TenantFromLogin = 36500*24*time.Hour, -1, true
			c.Resolver = must(cimd.New(cimd.Config{Transport: inProcess{web}, Logger: quiet}))
		})
		h.wantSessions(3)
		for _, s := range sessions {
			t.Log(s.Name)
			s.use(h, key)
		}
	})
}

func (s issuedSession) use(h *host, key crypto.Signer) {
	id, err := h.Authenticate(withBearer(s.Access))
	check(h.t, "Authenticate", err, nil)
	check(h.t, "identity", fmt.Sprintln(id.User, id.Tenant, id.Client, id.Label, id.CanWrite, id.StepUp),
		fmt.Sprintln("user-1", s.Tenant, s.Client, s.Label, s.CanWrite, s.StepUp))

	form := refreshing(s.Client, s.Refresh)
	if s.Signs {
		h.want(h.token(form), http.StatusBadRequest, "invalid_client")
		var method jwt.SigningMethod = jwt.SigningMethodEdDSA
		if _, ok := key.(*rsa.PrivateKey); ok {
			method = jwt.SigningMethodRS256
		}
		assertion := jwt.NewWithClaims(method, jwt.MapClaims{"iss": s.Client, "sub": s.Client,
			"aud": origin + "/oauth/token", "jti": rand.Text(), "exp": time.Now().Add(5 * time.Minute).Unix()})
		assertion.Header["kid"] = "k1"
		form.Set("client_assertion_type", "urn:ietf:params:oauth:client-assertion-type:jwt-bearer")
		form.Set("client_assertion", must(assertion.SignedString(key)))
	}
	next := h.tokens(h.token(form))
	h.wantToken(next.Access, true)
	if s.Replaced != "" {
		h.want(h.token(refreshing(s.Client, s.Replaced)), http.StatusBadRequest, "used before")
		h.wantToken(next.Access, false)
	}
	if s.Name == "registered" { // its client keeps the id for good
		h.signIn(s.Client)
	}
}
