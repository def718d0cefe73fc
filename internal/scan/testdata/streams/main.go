package main

import (
	"encoding/json"
	"io"
	"net/http"

	"idioms/web"
)

var items map[string]web.Item

func lines(w http.ResponseWriter, _ *http.Request) {
	out := json.NewEncoder(w)
	for _, item := range items {
		out.Encode(item)
	}
}

func twice(w http.ResponseWriter, _ *http.Request) {
	json.NewEncoder(w).Encode(web.Item{})
	json.NewEncoder(w).Encode(web.Item{})
}

func found(w http.ResponseWriter, r *http.Request) {
	for key, item := range items {
		if key == r.Host {
			json.NewEncoder(w).Encode(item)
			return
		}
	}
}

func batch(_ http.ResponseWriter, r *http.Request) {
	in := json.NewDecoder(r.Body)
	for {
		var item web.Item
		if err := in.Decode(&item); err != nil {
			break
		}
	}
}

func while(_ http.ResponseWriter, r *http.Request) {
	var item web.Item
	for in := json.NewDecoder(r.Body); in.Decode(&item) == nil; {
		println()
	}
}

func single(w http.ResponseWriter, r *http.Request) {
	var item web.Item
	in := json.NewDecoder(r.Body)
	in.Decode(&item)
	if in.Decode(&struct{}{}) != io.EOF {
		w.WriteHeader(400)
	}
}

type stale struct{ Age int }

func fallback(w http.ResponseWriter, r *http.Request) {
	if err := r.Context().Err(); err != nil {
		web.Send(w, 200, stale{1})
		return
	}
	web.Send(w, 200, web.Item{})
}

func replaced(w http.ResponseWriter, r *http.Request) {
	var reply any = web.Item{}
	if err := r.Context().Err(); err != nil {
		reply = stale{1}
	}
	web.Send(w, 200, reply)
}

func alike(w http.ResponseWriter, r *http.Request) {
	if err := r.Context().Err(); err != nil {
		web.Send(w, 200, web.Item{})
		return
	}
	web.Send(w, 200, items[""])
}

type aged struct {
	stale
	Name string
}

func fewer(w http.ResponseWriter, r *http.Request) {
	if err := r.Context().Err(); err != nil {
		web.Send(w, 200, stale{1})
		return
	}
	web.Send(w, 200, aged{})
}

func reported(w http.ResponseWriter, r *http.Request) {
	if err := r.Context().Err(); err != nil {
		web.Send(w, 200, map[string]string{"message": err.Error()})
		return
	}
	web.Send(w, 200, web.Item{})
}

func main() {
	http.HandleFunc("GET /lines", lines)
	http.HandleFunc("GET /twice", twice)
	http.HandleFunc("GET /found", found)
	http.HandleFunc("POST /batch", batch)
	http.HandleFunc("POST /while", while)
	http.HandleFunc("POST /single", single)
	http.HandleFunc("GET /single", single)
	http.HandleFunc("GET /fallback", fallback)
	http.HandleFunc("GET /replaced", replaced)
	http.HandleFunc("GET /alike", alike)
	http.HandleFunc("GET /fewer", fewer)
	http.HandleFunc("GET /reported", reported)
}
