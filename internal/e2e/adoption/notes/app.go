// Package notes is a ServeMux app with cookie sessions, a CSRF check and a
// single-page front end. This file knows nothing of Portico.
package notes

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"sync"
)

// Note is one user's note.
type Note struct {
	ID    string `json:"id"`
	Text  string `json:"text"`
	owner string
}

type newNote struct {
	Text string `json:"text"`
}

type session struct{ user, csrf string }

type userKey struct{}

// App holds the notes and the sessions.
type App struct {
	passwords map[string]string
	mux       *http.ServeMux
	sessions  sync.Map
	mu        sync.Mutex
	notes     []Note
}

// New returns an app for the users whose passwords are given.
func New(passwords map[string]string) *App {
	a := &App{passwords: passwords, mux: http.NewServeMux()}
	a.mux.HandleFunc("POST /login", a.logIn)
	a.mux.HandleFunc("GET /api/notes", private(a.list))
	a.mux.HandleFunc("POST /api/notes", private(a.add))
	a.mux.HandleFunc("DELETE /api/notes/{id}", private(a.remove))
	a.mux.HandleFunc("DELETE /api/notes/all", private(a.remove))
	a.mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `<!doctype html><title>Notes</title><div id="app"></div>`)
	})
	return a
}

// Handler returns the routes behind their middleware.
func (a *App) Handler() http.Handler { return a.loadUser(a.checkCSRF(a.mux)) }

func (a *App) session(r *http.Request) session {
	if cookie, err := r.Cookie("session"); err == nil {
		if s, ok := a.sessions.Load(cookie.Value); ok {
			return s.(session)
		}
	}
	return session{}
}

func withUser(r *http.Request, user string) *http.Request {
	return r.WithContext(context.WithValue(r.Context(), userKey{}, user))
}

func (a *App) loadUser(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		next.ServeHTTP(w, withUser(r, a.session(r).user))
	})
}

func (a *App) checkCSRF(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		token := r.Header.Get("X-CSRF-Token")
		if r.Method != http.MethodGet && r.URL.Path != "/login" && (token == "" || token != a.session(r).csrf) {
			http.Error(w, "bad CSRF token", http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func private(next func(w http.ResponseWriter, r *http.Request, user string)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		user, _ := r.Context().Value(userKey{}).(string)
		if user == "" {
			http.Error(w, "log in first", http.StatusUnauthorized)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		next(w, r, user)
	}
}

// logIn answers the front end, which then goes to its own ?next= page.
func (a *App) logIn(w http.ResponseWriter, r *http.Request) {
	user := r.FormValue("user")
	if password, ok := a.passwords[user]; !ok || password != r.FormValue("password") {
		http.Error(w, "wrong user or password", http.StatusUnauthorized)
		return
	}
	id, s := rand.Text(), session{user, rand.Text()}
	a.sessions.Store(id, s)
	http.SetCookie(w, &http.Cookie{Name: "session", Value: id, Path: "/",
		HttpOnly: true, Secure: true, SameSite: http.SameSiteLaxMode})
	w.Header().Set("X-CSRF-Token", s.csrf)
}

func (a *App) list(w http.ResponseWriter, _ *http.Request, user string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	_ = json.NewEncoder(w).Encode(slices.DeleteFunc(append([]Note{}, a.notes...), func(n Note) bool { return n.owner != user }))
}

func (a *App) add(w http.ResponseWriter, r *http.Request, user string) {
	var in newNote
	if err := json.NewDecoder(r.Body).Decode(&in); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	note := Note{rand.Text(), in.Text, user}
	a.notes = append(a.notes, note)
	_ = json.NewEncoder(w).Encode(note)
}

// remove deletes one of the user's notes or, with no id, all of them.
func (a *App) remove(w http.ResponseWriter, r *http.Request, user string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	id := r.PathValue("id")
	a.notes = slices.DeleteFunc(a.notes, func(n Note) bool { return n.owner == user && (id == "" || n.ID == id) })
	w.WriteHeader(http.StatusNoContent)
}
