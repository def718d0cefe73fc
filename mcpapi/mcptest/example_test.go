package mcptest_test

import (
	"testing"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/mcpapi/mcptest"
)

var t *testing.T // as a host's test function is given it

func ExampleConnect() {
	app := newApp(t)

	client := mcptest.Connect(t, app.server, "", caller.Identity{User: "user-1", Permissions: []string{"notes:read"}})
	var notes []note
	client.Call("list_notes", `{"state":"open"}`, &notes)
	refusal := client.CallError("add_note", `{"requestBody":{"id":1,"state":"open"}}`)
	t.Log(notes, refusal)
}

// Two lines keep a catalogue true to its API.
func Example_contract() {
	app := newApp(t)
	admin := caller.Identity{User: "admin", Permissions: []string{caller.All}}

	mcptest.Check(t, app.server, admin)
	mcptest.Snapshot(t, app.server, "testdata/tools.json")
}

func ExampleSignIn() {
	app := newApp(t)

	client := mcptest.SignIn(t, app.server, "", mcptest.Browser{Cookies: app.logIn("user-1")})
	client.Call("list_notes", nil, nil)
}
