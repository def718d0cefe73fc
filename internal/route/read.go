package route

import (
	"fmt"
	"net/http"
	"reflect"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

// A listing is what was read from a router.
type listing struct {
	routes []Route
	// ordered says that the first route that matches wins, and not the most specific.
	ordered bool
	// parents has, for each chi router with sub-routers, the routes and mounts that it chooses among itself.
	parents [][]Route
	// cutsExtensions is as for a Table.
	cutsExtensions bool
}

// read lists the routes of a chi, gin, echo or gorilla/mux router. It uses
// reflection, because this module must not import them.
func read(router http.Handler) (listing, error) {
	v := reflect.ValueOf(router)
	if v.IsValid() && !v.IsZero() {
		if l := readRoutes("", v); l.routes != nil {
			return l, nil
		}
		if routes := readGorilla(v); routes != nil {
			return listing{routes: routes, ordered: true}, nil
		}
	}
	return listing{}, fmt.Errorf("the routes of a %T cannot be read, or it has none yet: pass the ServeMux, chi, "+
		"gin, echo or gorilla/mux router itself, without its middleware, or give every route to Catalog.Route", router)
}

var innerWildcard = regexp.MustCompile(`(/[^/:\\]+):([^/\\]+)`)

// readRoutes reads the Routes method of chi, gin and echo.
func readRoutes(prefix string, router reflect.Value) listing {
	method := router.MethodByName("Routes")
	if !method.IsValid() {
		return listing{}
	}
	if t := method.Type(); t.NumIn() != 0 || t.NumOut() != 1 || t.Out(0).Kind() != reflect.Slice {
		return listing{}
	}
	l := listing{cutsExtensions: usesURLFormat(router)}
	var routes, mounts []Route
	for _, item := range method.Call(nil)[0].Seq2() {
		r := reflect.Indirect(item)
		if r.Kind() != reflect.Struct {
			return listing{}
		}
		verb, path := r.FieldByName("Method"), r.FieldByName("Path")
		if verb.Kind() == reflect.String && path.Kind() == reflect.String { // gin and echo
			routes = append(routes, Route{Method: verb.String(), Path: path.String()})
			// Both read /all-:kind as a wildcard. Keep the literal form too, since a host may
			// describe /users:batch as plain text.
			if braced := innerWildcard.ReplaceAllString(path.String(), "$1{$2}"); braced != path.String() {
				routes = append(routes, Route{Method: verb.String(), Path: braced})
			}
			continue
		}
		pattern, sub, handlers := r.FieldByName("Pattern"), r.FieldByName("SubRoutes"), r.FieldByName("Handlers")
		if pattern.Kind() != reflect.String || sub.Kind() != reflect.Interface || handlers.Kind() != reflect.Map {
			return listing{}
		}
		if !sub.IsNil() {
			inner := readRoutes(prefix+strings.TrimSuffix(pattern.String(), "/*"), sub)
			l.routes, l.parents = append(l.routes, inner.routes...), append(l.parents, inner.parents...)
			l.cutsExtensions = l.cutsExtensions || inner.cutsExtensions
			mounts = append(mounts, Route{Path: prefix + pattern.String()})
			continue
		}
		for _, key := range handlers.MapKeys() {
			verb := strings.TrimPrefix(key.String(), "*") // any method
			routes = append(routes, Route{Method: verb, Path: prefix + pattern.String()})
			if pattern.String() == "/" && prefix != "" { // chi serves a sub-router's root without the slash too
				routes = append(routes, Route{Method: verb, Path: prefix})
			}
		}
	}
	if mounts != nil {
		l.parents = append(l.parents, append(mounts, routes...))
	}
	l.routes = append(l.routes, routes...)
	return l
}

// usesURLFormat reports whether a chi router has the URLFormat middleware.
func usesURLFormat(router reflect.Value) bool {
	method := router.MethodByName("Middlewares")
	if !method.IsValid() || method.Type().NumIn() != 0 || method.Type().NumOut() != 1 {
		return false
	}
	list, want := method.Call(nil)[0], reflect.TypeFor[[]func(http.Handler) http.Handler]()
	return list.CanConvert(want) && HasURLFormat(list.Convert(want).Interface().([]func(http.Handler) http.Handler))
}

// HasURLFormat reports whether chi's URLFormat, which drops any extension from a path, is among the middleware.
func HasURLFormat(middleware []func(http.Handler) http.Handler) bool {
	return slices.ContainsFunc(middleware, func(m func(http.Handler) http.Handler) bool {
		return strings.HasSuffix(runtime.FuncForPC(reflect.ValueOf(m).Pointer()).Name(), "/middleware.URLFormat")
	})
}

// gorillaRoute is the part of gorilla/mux's Route that describes it.
type gorillaRoute interface {
	GetHandler() http.Handler
	GetMethods() ([]string, error)
	GetPathRegexp() (string, error)
	GetPathTemplate() (string, error)
}

// readGorilla reads the Walk method of gorilla/mux.
func readGorilla(router reflect.Value) []Route {
	walk := router.MethodByName("Walk")
	if !walk.IsValid() || walk.Type().NumIn() != 1 {
		return nil
	}
	visit := walk.Type().In(0)
	if visit.Kind() != reflect.Func || visit.NumIn() != 3 || visit.NumOut() != 1 {
		return nil
	}
	var routes []Route
	walk.Call([]reflect.Value{reflect.MakeFunc(visit, func(args []reflect.Value) []reflect.Value {
		if r, ok := reflect.TypeAssert[gorillaRoute](args[0]); ok {
			routes = append(routes, gorillaRoutes(r)...)
		}
		return []reflect.Value{reflect.Zero(visit.Out(0))}
	})})
	return routes
}

var gorillaRest = regexp.MustCompile(`:\.[*+]}$`)

// withRest rewrites a final {name:.*}, which takes the rest of the path on gorilla/mux, as {name...}.
func withRest(template string) string { return gorillaRest.ReplaceAllLiteralString(template, "...}") }

func gorillaRoutes(r gorillaRoute) []Route {
	template, err := r.GetPathTemplate()
	if err != nil || r.GetHandler() == nil { // it only leads to a sub-router, which is walked too
		return nil
	}
	paths := []string{template}
	if expr, _ := r.GetPathRegexp(); !strings.HasSuffix(expr, "$") { // PathPrefix
		paths = append(paths, strings.TrimSuffix(template, "/")+"/*")
		if !strings.HasSuffix(template, "/") && !strings.HasSuffix(template, "}") {
			paths = append(paths, template+"*") // /admin takes /admins too
		}
	} else {
		paths[0] = withRest(template)
	}
	methods, err := r.GetMethods()
	if err != nil {
		methods = []string{""}
	}
	var routes []Route
	for _, method := range methods {
		for _, path := range paths {
			routes = append(routes, Route{Method: method, Path: path})
		}
	}
	return routes
}
