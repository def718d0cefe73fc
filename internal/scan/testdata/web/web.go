// Package web has the helpers that the other packages share.
package web

import (
	"encoding/json"
	"net/http"
)

type Item struct{ Name string }

type Problem struct{ Error string }

func Send(w http.ResponseWriter, status int, v any) {
	w.WriteHeader(status)
	json.NewEncoder(w).Encode(v)
}

func Read(w http.ResponseWriter, r *http.Request, into any) bool {
	if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, 1<<20)).Decode(into); err != nil {
		Send(w, http.StatusBadRequest, Problem{err.Error()})
		return false
	}
	return true
}

func Nothing(http.ResponseWriter, *http.Request) {}
