package main

import (
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
)

type colour string

const (
	yellow colour = "yellow"
	green  colour = "green"
)

type note struct {
	// Name is the note's key, such as shopping.
	Name   string `json:"name" required:"true"`
	Text   string `json:"text"` // What the note says.
	Colour colour `json:"colour"`
}

type notebook struct {
	mu    sync.Mutex
	notes map[string]note
}

// newAPI returns an ordinary API, which knows nothing of Portico. It has no
// authentication of its own, so anyone who can reach it may use it.
func newAPI() http.Handler {
	book := &notebook{notes: map[string]note{"shopping": {"shopping", "Milk and bread", green}}}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /notes", book.listNotes)
	mux.HandleFunc("POST /notes", book.addNote)
	mux.HandleFunc("DELETE /notes/{name}", book.deleteNote)
	mux.HandleFunc("DELETE /notes/all", book.deleteAll)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		book.mu.Lock()
		defer book.mu.Unlock()
		mux.ServeHTTP(w, r)
	})
}

// listNotes lists the notes by name, or only those whose text contains q.
//
//portico:tool toolset=notes
func (b *notebook) listNotes(w http.ResponseWriter, r *http.Request) {
	limit, err := strconv.Atoi(r.URL.Query().Get("limit"))
	if err != nil || limit < 1 {
		limit = 20
	}
	reply(w, http.StatusOK, b.find(r.URL.Query().Get("q"), limit))
}

// addNote adds a note. Its name must be new.
//
//portico:tool toolset=notes destructive=false
func (b *notebook) addNote(w http.ResponseWriter, r *http.Request) {
	n := note{Colour: yellow}
	if err := json.NewDecoder(r.Body).Decode(&n); err != nil {
		reply(w, http.StatusBadRequest, map[string]string{"error": err.Error()})
		return
	}
	if _, taken := b.notes[n.Name]; taken || n.Name == "" {
		reply(w, http.StatusConflict, map[string]string{"error": "give the note a name that no other has"})
		return
	}
	b.notes[n.Name] = n
	reply(w, http.StatusCreated, n)
}

// deleteNote deletes one note for good. Find its name with list_notes.
//
//portico:tool toolset=notes
func (b *notebook) deleteNote(w http.ResponseWriter, r *http.Request) {
	delete(b.notes, r.PathValue("name"))
	w.WriteHeader(http.StatusNoContent)
}

// deleteAll has no mark. It is no tool, and delete_note cannot reach it either.
func (b *notebook) deleteAll(w http.ResponseWriter, _ *http.Request) {
	clear(b.notes)
	w.WriteHeader(http.StatusNoContent)
}

func (b *notebook) find(text string, limit int) []note {
	found := []note{}
	for _, name := range slices.Sorted(maps.Keys(b.notes)) {
		if n := b.notes[name]; strings.Contains(n.Text, text) && len(found) < limit {
			found = append(found, n)
		}
	}
	return found
}

func reply(w http.ResponseWriter, status int, v any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(v) // only a client that has gone makes this fail
}
