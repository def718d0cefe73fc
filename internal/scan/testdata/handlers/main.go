package main

import (
	"context"
	"net/http"

	"idioms/web"
)

type server struct{ store interface{ Item() web.Item } }

func (s *server) method(w http.ResponseWriter, r *http.Request) { web.Send(w, 200, s.store.Item()) }

func factory(key string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) { web.Send(w, 200, []string{r.URL.Query().Get(key)}) }
}

type failing func(http.ResponseWriter, *http.Request) error

func (f failing) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if err := f(w, r); err != nil {
		web.Send(w, status(err), web.Problem{})
	}
}

func status(err error) int { return len(err.Error()) }

func adapted(w http.ResponseWriter, r *http.Request) error {
	if err := r.Context().Err(); err != nil {
		return err
	}
	web.Send(w, 200, 1.5)
	return nil
}

func generic[In, Out any](f func(context.Context, In) (Out, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var in In
		if !web.Read(w, r, &in) {
			return
		}
		out, err := f(r.Context(), in)
		if err != nil {
			web.Send(w, 500, web.Problem{})
			return
		}
		web.Send(w, 200, out)
	}
}

func create(context.Context, web.Item) ([]web.Item, error) { return nil, nil }

func authenticated(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") == "" && r.URL.Query().Get("token") == "" {
			web.Send(w, 200, web.Problem{})
			return
		}
		copied := new(http.Request)
		*copied = *r
		next(w, copied)
	}
}

func paged(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		next(w, r.WithContext(context.WithValue(r.Context(), 0, r.URL.Query().Get("page"))))
	}
}

var variable = authenticated(paged(func(w http.ResponseWriter, r *http.Request) {
	web.Send(w, 200, web.Item{Name: r.FormValue("name")})
}))

func byMethod(w http.ResponseWriter, r *http.Request) {
	switch r.Method {
	case http.MethodGet:
		web.Send(w, 200, []web.Item{{}})
	case http.MethodPost:
		web.Read(w, r, &web.Item{})
	default:
		http.Error(w, "", http.StatusMethodNotAllowed)
	}
}

type service interface {
	List(http.ResponseWriter, *http.Request, int)
}

type wrapper struct{ service service }

func (g *wrapper) List(w http.ResponseWriter, r *http.Request) { g.service.List(w, r, 1) }

func (s *server) List(w http.ResponseWriter, _ *http.Request, n int) { web.Send(w, 200, n) }

type methods map[string]http.HandlerFunc

func (m methods) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if h, ok := m[r.Method]; ok {
		h(w, r)
		return
	}
	w.WriteHeader(http.StatusMethodNotAllowed)
}

func Routes(s *server, g *wrapper) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /method", s.method)
	mux.HandleFunc("GET /closure", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(204) })
	mux.Handle("GET /factory", factory("q"))
	mux.Handle("GET /adapter", failing(adapted))
	mux.Handle("POST /generic", generic(create))
	mux.Handle("GET /variable", variable)
	mux.HandleFunc("/by-method", byMethod)
	mux.HandleFunc("GET /interface", g.List)
	mux.Handle("/by-map", methods{"GET": s.method, "PUT": generic(create)})
	return mux
}

func main() {}
