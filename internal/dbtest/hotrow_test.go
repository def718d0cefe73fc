package dbtest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/portico/portico/apikey"
)

// The store remembers rows that it has read, and must notice a change that it did not make.
func TestEveryCheckSeesTheRowAsItIsNow(t *testing.T) {
	forDatabases(t, func(t *testing.T, d database) {
		db := Open(t, d.driver, d.source(t))
		store := migrated(t, db, d.dialect)
		h, m := newHost(t, store), newManager(t, apikey.Config{Store: store})
		h.Close() // so that no write of last use changes a row
		m.Close()
		token := h.signIn("cli").Access
		key, keyID := createKey(t, m)
		state := func() string {
			viaToken, _ := h.Authenticate(withBearer(token))
			viaKey, _ := m.Authenticate(withKey(key))
			return fmt.Sprintf("%s %v %v", viaToken.User, viaToken.CanWrite, viaKey.Permissions)
		}
		must(store.GetKey(t.Context(), keyID)).Permissions[0] = "changed by a caller"
		for _, step := range [][2]string{
			{`SELECT 1`, "user-1 true [read write]"},
			{`UPDATE portico_oauth_sessions SET access = 'read_only'`, "user-1 false [read write]"},
			{`UPDATE portico_oauth_sessions SET user_id = 'USER-1'`, "USER-1 false [read write]"},
			{`UPDATE portico_api_keys SET permissions = '["read"]'`, "USER-1 false [read]"},
			{`UPDATE portico_api_keys SET revoked_at = 1`, "USER-1 false []"},
			{`UPDATE portico_api_keys SET revoked_at = 0`, "USER-1 false [read]"},
			{`DELETE FROM portico_oauth_sessions`, " false [read]"},
		} {
			must(db.Exec(step[0]))
			check(t, step[0], state(), step[1])
			check(t, step[0]+", again", state(), step[1])
		}
		db.Close()
		check(t, "without the database", strings.HasPrefix(verdict(m, withKey(key)), "outage"), true)
	})
}

func TestAnUnchangedRowIsNotDecodedAgain(t *testing.T) {
	for _, d := range databases { // one at a time, since the count is the whole process's
		t.Run(d.name, func(t *testing.T) {
			h := newHost(t, d.store(t, d.source(t)))
			h.Close()
			r := withBearer(h.signIn("cli").Access)
			if n := testing.AllocsPerRun(100, func() { must(h.Authenticate(r)) }); n > 60 {
				t.Errorf("a check takes %v allocations; it should parse neither the token nor the row", n)
			}
		})
	}
}
