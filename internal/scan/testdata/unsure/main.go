package main

import (
	"net/http"
	"os"

	"idioms/web"
)

var cache map[string]any

func keyed(w http.ResponseWriter, r *http.Request) {
	web.Send(w, 200, cache[r.URL.Query().Get(os.Getenv("KEY"))])
}

func either(w http.ResponseWriter, r *http.Request) {
	for range r.URL.Query() {
		web.Send(w, 200, web.Item{})
		return
	}
	web.Send(w, 200, []web.Item{{}})
}

func Routes(plugin http.Handler, more func(*http.ServeMux)) {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /keyed", keyed)
	mux.HandleFunc("GET /either", either)
	mux.HandleFunc("GET "+os.Getenv("BASE")+"/based", web.Nothing)
	mux.HandleFunc("GET /of/"+os.Getenv("KIND"), web.Nothing)
	mux.Handle("GET /plugin", plugin)
	more(mux)
}

func main() { Routes(http.Handler(cache["h"].(http.Handler)), cache["f"].(func(*http.ServeMux))) }
