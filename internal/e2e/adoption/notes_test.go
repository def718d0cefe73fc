package adoption_test

import (
	"net/http"
	"slices"
	"testing"

	"github.com/portico/portico/internal/e2e/adoption/notes"
	"github.com/portico/portico/mcpapi/mcptest"
)

const notesSite = "https://notes.example.com"

func startNotes(t *testing.T) http.Handler {
	return start(t, notes.New(map[string]string{"ada": "pw", "bob": "pw"}).WithSignIn)
}

func TestNotesSignIn(t *testing.T) {
	app := startNotes(t)
	ada := visit(t, app, notesSite).logIn("ada")
	client := mcptest.SignIn(t, app, notesSite+"/mcp", mcptest.Browser{Cookies: ada.cookies})
	var note notes.Note
	client.Call("add_note", `{"requestBody":{"text":"buy milk"}}`, &note)
	contains(t, client.CallError("delete_note", `{"id":"all"}`), "another route")
	contains(t, ada.expect(http.StatusOK, "GET /api/notes", "").Body.String(), "buy milk")

	var list []notes.Note
	bob := visit(t, app, notesSite).logIn("bob")
	mcptest.SignIn(t, app, notesSite+"/mcp", mcptest.Browser{Cookies: bob.cookies}).Call("list_notes", nil, &list)
	if len(list) != 0 {
		t.Errorf("bob sees %v", list)
	}

	client.Call("delete_note", map[string]string{"id": note.ID}, nil)
	if client.Call("list_notes", nil, &list); len(list) != 0 {
		t.Errorf("after the deletion: %v", list)
	}
}

func TestNotesKeys(t *testing.T) {
	app := startNotes(t)
	ada := visit(t, app, notesSite).logIn("ada")
	key := ada.createKey("/api/keys?name=script")
	mcptest.ConnectWithToken(t, app, notesSite+"/mcp", key).Call("add_note", `{"requestBody":{"text":"by tool"}}`, nil)
	script := visit(t, app, notesSite).bearer(key)
	script.expect(http.StatusOK, "POST /api/notes", `{"text":"by REST"}`)
	script.expect(http.StatusForbidden, "POST /api/keys?name=another", "")

	reader := mcptest.ConnectWithToken(t, app, notesSite+"/mcp", ada.createKey("/api/keys?name=report&read_only=1"))
	if got := reader.Tools(); !slices.Equal(got, []string{"list_notes"}) {
		t.Errorf("a read-only key is shown %v", got)
	}
	var list []notes.Note
	if reader.Call("list_notes", nil, &list); len(list) != 2 {
		t.Errorf("got %v, want both notes", list)
	}
}

func TestNotesKeepsItsOwnChecks(t *testing.T) {
	app := startNotes(t)
	visit(t, app, notesSite).expect(http.StatusUnauthorized, "GET /api/notes", "")
	ada := visit(t, app, notesSite).logIn("ada")
	ada.expect(http.StatusUnauthorized, "POST /mcp", "{}")
	ada.header.Del("X-CSRF-Token")
	ada.expect(http.StatusForbidden, "POST /api/notes", `{"text":"forged"}`)
	ada.expect(http.StatusForbidden, "POST /api/keys?name=forged", "")
}

func TestNotesFallbackPageSwallowsNothing(t *testing.T) {
	stranger := visit(t, startNotes(t), notesSite)
	contains(t, stranger.expect(http.StatusOK, "GET /notes/42", "").Body.String(), "<title>Notes")
	contains(t, stranger.expect(http.StatusOK, "GET /.well-known/oauth-protected-resource/mcp", "").Body.String(), "authorization_servers")
	contains(t, stranger.expect(http.StatusOK, "GET /.well-known/oauth-authorization-server", "").Body.String(), "token_endpoint")
	contains(t, stranger.expect(http.StatusUnauthorized, "POST /mcp", "{}").Header().Get("WWW-Authenticate"), "resource_metadata")
	contains(t, stranger.expect(http.StatusBadRequest, "POST /oauth/token", "").Body.String(), "invalid_request")
}
