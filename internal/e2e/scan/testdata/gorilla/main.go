package main

import (
	"encoding/json"
	"net/http"

	"github.com/gorilla/mux"
)

func get(w http.ResponseWriter, r *http.Request) {
	json.NewEncoder(w).Encode([]string{mux.Vars(r)["id"]})
}

func main() {
	r := mux.NewRouter().StrictSlash(true)
	api := r.PathPrefix("/api").Subrouter()
	api.HandleFunc("/issues/{id}", get).Methods("GET", "DELETE").Name("issue")
	api.Methods(http.MethodPost).Subrouter().HandleFunc("/issues", get)
	api.Path("/search").Queries("q", "{q}").Methods("GET").HandlerFunc(get)
	api.PathPrefix("/files").Handler(http.HandlerFunc(get)).Methods("GET")
	for _, route := range []struct{ method, path string }{{"PUT", "/table"}} {
		r.Methods(route.method).Path(route.path).Handler(http.HandlerFunc(get))
	}
	inner := mux.NewRouter()
	inner.HandleFunc("/users", get).Methods("GET")
	r.PathPrefix("/admin/").Handler(http.StripPrefix("/admin", inner))
	http.Handle("/", r)
}
