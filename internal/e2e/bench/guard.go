package main

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"database/sql"
	"net"
	"net/http"
	"net/url"
	"strings"

	_ "github.com/jackc/pgx/v5/stdlib" // the "pgx" driver

	"github.com/portico/portico/apikey"
	"github.com/portico/portico/caller"
	"github.com/portico/portico/internal/plainclient"
	"github.com/portico/portico/oauthas"
	"github.com/portico/portico/store/sqlstore"
)

const (
	publicURL = "http://127.0.0.1"
	token     = "0123456789abcdef0123456789abcdef"
	secret    = "the-secret-of-a-benchmark-that-guards-nothing"
)

var signedIn = caller.Identity{Kind: caller.Session, User: "user-1"}

// A guard checks a request's credential, for Portico and for the others.
type guard struct {
	authenticators []caller.Authenticator
	signIn         http.Handler // Portico's OAuth endpoints
	// knows is the check that the peers and the API make.
	knows func(ctx context.Context, token string) bool
}

// newGuard checks credentials in the database at a URL, or in memory if the URL is empty.
func newGuard(databaseURL string) guard {
	if databaseURL == "" {
		return tokenInMemory()
	}
	return openDatabase(databaseURL).guard()
}

func (g guard) require(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !g.knows(r.Context(), strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")) {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// tokenInMemory has every side look in the same map.
func tokenInMemory() guard {
	users := map[string]string{token: signedIn.User}
	bearer := caller.Bearer(func(_ context.Context, token string) (caller.Identity, error) {
		if users[token] == "" {
			return caller.Identity{}, caller.Refuse("unknown token")
		}
		return caller.Identity{User: users[token], CanWrite: true}, nil
	})
	return guard{
		authenticators: []caller.Authenticator{bearer},
		signIn:         http.NotFoundHandler(),
		knows:          func(_ context.Context, token string) bool { return users[token] != "" },
	}
}

// database is a PostgreSQL schema with Portico's tables, and one for the peers.
type database struct {
	*sql.DB
	url   string
	store *sqlstore.Store
}

func openDatabase(url string) database {
	db := must(sql.Open("pgx", url))
	db.SetMaxIdleConns(connections)
	return database{db, url, sqlstore.New(db, sqlstore.Postgres)}
}

func newDatabase(server string) database {
	schema, u := "bench_"+strings.ToLower(rand.Text()), must(url.Parse(server))
	query := u.Query()
	query.Set("search_path", schema)
	u.RawQuery = query.Encode()
	db := openDatabase(u.String())
	must(db.Exec("CREATE SCHEMA " + schema))
	must(db.Exec("CREATE TABLE peer_tokens (hash bytea PRIMARY KEY, owner text, expires timestamptz)"))
	check(db.store.Migrate(context.Background()))
	return db
}

func (db database) drop() {
	must(db.Exec("DROP SCHEMA " + must(url.Parse(db.url)).Query().Get("search_path") + " CASCADE"))
	check(db.Close())
}

// guard gives Portico its own keys and OAuth server. The peers have neither, so
// they get the least that a host could write: one SELECT by the token's hash.
func (db database) guard() guard {
	oauth := must(oauthas.New(oauthas.Config{
		PublicURL: publicURL, Secrets: secret, Store: db.store, Directory: everyone, LoginURL: "/login",
		Registration: true,
		SignedIn:     func(*http.Request) (caller.Identity, error) { return signedIn, nil },
	}))
	return guard{
		authenticators: []caller.Authenticator{db.keys(), oauth},
		signIn:         oauth,
		knows: func(ctx context.Context, token string) bool {
			const query = "SELECT owner FROM peer_tokens WHERE hash = $1 AND expires > now()"
			var owner string
			hash := sha256.Sum256([]byte(token))
			return db.QueryRowContext(ctx, query, hash[:]).Scan(&owner) == nil
		},
	}
}

var everyone = caller.DirectoryFunc(func(context.Context, string, string) (caller.Account, error) {
	return caller.Account{Active: true, Permissions: []string{caller.All}}, nil
})

func (db database) keys() *apikey.Manager {
	return must(apikey.New(apikey.Config{Store: db.store, Secrets: secret, Directory: everyone}))
}

// newKey returns an API key that every side accepts.
func (db database) newKey() string {
	keys := db.keys()
	defer keys.Close()
	ctx := caller.NewContext(context.Background(), signedIn)
	key, _, err := keys.Create(ctx, apikey.Spec{Name: "bench", Permissions: []string{caller.All}})
	check(err)
	return db.share(key)
}

// newAccessToken signs in at Portico's address, and returns a token that every side accepts.
func (db database) newAccessToken(address string) string {
	client := plainclient.Client{Origin: publicURL, HTTP: &http.Client{Transport: &http.Transport{
		DialContext: func(context.Context, string, string) (net.Conn, error) { return net.Dial("tcp", address) },
	}}}
	return db.share(must(client.Browser().SignIn(context.Background(), "bench")).Access)
}

func (db database) share(credential string) string {
	hash := sha256.Sum256([]byte(credential))
	must(db.Exec("INSERT INTO peer_tokens VALUES ($1, $2, now() + interval '1 day')", hash[:], signedIn.User))
	return credential
}
