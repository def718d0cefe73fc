// Command confirm is step 3 of docs/guide.md: a person agrees before a note is deleted.
package main

import (
	"context"
	"database/sql"
	"fmt"
	"log"
	"net/http"
	"os"

	_ "modernc.org/sqlite" // the "sqlite" driver

	"github.com/portico/portico"
	"github.com/portico/portico/apikey"
	"github.com/portico/portico/examples/guide/notes"
	"github.com/portico/portico/mcpapi"
	"github.com/portico/portico/oauthas"
	"github.com/portico/portico/store/sqlstore"
	"github.com/portico/portico/toolcatalog"
)

func askBeforeDeleting(ctx context.Context, args toolcatalog.Arguments) (string, error) {
	var in struct {
		Name string `path:"name"`
	}
	if err := args.Get("name", &in.Name); err != nil {
		return "", err
	}
	var note notes.Note
	if err := toolcatalog.Call(ctx, "GET /api/notes/{name}", in, &note); err != nil {
		return "", err
	}
	return fmt.Sprintf("Delete the note that says %q?", note.Text), nil
}

func newServer(app *notes.App, db *sql.DB, secrets string) (*portico.Server, error) {
	store := sqlstore.New(db, sqlstore.SQLite)
	if err := store.Migrate(context.Background()); err != nil {
		return nil, err
	}
	cat := toolcatalog.New()
	notes.AddTools(cat)
	cat.Adjust("delete_note", func(t *toolcatalog.Tool) {
		t.Confirm = &toolcatalog.Confirmation{Question: askBeforeDeleting}
	})
	return portico.New(portico.Config{
		Name: "Notes", PublicURL: "http://127.0.0.1:8080", Catalog: cat, API: app.Handler(),
		Store: store, Secrets: secrets,
		Directory: app, SignedIn: app.SignedIn, LoginURL: "/login",
		OAuth:    &oauthas.Config{Registration: true},
		Keys:     &apikey.Config{},
		Endpoint: mcpapi.Config{ConfirmDestructive: &toolcatalog.Confirmation{}},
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
