package oauthas

import (
	"cmp"
	"errors"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/portico/portico/internal/page"
	"github.com/portico/portico/internal/site"
)

// The paths of the endpoints. They are under Config.Prefix.
const (
	authorizePath = "/authorize"
	consentPath   = "/consent"
	tokenPath     = "/token"
	revokePath    = "/revoke"
	registerPath  = "/register"
	requestsPath  = "/authorization-requests/"
)

// maxBodyBytes is the size of the largest request body, and of the longest query.
const maxBodyBytes = 32 << 10

// An endpoint writes its answer, or returns an error and writes nothing.
type endpoint func(http.ResponseWriter, *http.Request, site.Site) error

// audience says who calls a route. It decides the route's CORS headers and the form of its errors.
type audience int

const (
	clients  audience = iota // any OAuth client, in a browser or not
	people                   // a browser's address bar
	frontEnd                 // the host's own scripts
)

type route struct {
	audience audience
	methods  map[string]endpoint
}

func (s *Server) addRoutes() {
	get := func(e endpoint) map[string]endpoint { return map[string]endpoint{http.MethodGet: e} }
	post := func(e endpoint) map[string]endpoint { return map[string]endpoint{http.MethodPost: e} }
	prefix := s.config.Prefix
	s.routes = map[string]route{
		prefix + authorizePath: {people, get(s.authorize)},
		prefix + tokenPath:     {clients, post(s.countingFailures(s.token))},
		prefix + revokePath:    {clients, post(s.countingFailures(s.revoke))},
	}
	s.requestRoutes = map[string]route{
		"":         {frontEnd, get(s.describeRequest)},
		"/approve": {frontEnd, post(s.answerRequest(true))},
		"/deny":    {frontEnd, post(s.answerRequest(false))},
	}
	if s.config.ConsentURL == "" { // otherwise the host's own page may have this path
		s.routes[prefix+consentPath] = route{people,
			map[string]endpoint{http.MethodGet: s.showConsent, http.MethodPost: s.submitConsent}}
	}
	if s.config.Registration {
		s.routes[prefix+registerPath] = route{clients, post(s.register)}
	}
}

// match finds the route and the site of a request. The error is site.ErrElsewhere if the request is
// for one of the host's own routes.
func (s *Server) match(r *http.Request) (route, site.Site, error) {
	if sitePath, ok := strings.CutPrefix(r.URL.Path, site.ServerMetadata); ok {
		at, err := s.sites.At(r, sitePath)
		return route{clients, map[string]endpoint{http.MethodGet: s.metadata, http.MethodHead: s.metadata}}, at, err
	}
	at, path, err := s.sites.Match(r, func(path string) bool {
		_, ok := s.route(path)
		return ok
	})
	rt, _ := s.route(path)
	return rt, at, err
}

func (s *Server) route(path string) (route, bool) {
	routes := s.routes
	if handle := s.handleIn(path); handle != "" {
		routes, path = s.requestRoutes, path[len(s.config.Prefix)+len(requestsPath)+len(handle):]
	}
	rt, ok := routes[path]
	return rt, ok
}

// handleOf returns the handle in a request to the JSON API.
func (s *Server) handleOf(r *http.Request, at site.Site) string {
	return cmp.Or(s.handleIn(r.URL.Path), s.handleIn(strings.TrimPrefix(r.URL.Path, at.Path)))
}

// handleIn returns the handle in a path of the JSON API, or "".
func (s *Server) handleIn(path string) string {
	rest, underPrefix := strings.CutPrefix(path, s.config.Prefix)
	rest, inAPI := strings.CutPrefix(rest, requestsPath)
	if handle, _, _ := strings.Cut(rest, "/"); underPrefix && inAPI && isRandom(handle) {
		return handle
	}
	return ""
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request, next http.Handler) {
	rt, at, err := s.match(r)
	if errors.Is(err, site.ErrElsewhere) {
		next.ServeHTTP(w, r)
		return
	}
	if errors.Is(err, site.ErrUnknown) {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("Pragma", "no-cache") // RFC 6749 §5.1
	w.Header().Set("X-Content-Type-Options", "nosniff")
	s.allowOrigin(w.Header(), r, rt.audience)

	if err == nil {
		err = rt.answer(w, r, at)
	}
	if err != nil {
		s.writeError(w, r, at, rt.audience, err)
	}
}

// answer is the endpoint for all of the route's methods.
func (rt route) answer(w http.ResponseWriter, r *http.Request, at site.Site) error {
	if handle, ok := rt.methods[r.Method]; ok {
		return handle(w, r, at)
	}
	allowed := strings.Join(slices.Sorted(maps.Keys(rt.methods)), ", ")
	w.Header().Set("Allow", allowed)
	if r.Method == http.MethodOptions {
		w.WriteHeader(http.StatusNoContent)
		return nil
	}
	return &refusal{
		status: http.StatusMethodNotAllowed, code: "invalid_request",
		description: "this endpoint takes only " + allowed,
	}
}

// allowOrigin sets the CORS headers.
func (s *Server) allowOrigin(h http.Header, r *http.Request, who audience) {
	switch origin := r.Header.Get("Origin"); {
	case who == clients:
		site.CORS{Origin: site.AnyOrigin, Methods: "GET, POST"}.Allow(h, r)
	case who == frontEnd && origin != "" && origin == page.OriginOf(s.config.ConsentURL):
		site.CORS{Origin: origin, Methods: "GET, POST", Cookies: true}.Allow(h, r)
	}
}
