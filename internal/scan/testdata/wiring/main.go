package main

import (
	"fmt"
	"log"
	"net/http"
	"os"
	"path"
	"sync"

	"idioms/web"
)

const version = "/v" + "1"

type route struct {
	method, path string
	handler      http.HandlerFunc
}

var registered []route

func init() { registered = append(registered, route{"GET", "/from-init", web.Nothing}) }

type group struct {
	mux    *http.ServeMux
	prefix string
}

func (g group) under(prefix string) group {
	g.prefix += prefix
	return g
}

func (g group) get(p string, h http.HandlerFunc) {
	g.mux.Handle(fmt.Sprintf("GET %s", path.Join(g.prefix, p)), h)
}

// put is never called, so it adds no route.
func (g group) put(p string, h http.HandlerFunc) { g.mux.Handle("PUT "+g.prefix+p, logged(h)) }

type module interface{ mount(*http.ServeMux) }

type billing struct{}

func (billing) mount(mux *http.ServeMux) { mux.HandleFunc("GET /billing", web.Nothing) }

type reports struct{}

func (reports) mount(mux *http.ServeMux) { mux.HandleFunc("GET /reports", web.Nothing) }

// plugins is filled out of sight. It can only hold a module that is mounted nowhere else.
var plugins sync.Map

func logged(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { next.ServeHTTP(w, r) })
}

type settings struct{ Admin bool }

var config = &settings{}

func load(s *settings) { fmt.Sscan(os.Getenv("ADMIN"), &s.Admin) }

type server struct{ mux *http.ServeMux }

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.mux.ServeHTTP(w, r) }

func newAPI() http.Handler {
	s := &server{mux: http.NewServeMux()}
	s.mux.HandleFunc("GET "+version+"/constant/{$}", web.Nothing)
	table := []route{{"GET", "/table", web.Nothing}, {method: "POST", path: "/table", handler: web.Nothing}}
	if config.Admin {
		table = append(table, route{"DELETE", "/table", web.Nothing})
	}
	for _, r := range append(table, registered...) {
		s.mux.HandleFunc(r.method+" "+r.path, r.handler)
	}
	for pattern, h := range map[string]http.HandlerFunc{"GET /map": web.Nothing} {
		s.mux.HandleFunc(pattern, h)
	}
	top := group{s.mux, "/top"}
	top.under("/inner").get("a", web.Nothing)
	top.get("b", web.Nothing)
	for _, m := range []module{billing{}} {
		m.mount(s.mux)
	}
	return s
}

type command struct{ run func() }

var serve = command{run: func() {
	root, whole := http.NewServeMux(), http.NewServeMux()
	whole.HandleFunc("GET /whole/path", web.Nothing)
	whole.HandleFunc("GET /never/reached", web.Nothing)
	root.Handle("/whole/", whole)
	if plugin, ok := plugins.Load("reports"); ok {
		plugin.(module).mount(root)
	}
	root.Handle("/api/", logged(http.StripPrefix("/api", logged(newAPI()))))
	log.Fatal(http.ListenAndServe(":0", http.StripPrefix("/app", root)))
}}

func main() {
	load(config)
	http.HandleFunc("GET /default", web.Nothing)
}
