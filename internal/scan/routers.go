package scan

import (
	"go/types"
	"slices"
	"strings"
)

// A family is what the scanner knows of one router package.
type family struct {
	// roots are the types of a whole router, and groups those of a part of one.
	roots, groups []string
	// calls are its functions and its routers' methods, by name. A method that is
	// named after an HTTP method needs no entry.
	calls map[string]action
	// handlerLast says that middleware comes before a route's handler, and not after it.
	handlerLast bool
	// cleans says that a group's path and a route's are joined as by path.Join.
	cleans bool
}

// An action is what a call does to a router. The comments give its arguments.
type action uint8

const (
	noAction       action = iota
	create                // any
	addPattern            // "METHOD /path" or "/path", handler
	addNamed              // path, handlers; the call's name is the method
	addAny                // path, handlers
	addMethod             // a method or a list of them, path, handlers
	addFiles              // the path of a folder of files
	addFile               // the path of a file
	addUnread             // any; it adds a route in a way that is not read
	mount                 // prefix, handler
	use                   // middleware
	with                  // middleware, for the group that is returned
	subgroup              // prefix, middleware
	withinPrefix          // prefix, function that takes the group
	withinGroup           // function that takes the group
	itself                // any; it returns the same router
	buildRoute            // any; it starts or continues a route
	buildPath             // path
	buildPrefix           // prefix
	buildMethods          // methods
	buildQueries          // pairs of a name and a value
	buildHandler          // handler
	buildSubrouter        // none
	buildBoth             // path, handler
)

var (
	serveMux = &family{
		roots: []string{"ServeMux"},
		calls: map[string]action{"NewServeMux": create, "Handle": addPattern, "HandleFunc": addPattern},
	}
	chi = &family{
		roots: []string{"Mux"}, groups: []string{"Router"},
		calls: map[string]action{
			"NewRouter": create, "NewMux": create, "Handle": addPattern, "HandleFunc": addPattern,
			"Method": addMethod, "MethodFunc": addMethod, "Mount": mount, "Use": use, "With": with,
			"Route": withinPrefix, "Group": withinGroup,
		},
	}
	gin = &family{
		roots: []string{"Engine"}, groups: []string{"RouterGroup", "IRouter", "IRoutes"},
		calls: map[string]action{
			"New": create, "Default": create, "Any": addAny, "Handle": addMethod, "Match": addMethod,
			"Static": addFiles, "StaticFS": addFiles, "StaticFile": addFile, "StaticFileFS": addFile,
			"Use": use, "Group": subgroup, "Handler": itself, "With": itself,
		},
		handlerLast: true, cleans: true,
	}
	echo = &family{
		roots: []string{"Echo"}, groups: []string{"Group"},
		calls: map[string]action{
			"New": create, "NewWithConfig": create, "Any": addAny, "Add": addMethod, "Match": addMethod,
			"Static": addFiles, "StaticFS": addFiles, "File": addFile, "FileFS": addFile,
			"Use": use, "Group": subgroup, "Host": itself, "AddRoute": addUnread,
		},
	}
	gorilla = &family{
		roots: []string{"Router"},
		calls: map[string]action{
			"NewRouter": create, "Use": use, "StrictSlash": itself, "SkipClean": itself, "UseEncodedPath": itself,
			"Handle": buildBoth, "HandleFunc": buildBoth, "Path": buildPath, "PathPrefix": buildPrefix,
			"Methods": buildMethods, "Queries": buildQueries, "Handler": buildHandler, "HandlerFunc": buildHandler,
			"Subrouter": buildSubrouter, "NewRoute": buildRoute, "Name": buildRoute, "Host": buildRoute,
			"Headers": buildRoute, "HeadersRegexp": buildRoute, "Schemes": buildRoute, "MatcherFunc": buildRoute,
		},
	}
)

const (
	chiPackage     = "github.com/go-chi/chi"
	ginPackage     = "github.com/gin-gonic/gin"
	echoPackage    = "github.com/labstack/echo"
	gorillaPackage = "github.com/gorilla/mux"
	renderPackage  = "github.com/go-chi/render"
)

var families = map[string]*family{
	"net/http": serveMux, chiPackage: chi, ginPackage: gin, echoPackage: echo, gorillaPackage: gorilla,
}

var httpMethods = []string{"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", "CONNECT", "TRACE"}

// action returns what the named call does.
func (f *family) action(name string) action {
	if f != serveMux && f != gorilla && slices.Contains(httpMethods, strings.ToUpper(name)) {
		return addNamed
	}
	return f.calls[name]
}

// familyOf returns the family of a router's type, or nil.
func familyOf(t types.Type) *family {
	pkg, name := typeName(t)
	if f := families[pkg]; f != nil && (slices.Contains(f.roots, name) || slices.Contains(f.groups, name)) {
		return f
	}
	return nil
}

// isDescribed reports whether the tables say all that matters of a package.
func isDescribed(path string) bool {
	path = unversioned(path)
	for known := range families {
		if path == known || strings.HasPrefix(path, known+"/") {
			return true
		}
	}
	return path == renderPackage
}

// isWiring reports whether code that names the object may add routes or tools.
func isWiring(object types.Object) bool {
	fn, ok := object.(*types.Func)
	if !ok {
		return false
	}
	pkg, recv := packageOf(fn), fn.Signature().Recv()
	if pkg == CatalogPackage {
		return recv != nil
	}
	f := families[pkg]
	return f != nil && f.action(fn.Name()) != noAction &&
		(recv == nil || familyOf(recv.Type()) != nil || isNamed(recv.Type(), gorillaPackage, "Route"))
}

// isOtherRouter reports whether fn looks as if it adds a route to a router that
// is not in the table.
func isOtherRouter(fn *types.Func) bool {
	name, params := strings.ToUpper(fn.Name()), fn.Signature().Params()
	named := slices.Contains(httpMethods, name) || strings.HasPrefix(name, "HANDLE")
	return named && fn.Signature().Recv() != nil && params.Len() >= 2 &&
		isBasic(params.At(0).Type(), types.IsString) && !isDescribed(packageOf(fn))
}
