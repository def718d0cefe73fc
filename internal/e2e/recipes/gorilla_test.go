package recipes

import (
	"encoding/json"
	"net/http"
	"testing"

	"github.com/gorilla/mux"

	"github.com/portico/portico"
	"github.com/portico/portico/mcpapi/mcptest"
	"github.com/portico/portico/toolcatalog"
)

var (
	addTool = toolcatalog.Tool{Name: "add_note", Description: "Adds a note.",
		Body: note{}, Require: []string{"text"}, Pick: []string{}, Output: note{}}
	getTool = toolcatalog.Tool{Name: "get_note", Description: "Returns one note by its id.", Output: note{},
		Input: struct {
			ID string `path:"id"`
		}{}}
)

// handlers returns the two routes' handlers. id reads the path's value as the router has it.
func handlers(id func(*http.Request) string) (add, get http.HandlerFunc) {
	notes := new(shelf)
	add = func(w http.ResponseWriter, r *http.Request) {
		var n note
		_ = json.NewDecoder(r.Body).Decode(&n)
		_ = json.NewEncoder(w).Encode(notes.add(userOf(r.Context()), n.Text))
	}
	get = func(w http.ResponseWriter, r *http.Request) {
		n, ok := notes.get(userOf(r.Context()), id(r))
		if !ok {
			http.NotFound(w, r)
			return
		}
		_ = json.NewEncoder(w).Encode(n)
	}
	return add, get
}

func TestGorilla(t *testing.T) {
	config := settings()
	addNote, getNote := handlers(func(r *http.Request) string { return mux.Vars(r)["id"] })
	exportAll := func(http.ResponseWriter, *http.Request) { t.Error("a tool reached the export") }

	router := mux.NewRouter()
	v1 := router.PathPrefix("/v1").Subrouter()
	v1.HandleFunc("/notes", addNote).Methods("POST")
	v1.HandleFunc("/notes/export", exportAll).Methods("GET")
	v1.HandleFunc("/notes/{id}", getNote).Methods("GET")

	cat := toolcatalog.New()
	cat.Router("", router)
	notes := cat.Toolset("notes").Under("/v1")
	notes.Describe("POST /notes", addTool)
	notes.Describe("GET /notes/{id}", getTool)

	config.Catalog, config.API = cat, router
	srv, err := portico.New(config)
	check(t, err)
	defer srv.Close()

	mcptest.Lint(t, srv)
	contains(t, useNotes(t, srv, "add_note", "get_note").CallError("get_note", `{"id":"export"}`), "another route")
}
