package main

import (
	"crypto/rand"
	"database/sql"
	"net/http"
	"net/url"
	"path/filepath"
	"testing"

	"github.com/portico/portico/examples/guide/notes"
	"github.com/portico/portico/mcpapi/mcptest"
)

func TestEachUserGetsTheirOwnNotes(t *testing.T) {
	db, err := sql.Open("sqlite", filepath.Join(t.TempDir(), "notes.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	srv, err := newServer(notes.New("secret"), db, rand.Text()+rand.Text())
	if err != nil {
		t.Fatal(err)
	}
	defer srv.Close()

	for user, want := range map[string]int{"ada": 1, "bob": 0} {
		client := mcptest.SignIn(t, srv, "", mcptest.Browser{LogIn: func(browser *http.Client) error {
			res, err := browser.PostForm("http://127.0.0.1:8080/login", url.Values{"user": {user}, "password": {"secret"}})
			if err != nil {
				return err
			}
			return res.Body.Close()
		}})
		var found []notes.Note
		client.Call("list_notes", nil, &found)
		if len(found) != want {
			t.Errorf("%s has the notes %v, want %d", user, found, want)
		}
	}
}
