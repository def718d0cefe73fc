package oauthas_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/portico/portico/cimd"
	"github.com/portico/portico/internal/testdb"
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
	for _, d := range databases {
		t.Run(string(d.dialect), func(t *testing.T) {
			db := testdb.Open(t, d.driver, d.source(t))
			must(db.Exec(string(must(os.ReadFile("testdata/format1/database.sql")))))
			h := newHost(t, d.on(t, db), func(c *oauthas.Config) {
				c.Secrets = "1:verify:" + secret + ",2:sign:" + strings.ToUpper(secret)
				c.SessionMax, c.RefreshGrace, c.TenantFromLogin = 36500*day, -1, true
				c.Clients = []cimd.Client{{ID: "cli", RedirectURIs: []string{appReturn}}}
			})
			h.web[jwksURI] = string(keySet())
			h.wantSessions(3)
			for _, s := range sessions {
				t.Log(s.Name)
				s.use(h)
			}
		})
	}
}

func (s issuedSession) use(h *host) {
	id, err := h.authenticate(s.Access)
	check(h.t, "Authenticate", err, nil)
	check(h.t, "identity", fmt.Sprintln(id.User, id.Tenant, id.Client, id.Label, id.CanWrite, id.StepUp),
		fmt.Sprintln("user-1", s.Tenant, s.Client, s.Label, s.CanWrite, s.StepUp))

	client := []string{"client_id", s.Client}
	if s.Signs {
		h.refresh(s.Refresh, client...).want(http.StatusBadRequest, "invalid_client")
		client = append(client, signed(s.Client, nil)...)
	}
	next := h.refresh(s.Refresh, client...).tokens()
	h.wantToken(next.Access, accepted)
	if s.Replaced != "" {
		h.refresh(s.Replaced, client...).want(http.StatusBadRequest, "used before")
		h.wantToken(next.Access, refused)
	}
	if s.Name == "registered" { // its client keeps the id for good
		h.signIn(client...)
	}
}
