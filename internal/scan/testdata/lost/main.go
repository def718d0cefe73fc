// Each function here may add a route that the scan cannot see, and it must say so.
package main

import (
	"encoding/json"
	"net/http"
	_ "net/http/pprof"
	"os"
	"reflect"

	"example.com/dep/opaque"

	"idioms/web"
)

type app struct{ Mux *http.ServeMux }

var plugins map[string]any

func passed(mux *http.ServeMux) {
	reflect.ValueOf(mux).MethodByName("Handle").Call(nil)
	plugins["a"].(func(func(string, http.Handler)))(mux.Handle)
	plugins["b"].(func(*app))(&app{mux})
	opaque.Install(opaque.Options{Mux: mux})
	opaque.Each(nil, mux)
	opaque.Any(mux)
	opaque.With(mux.Handle)
	opaque.Serve(mux) // as a handler, it gets no more routes
}

func made() {
	opaque.NewMux().HandleFunc("GET /made", web.Nothing)
	opaque.NewApp().Mux.HandleFunc("GET /held", web.Nothing)
}

func decoded(mux *http.ServeMux) {
	config := struct{ Paths []string }{[]string{"/default"}}
	json.Unmarshal([]byte(os.Getenv("CONFIG")), &config)
	for _, path := range config.Paths {
		mux.HandleFunc("GET /decoded"+path, web.Nothing)
	}
}

func recursive(mux *http.ServeMux, paths ...string) {
	if len(paths) > 0 {
		mux.HandleFunc("GET /deep/"+paths[0], web.Nothing)
		recursive(mux, paths[1:]...)
	}
}

func loops(mux *http.ServeMux) {
	paths := []string{"a", "b"}
	for len(paths) > 0 {
		mux.HandleFunc("GET /queue/"+paths[0], web.Nothing)
		paths = paths[1:]
	}
	path := "/again"
again:
	mux.HandleFunc("GET "+path, web.Nothing)
	if path += "/more"; len(path) < len(os.Args) {
		goto again
	}
}

func main() {
	passed(http.DefaultServeMux)
	made()
	decoded(http.DefaultServeMux)
	recursive(http.DefaultServeMux, "1", "2", "3", "4", "5", "6", "7")
	loops(http.DefaultServeMux)
}
