// Package notes is the application of docs/guide.md: a notebook for each user,
// behind a login. It keeps everything in memory.
package notes

//go:generate go tool portico gen .

import (
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
)

// Note is one entry of a user's notebook.
type Note struct {
	// The note's key, such as shopping.
	Name string `json:"name" required:"true"`
	// What the note says.
	Text string `json:"text"`
}

// App is the application. Its users are ada and bob.
type App struct {
	password string
	logins   sync.Map // from a cookie's value to its user

	mu    sync.Mutex
	books map[string]map[string]Note // by user, then by name
}

// New returns an application whose users both have that password.
func New(password string) *App {
	return &App{password: password, books: map[string]map[string]Note{
		"ada": {"shopping": {"shopping", "Milk and bread"}},
		"bob": {},
	}}
}

// Handler returns the whole application, middleware included.
func (a *App) Handler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /login", a.showLogin)
	mux.HandleFunc("POST /login", a.logIn)
	mux.Handle("GET /api/notes", a.requireUser(a.listNotes))
	mux.Handle("POST /api/notes", a.requireUser(a.addNote))
	mux.Handle("GET /api/notes/{name}", a.requireUser(a.getNote))
	mux.Handle("DELETE /api/notes/{name}", a.requireUser(a.deleteNote))
	return http.NewCrossOriginProtection().Handler(mux)
}

// listNotes lists the user's notes, or only those whose text contains q.
//
//portico:tool
func (a *App) listNotes(w http.ResponseWriter, r *http.Request) {
	a.mu.Lock()
	defer a.mu.Unlock()
	book, text, found := a.books[userOf(r)], r.URL.Query().Get("q"), []Note{}
	for _, name := range slices.Sorted(maps.Keys(book)) {
		if strings.Contains(book[name].Text, text) {
			found = append(found, book[name])
		}
	}
	reply(w, http.StatusOK, found)
}

// getNote returns one note. Find its name with list_notes.
//
//portico:tool
func (a *App) getNote(w http.ResponseWriter, r *http.Request) {
	a.mu.Lock()
	defer a.mu.Unlock()
	note, ok := a.books[userOf(r)][r.PathValue("name")]
	if !ok {
		http.Error(w, "there is no such note", http.StatusNotFound)
		return
	}
	reply(w, http.StatusOK, note)
}

// addNote adds a note. Its name must be new.
//
//portico:tool destructive=false
func (a *App) addNote(w http.ResponseWriter, r *http.Request) {
	var note Note
	if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, 1<<20)).Decode(&note); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	book := a.books[userOf(r)]
	if _, taken := book[note.Name]; taken || note.Name == "" {
		http.Error(w, "give the note a name that no other has", http.StatusConflict)
		return
	}
	book[note.Name] = note
	reply(w, http.StatusCreated, note)
}

// deleteNote deletes one note for good. Find its name with list_notes.
//
//portico:tool
func (a *App) deleteNote(w http.ResponseWriter, r *http.Request) {
	a.mu.Lock()
	defer a.mu.Unlock()
	book, name := a.books[userOf(r)], r.PathValue("name")
	if _, ok := book[name]; !ok {
		http.Error(w, "there is no such note", http.StatusNotFound)
		return
	}
	delete(book, name)
	w.WriteHeader(http.StatusNoContent)
}

func reply(w http.ResponseWriter, status int, v any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(v) // only a client that has gone makes this fail
}
