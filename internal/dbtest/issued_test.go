package dbtest

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/portico/portico/apikey"
	"github.com/portico/portico/caller"
	"github.com/portico/portico/store/sqlstore"
)

// A key and its row as schema version 2 holds it. Never regenerate them: a
// change that fails this test would void the keys that hosts have issued.
const (
	issuedSecret = "the-first-secret-AAAAAAAAAAAAAAAA"
	issuedKey    = "ptk_" +
		"eyJhbGciOiJIUzI1NiJ9.eyJleHAiOjcyNTgxMTg0MDAsImp0aSI6IkxHWlREWUVQRTZaS1FVSjdNMkVYN0VOUFBNIiwia3YiOjEsInJuZCI6IlFBRTVCVUlKUFRRU1VRQk5SS1JNSlEyTlVNIn0.AQaHTHhVt90iZPj_XOXLnftqYSfaMvL7UlGoVS4F1m8"
	issuedRow = `INSERT INTO portico_api_keys
		(id, hash, name, masked, tenant, owner_id, created_by, permissions, read_only, secret_version, created_at, expires_at, revoked_at, last_used_at)
		VALUES ('LGZTDYEPE6ZKQUJ7M2EX7ENPPM', '69f2a5317c4a4957ee671be02585403036399738c629c6c533c40e78e0ce9ecb',
		'CI', 'ptk_...F1m8', 'acme', 'user-1', 'user-1', '["read"]', TRUE, 1, 1798911618000, 7258118400000, 0, 0)`
)

func TestAnIssuedKeyKeepsWorking(t *testing.T) {
	forDatabases(t, func(t *testing.T, d database) {
		db, steps := Open(t, d.driver, d.source(t)), sqlstore.Migrations()
		for _, statement := range []string{steps[0].SQL, steps[1].SQL, issuedRow} {
			if _, err := db.ExecContext(t.Context(), statement); err != nil {
				t.Fatal(err)
			}
		}
		m := newManager(t, apikey.Config{Store: migrated(t, db, d.dialect), Secrets: issuedSecret, TenantFromKey: true})
		want := caller.Identity{
			Kind: caller.APIKey, User: "user-1", Tenant: "acme", Key: "LGZTDYEPE6ZKQUJ7M2EX7ENPPM",
			Label: "CI", Permissions: []string{"read"}, Narrowed: true,
		}
		got, err := m.Authenticate(withKey(issuedKey))
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Fatalf("error %v, identity (-want +got):\n%s", err, diff)
		}
		if err := m.Revoke(signedIn("acme"), want.Key); err != nil {
			t.Fatal(err)
		}
		wantKey(t, m, issuedKey, revoked)
	})
}
