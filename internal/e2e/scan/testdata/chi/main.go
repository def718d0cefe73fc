package main

import (
	"encoding/json"
	"net/http"
	"strconv"

	"github.com/go-chi/chi/v5"
	"github.com/go-chi/chi/v5/middleware"
)

type issue struct{ Title string }

func get(w http.ResponseWriter, r *http.Request) {
	strconv.Atoi(chi.URLParam(r, "id"))
	json.NewEncoder(w).Encode(issue{})
}

func create(_ http.ResponseWriter, r *http.Request) { json.NewDecoder(r.Body).Decode(&issue{}) }

func paged(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		strconv.Atoi(r.URL.Query().Get("page"))
		next.ServeHTTP(w, r)
	})
}

type admin struct{}

func (admin) routes() chi.Router {
	r := chi.NewRouter()
	r.Get("/", get)
	r.Method(http.MethodPut, "/flags", http.HandlerFunc(create))
	return r
}

func issues(r chi.Router) {
	r.With(paged).Get("/", get)
	r.Group(func(r chi.Router) { r.Post("/", create) })
	r.Route("/{id:[0-9]+}", func(r chi.Router) { r.Get("/", get) })
}

func main() {
	r, plain := chi.NewRouter(), http.NewServeMux()
	plain.HandleFunc("GET /plain/whole", get)
	r.Use(middleware.Logger)
	r.Route("/api", func(r chi.Router) {
		r.Route("/issues", issues)
		r.Mount("/admin", middleware.NoCache(admin{}.routes()))
	})
	r.Mount("/plain", plain)
	r.HandleFunc("DELETE /pattern", create)
	http.ListenAndServe("127.0.0.1:0", r)
}
