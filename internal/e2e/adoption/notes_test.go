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
	return start(t, notes.New(map[string]string{"owner": "pw", "guest": "pw"}).WithSignIn)
}

func TestNotesSignIn(t *testing.T) {
	app := startNotes(t)
	owner := visit(t, app, notesSite).logIn("owner")
	client := mcptest.SignIn(t, app, notesSite+"/mcp", mcptest.Browser{Cookies: owner.cookies})
	var note notes.Note
	client.Call("add_note", `{"requestBody":{"text":"buy milk"}}`, &note)
	contains(t, client.CallError("delete_note", `{"id":"all"}`), "another route")
	contains(t, owner.expect(http.StatusOK, "GET /api/notes", "").Body.String(), "buy milk")

	var list []notes.Note
	guest := visit(t, app, notesSite).logIn("guest")
	mcptest.SignIn(t, app, notesSite+"/mcp", mcptest.Browser{Cookies: guest.cookies}).Call("list_notes", nil, &list)
	if len(list) != 0 {
		t.Errorf("guest sees %v", list)
	}

	client.Call("delete_note", map[string]string{"id": note.ID}, nil)
	if client.Call("list_notes", nil, &list); len(list) != 0 {
		t.Errorf("after the deletion: %v", list)
	}
}

func TestNotesKeys(t *testing.T) {
	app := startNotes(t)
	owner := visit(t, app, notesSite).logIn("owner")
	key := owner.createKey("/api/keys", false)
	mcptest.ConnectWithToken(t, app, notesSite+"/mcp", key).Call("add_note", `{"requestBody":{"text":"by tool"}}`, nil)
	script := visit(t, app, notesSite).bearer(key)
	script.expect(http.StatusOK, "POST /api/notes", `{"text":"by REST"}`)
	script.expect(http.StatusForbidden, "POST /api/keys", "")

	reader := mcptest.ConnectWithToken(t, app, notesSite+"/mcp", owner.createKey("/api/keys", true))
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
	owner := visit(t, app, notesSite).logIn("owner")
	owner.expect(http.StatusUnauthorized, "POST /mcp", "{}")
	owner.header.Del("X-CSRF-Token")
	owner.expect(http.StatusForbidden, "POST /api/notes", `{"text":"forged"}`)
	owner.expect(http.StatusForbidden, "POST /api/keys", "")
}

func TestNotesFallbackPageSwallowsNothing(t *testing.T) {
	stranger := visit(t, startNotes(t), notesSite)
	contains(t, stranger.expect(http.StatusOK, "GET /notes/42", "").Body.String(), "<title>Notes")
	contains(t, stranger.expect(http.StatusOK, "GET /.well-known/oauth-protected-resource/mcp", "").Body.String(), "authorization_servers")
	contains(t, stranger.expect(http.StatusOK, "GET /.well-known/oauth-authorization-server", "").Body.String(), "token_endpoint")
	contains(t, stranger.expect(http.StatusUnauthorized, "POST /mcp", "{}").Header().Get("WWW-Authenticate"), "resource_metadata")
	contains(t, stranger.expect(http.StatusBadRequest, "POST /oauth/token", "").Body.String(), "invalid_request")
}
