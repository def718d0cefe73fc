package mcptest

import (
	"net/http"
	"reflect"
	"strings"
	"testing"

	"github.com/portico/portico/internal/catalog"
	"github.com/portico/portico/internal/route"
	"github.com/portico/portico/internal/tool"
	"github.com/portico/portico/toolcatalog"
)

// CheckRoutes fails the test for each tool whose route the router does not have.
// A catch-all page does not count. The router is a ServeMux or a chi, gin or echo
// router, without its middleware; no handler runs.
func CheckRoutes(t testing.TB, cat *toolcatalog.Catalog, router http.Handler) {
	t.Helper()
	set, err := catalog.Of(cat).Resolve()
	if err != nil {
		t.Fatal(err)
	}
	// The catalogue makes the check, once it has the router's list.
	listed := new(catalog.Catalog)
	listed.ListRoute(tool.Route{Path: "/{fallback...}"}) // an empty list would count as none
	mux, isMux := router.(*http.ServeMux)
	for _, source := range set.Tools {
		listed.Add(source)
		if isMux && source.Func == nil {
			listed.ListRoute(tool.Route{Method: source.Method, Path: muxPath(mux, source)})
		}
	}
	if !isMux && !listRoutes(listed, "", reflect.ValueOf(router)) {
		t.Fatalf("the routes of a %T cannot be read: pass the router itself, or give its routes to Catalog.Route", router)
	}
	if _, err := listed.Resolve(); err != nil {
		t.Error(err)
	}
}

func muxPath(mux *http.ServeMux, t *tool.Tool) string {
	_, path, _ := strings.Cut(route.Probe(mux, t.Method, "", t.Path), "/")
	if path = "/" + path; strings.HasSuffix(path, "/") && path != t.Path {
		return path + "{subtree...}"
	}
	return path
}

// listRoutes reads the Routes method of a router that this module must not import.
func listRoutes(to *catalog.Catalog, prefix string, router reflect.Value) bool {
	method := router.MethodByName("Routes")
	if !method.IsValid() || method.Type().NumIn() != 0 || method.Type().NumOut() != 1 || method.Type().Out(0).Kind() != reflect.Slice {
		return false
	}
	for _, r := range method.Call(nil)[0].Seq2() {
		if r = reflect.Indirect(r); r.Kind() != reflect.Struct {
			return false
		}
		switch path, pattern, sub := r.FieldByName("Path"), r.FieldByName("Pattern"), r.FieldByName("SubRoutes"); {
		case path.IsValid(): // gin and echo
			to.ListRoute(tool.Route{Method: r.FieldByName("Method").String(), Path: path.String()})
		case !pattern.IsValid() || !sub.IsValid():
			return false
		case !sub.IsNil():
			listRoutes(to, prefix+strings.TrimSuffix(pattern.String(), "/*"), sub)
		default:
			for _, verb := range r.FieldByName("Handlers").MapKeys() {
				to.ListRoute(tool.Route{Method: verb.String(), Path: prefix + pattern.String()})
				if pattern.String() == "/" && prefix != "" { // chi serves a sub-router's root without the slash too
					to.ListRoute(tool.Route{Method: verb.String(), Path: prefix})
				}
			}
		}
	}
	return true
}
