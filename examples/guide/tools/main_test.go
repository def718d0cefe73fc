package main

import (
	"slices"
	"testing"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/examples/guide/notes"
	"github.com/portico/portico/mcpapi/mcptest"
)

func TestTools(t *testing.T) {
	srv, err := newServer(notes.New(""), "secret")
	if err != nil {
		t.Fatal(err)
	}
	defer srv.Close()
	mcptest.Check(t, srv, caller.Identity{User: "ada"})

	ada := mcptest.ConnectWithToken(t, srv, "", "secret")
	ada.Call("add_note", `{"name":"garden","text":"Sow beans"}`, nil)
	var found []notes.Note
	ada.Call("list_notes", `{"q":"beans"}`, &found)
	if !slices.Equal(found, []notes.Note{{Name: "garden", Text: "Sow beans"}}) {
		t.Errorf("ada finds %v", found)
	}

	bob := mcptest.Connect(t, srv, "", caller.Identity{User: "bob"})
	bob.CallError("get_note", `{"name":"garden"}`)
}
