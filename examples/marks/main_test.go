package main

import (
	"os/exec"
	"slices"
	"testing"

	"github.com/portico/portico/mcpapi/mcptest"
)

func TestTools(t *testing.T) {
	server, err := newServer("http://127.0.0.1:8080", "secret")
	if err != nil {
		t.Fatal(err)
	}
	client := mcptest.ConnectWithToken(t, server, "http://127.0.0.1:8080/mcp", "secret")
	if got, want := client.Tools(), []string{"add_note", "delete_note", "list_notes"}; !slices.Equal(got, want) {
		t.Errorf("the tools are %v, want %v", got, want)
	}
	client.Call("add_note", map[string]any{"requestBody": map[string]any{"name": "garden", "text": "Sow beans"}}, nil)
	client.CallError("add_note", map[string]any{"requestBody": map[string]any{"name": "sky", "colour": "blue"}})
	client.CallError("delete_note", map[string]any{"name": "all"})
	client.Call("delete_note", map[string]any{"name": "shopping"}, nil)
	client.CallError("list_notes", map[string]any{"limit": 0})
	var notes []note
	client.Call("list_notes", map[string]any{"limit": 5}, &notes)
	if want := []note{{"garden", "Sow beans", yellow}}; !slices.Equal(notes, want) {
		t.Errorf("the notes are %v, want %v", notes, want)
	}
}

func TestGeneratedFileIsCurrent(t *testing.T) {
	if out, err := exec.Command("go", "tool", "portico", "gen", "--check", ".").CombinedOutput(); err != nil {
		t.Errorf("%v: %s", err, out)
	}
}
