// Command signin is step 2 of docs/guide.md: OAuth and API keys on the notebook's own login.
package main

import (
	"context"
	"database/sql"
	"log"
	"net/http"
	"os"

	_ "modernc.org/sqlite" // the "sqlite" driver

	"github.com/portico/portico"
	"github.com/portico/portico/apikey"
	"github.com/portico/portico/examples/guide/notes"
	"github.com/portico/portico/oauthas"
	"github.com/portico/portico/store/sqlstore"
	"github.com/portico/portico/toolcatalog"
)

func newServer(app *notes.App, db *sql.DB, secrets string) (*portico.Server, error) {
	store := sqlstore.New(db, sqlstore.SQLite)
	if err := store.Migrate(context.Background()); err != nil {
		return nil, err
	}
	cat := toolcatalog.New()
	notes.AddTools(cat)
	return portico.New(portico.Config{
		Name: "Notes", PublicURL: "http://127.0.0.1:8080", Catalog: cat, API: app.Handler(),
		Store: store, Secrets: secrets,
		Directory: app, SignedIn: app.SignedIn, LoginURL: "/login",
		OAuth: &oauthas.Config{Registration: true},
		Keys:  &apikey.Config{},
	})
}

func main() {
	db, err := sql.Open("sqlite", "notes.db")
	if err != nil {
		log.Fatal(err)
	}
	srv, err := newServer(notes.New(os.Getenv("PASSWORD")), db, os.Getenv("SECRETS"))
	if err != nil {
		log.Fatal(err)
	}
	log.Fatal(http.ListenAndServe("127.0.0.1:8080", srv))
}
