// Package projects is a chi app with nested routers, a subdomain for each
// tenant and JWT middleware. This file knows nothing of Portico.
package projects

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/go-chi/chi/v5"
	"github.com/go-chi/chi/v5/middleware"
	"github.com/golang-jwt/jwt/v5"
)

const domain = ".projects.example.com"

// Task is a piece of work in a project.
type Task struct {
	Title  string `json:"title"`
	Author string `json:"author"`
}

type newTask struct {
	Title string `json:"title"`
}

type claims struct {
	jwt.RegisteredClaims
	Org string `json:"org"`
}

type claimsKey struct{}

type project struct{ org, name string }

// App holds every organisation's tasks.
type App struct {
	// Router serves the app.
	Router    chi.Router
	key       []byte
	passwords map[string]map[string]string
	mu        sync.Mutex
	tasks     map[project][]Task
}

// New returns an app that signs with key. Passwords are by organisation, then user.
func New(key []byte, passwords map[string]map[string]string) *App {
	a := &App{Router: chi.NewRouter(), key: key, passwords: passwords, tasks: map[project][]Task{}}
	a.Router.Use(middleware.RequestID, middleware.Recoverer)
	a.Router.Post("/login", a.logIn)
	a.Router.Route("/api", func(r chi.Router) {
		r.Use(a.requireJWT, middleware.SetHeader("Content-Type", "application/json"))
		r.Route("/projects/{project}", func(r chi.Router) {
			r.Route("/tasks", func(r chi.Router) {
				r.Get("/", a.list)
				r.Post("/", a.add)
			})
		})
	})
	return a
}

// org returns the organisation whose subdomain r is for, or "".
func (a *App) org(r *http.Request) string {
	if org, ok := strings.CutSuffix(strings.ToLower(r.Host), domain); ok && a.passwords[org] != nil {
		return org
	}
	return ""
}

func (a *App) logIn(w http.ResponseWriter, r *http.Request) {
	org, user := a.org(r), r.FormValue("user")
	if password, ok := a.passwords[org][user]; !ok || password != r.FormValue("password") {
		http.Error(w, "wrong user or password", http.StatusUnauthorized)
		return
	}
	token, err := jwt.NewWithClaims(jwt.SigningMethodHS256, claims{jwt.RegisteredClaims{
		Subject: user, Audience: []string{"projects"}, ExpiresAt: jwt.NewNumericDate(time.Now().Add(time.Hour)),
	}, org}).SignedString(a.key)
	if err != nil {
		http.Error(w, "cannot sign", http.StatusInternalServerError)
		return
	}
	http.SetCookie(w, &http.Cookie{Name: "jwt", Value: token, Path: "/",
		HttpOnly: true, Secure: true, SameSite: http.SameSiteLaxMode})
}

// verify returns the claims of r's bearer token, or else of its cookie.
func (a *App) verify(r *http.Request) (claims, bool) {
	token, found := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
	if cookie, err := r.Cookie("jwt"); !found && err == nil {
		token = cookie.Value
	}
	var c claims
	_, err := jwt.ParseWithClaims(token, &c, func(*jwt.Token) (any, error) { return a.key, nil },
		jwt.WithValidMethods([]string{"HS256"}), jwt.WithAudience("projects"), jwt.WithExpirationRequired())
	if err != nil || c.Org == "" || c.Org != a.org(r) {
		return claims{}, false
	}
	return c, true
}

func (a *App) requireJWT(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		c, ok := a.verify(r)
		if !ok {
			http.Error(w, "bad token", http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), claimsKey{}, c)))
	})
}

func claimsOf(r *http.Request) claims { return r.Context().Value(claimsKey{}).(claims) }

func (a *App) list(w http.ResponseWriter, r *http.Request) {
	a.mu.Lock()
	defer a.mu.Unlock()
	_ = json.NewEncoder(w).Encode(append([]Task{}, a.tasks[project{claimsOf(r).Org, chi.URLParam(r, "project")}]...))
}

func (a *App) add(w http.ResponseWriter, r *http.Request) {
	var in newTask
	if err := json.NewDecoder(r.Body).Decode(&in); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	p, task := project{claimsOf(r).Org, chi.URLParam(r, "project")}, Task{in.Title, claimsOf(r).Subject}
	a.tasks[p] = append(a.tasks[p], task)
	_ = json.NewEncoder(w).Encode(task)
}
