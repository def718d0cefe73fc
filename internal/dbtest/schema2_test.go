package dbtest

import (
	"crypto/ed25519"
	"database/sql"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/portico/portico/apikey"
	"github.com/portico/portico/oauthas"
	"github.com/portico/portico/store/sqlstore"
)

// issued is what clients hold for a database in testdata/schema2. Its tokens last a century.
type issued struct {
	Key, Code string
	Sessions  []issuedSession
}

func schema2(t *testing.T, d database) (db *sql.DB, held issued) {
	name := "testdata/schema2/" + string(d.dialect)
	db = Open(t, d.driver, d.source(t))
	must(db.Exec(string(must(os.ReadFile(name + ".sql")))))
	check(t, "decoding", json.Unmarshal(must(os.ReadFile(name+".json")), &held), nil)
	return db, held
}

func lasting(c *oauthas.Config) { c.SessionMax, c.RefreshGrace = 36500*24*time.Hour, -1 }

func TestADatabaseOfTheFirstReleaseIsUpgradedWhole(t *testing.T) {
	forDatabases(t, func(t *testing.T, d database) {
		db, held := schema2(t, d)
		must(db.Exec(`UPDATE portico_oauth_codes SET expires_at = $1`, time.Now().Add(time.Minute).UnixMilli()))
		store := migrated(t, db, d.dialect)
		h := newHost(t, store, lasting)
		wantKey(t, newManager(t, apikey.Config{Store: store}), held.Key, accepted)

		h.wantToken(held.Sessions[1].Access, true)
		check(t, "Close", h.Close(), nil)
		list := must(h.Sessions(t.Context(), "", "user-1"))
		check(t, "sessions", len(list), 2)
		for _, s := range list {
			check(t, "what is known", fmt.Sprintln(len(s.ShortID), s.Destination == "", !s.LastUsedAt.IsZero()),
				fmt.Sprintln(8, true, s.Client.ID == held.Sessions[1].Client))
		}
		for _, s := range held.Sessions {
			s.use(h, ed25519.NewKeyFromSeed([]byte(secret)))
		}

		h.tokens(h.token(url.Values{"grant_type": {"authorization_code"}, "client_id": {"cli"}, "code": {held.Code},
			"code_verifier": {verifier}}))
		check(t, "destination", must(h.Sessions(t.Context(), "", "user-1"))[0].Destination, "127.0.0.1:5000")
	})
}

// A host may keep the schema with its own tool, and may run every step at every start.
func TestSessionsNeedNoNewStepAndSurviveEveryStepAgain(t *testing.T) {
	forDatabases(t, func(t *testing.T, d database) {
		db, held := schema2(t, d)
		h := newHost(t, sqlstore.New(db, d.dialect), lasting)
		h.tokens(h.token(refreshing("cli", held.Sessions[0].Refresh)))
		h.wantToken(h.signIn("cli").Access, true)
		check(t, "Close", h.Close(), nil)
		for _, step := range slices.Repeat(sqlstore.Migrations(), 2) {
			must(db.Exec(step.SQL))
		}
		newest := must(h.Sessions(t.Context(), "", "user-1"))[0]
		check(t, "what is known", fmt.Sprint(newest.Destination != "", !newest.LastUsedAt.IsZero()), "true true")
	})
}

// A replica that still runs the first release reads the column client as an oauthas.Client.
func TestAnOlderReplicaCanStillReadSessions(t *testing.T) {
	forDatabases(t, func(t *testing.T, d database) {
		db := Open(t, d.driver, d.source(t))
		h := newHost(t, migrated(t, db, d.dialect))
		h.signIn("cli")
		var (
			column []byte
			client oauthas.Client
		)
		check(t, "reading", db.QueryRow(`SELECT client FROM portico_oauth_sessions`).Scan(&column), nil)
		check(t, "decoding", json.Unmarshal(column, &client), nil)
		check(t, "client", fmt.Sprintln(client.ID, client.Kind, client.Public), "cli preregistered true\n")
	})
}
