package dbtest_test

import (
	"context"
	"database/sql"
	"net/http"
	"testing"

	"github.com/portico/portico"
	"github.com/portico/portico/apikey"
	"github.com/portico/portico/caller"
	"github.com/portico/portico/internal/dbtest"
	"github.com/portico/portico/mcpapi/mcptest"
	"github.com/portico/portico/oauthas"
	"github.com/portico/portico/store/sqlstore"
)

const secrets = "use 32 random bytes from the environment"

// setUp is what the README shows.
func setUp(ctx context.Context, db *sql.DB, dialect sqlstore.Dialect) (*portico.Server, error) {
	cat, api := exampleAPI()
	userOfLoginCookie := func(*http.Request) string { return "user-1" }

	store := sqlstore.New(db, dialect) // sqlstore.SQLite or sqlstore.Postgres
	if err := store.Migrate(ctx); err != nil {
		return nil, err
	}
	return portico.New(portico.Config{
		Name: "Tracker", PublicURL: "https://tracker.example.com", Catalog: cat, API: api,
		Store: store, Secrets: secrets, Directory: users, LoginURL: "/login",
		SignedIn: func(r *http.Request) (caller.Identity, error) {
			return caller.Identity{Kind: caller.Session, User: userOfLoginCookie(r)}, nil
		},
		OAuth: &oauthas.Config{Registration: true},
		Keys:  &apikey.Config{},
	})
}

func TestTheWholeSetUp(t *testing.T) {
	for dialect, open := range map[sqlstore.Dialect]func(*testing.T) *sql.DB{
		sqlstore.SQLite:   func(t *testing.T) *sql.DB { return dbtest.Open(t, "sqlite", dbtest.SQLitePath(t)) },
		sqlstore.Postgres: func(t *testing.T) *sql.DB { return dbtest.Open(t, "pgx", dbtest.PostgresURL(t)) },
	} {
		t.Run(string(dialect), func(t *testing.T) {
			srv, err := setUp(t.Context(), open(t), dialect)
			if err != nil {
				t.Fatal(err)
			}
			defer srv.Close()
			owner := caller.NewContext(t.Context(), caller.Identity{Kind: caller.Session, User: "user-1"})
			key, _, err := srv.Keys().Create(owner, apikey.Spec{Name: "CI", Permissions: []string{caller.All}})
			if err != nil {
				t.Fatal(err)
			}
			for _, client := range []*mcptest.Client{
				mcptest.SignIn(t, srv, "", mcptest.Browser{}), mcptest.ConnectWithToken(t, srv, "", key),
			} {
				var reply string
				if client.Call("clear_notes", nil, &reply); reply != "user=user-1 authorization=." {
					t.Errorf("the API saw %s", reply)
				}
			}
		})
	}
}
