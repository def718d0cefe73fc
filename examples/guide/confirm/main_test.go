package main

import (
	"crypto/rand"
	"database/sql"
	"path/filepath"
	"strings"
	"testing"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/examples/guide/notes"
	"github.com/portico/portico/mcpapi/mcptest"
)

func TestANoteIsDeletedOnlyOnceApproved(t *testing.T) {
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

	ada := mcptest.Connect(t, srv, "", caller.Identity{User: "ada", CanWrite: true})
	if question := ada.Decline("delete_note", `{"name":"shopping"}`); !strings.Contains(question, "Milk and bread") {
		t.Errorf("the question is %q", question)
	}
	ada.Call("get_note", `{"name":"shopping"}`, nil)
	ada.Approve("delete_note", `{"name":"shopping"}`, nil)
	ada.CallError("get_note", `{"name":"shopping"}`)
}
