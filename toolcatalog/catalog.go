// Package toolcatalog says which tools an MCP server offers.
//
// Most tools are routes that the API already has. [Toolset.HandleFunc] annotates
// one as it is registered, and [Toolset.Describe] one that is registered
// elsewhere. [AddFunc] adds a tool written as a Go function, which can [Call]
// the API as its caller, and [AddPrompt] adds a prompt.
//
//	type getIssueInput struct {
//		ID int `path:"id"`
//	}
//
//	catalog := toolcatalog.New()
//	mux.HandleFunc(catalog.Toolset("issues").HandleFunc("GET /issues/{id}", getIssue, toolcatalog.Tool{
//		Name: "get_issue", Description: "Get one issue by its id.",
//		Input: getIssueInput{}, Output: Issue{},
//	}))
//
// Give the catalogue to portico.New or mcpapi.New to serve it.
//
// Adding a tool never returns an error. The server's constructor, or
// [Catalog.Check], reports every mistake at once.
//
// A [Snapshot] is what a server advertises. [Lint] finds what clients would
// refuse in one, and [Diff] finds the changes between two that would break a
// client.
package toolcatalog

import (
	"fmt"
	"net/http"
	"reflect"
	"strings"

	"github.com/portico/portico/internal/catalog"
	"github.com/portico/portico/internal/request"
	"github.com/portico/portico/internal/route"
	"github.com/portico/portico/internal/schema"
	"github.com/portico/portico/internal/startup"
)

// A Catalog holds tools and prompts. It is safe for concurrent use. A server
// reads it once, when it is made.
type Catalog struct {
	handle      //nolint:unused // catalog.Of reaches it through a promoted method
	adjustments adjustments
}

type handle = catalog.Handle //nolint:unused // as above

// New returns an empty catalogue.
func New() *Catalog { return new(Catalog) }

func (c *Catalog) inner() *catalog.Catalog { return catalog.Of(c) }

// Check returns every mistake in the catalogue, each with its fix. The server's
// constructor makes the same checks, and those that need its own settings.
func (c *Catalog) Check() error {
	set, err := c.inner().Resolve()
	routes, routerErr := set.Routes.Table("")
	return startup.Faults{err, routerErr, request.CheckRoutes(set.Tools, routes)}.Err()
}

// Router names the router that serves the paths under prefix, which is "" for the
// root. It is a ServeMux or a chi, gin, echo or gorilla/mux router, without the
// middleware around it. Its patterns may include the prefix or leave it out, as
// they do behind http.StripPrefix. Its routes are read when the server is made.
//
// A tool under prefix that has no route is then a mistake at start-up, and a path
// argument cannot steer a call to another route. If a tool has a path argument
// that could be a word, such as "all", Portico must know the routes around it:
// give them with Router, mcpapi.Config.Mux or [Catalog.Route].
func (c *Catalog) Router(prefix string, router http.Handler) {
	c.inner().AddRoutes(route.Sources{Routers: []route.Router{{Prefix: prefix, Handler: router}}})
}

// Route records one route of the router's complete list, for a router that
// [Catalog.Router] cannot read. An empty method matches any.
//
// With such a list, a tool that has no route is a mistake at start-up, and a
// path argument cannot steer a call to a route that is not a tool.
func (c *Catalog) Route(method, path string) {
	c.inner().AddRoutes(route.Sources{Listed: []route.Route{{Method: method, Path: path}}})
}

// WalkRoute is [Catalog.Route] in the form that chi.Walk takes:
//
//	chi.Walk(router, cat.WalkRoute)
func (c *Catalog) WalkRoute(method, path string, _ http.Handler, uses ...func(http.Handler) http.Handler) error {
	c.inner().AddRoutes(route.Sources{CutsExtensions: route.HasURLFormat(uses)})
	c.Route(method, path)
	// chi lists a sub-router's "/" with the slash, and serves it without too.
	if len(path) > 1 && strings.HasSuffix(path, "/") {
		c.Route(method, path[:len(path)-1])
	}
	return nil
}

// Reserve records routes that are not tools, such as "DELETE /issues/all", so
// that a path argument cannot steer a call to them. Unlike [Catalog.Route], it
// makes no claim that the list is complete.
func (c *Catalog) Reserve(patterns ...string) {
	for _, pattern := range patterns {
		method, path := route.Split(pattern)
		if _, err := route.Parse(path); err != nil {
			c.inner().AddFault(fmt.Errorf("the reserved route %q is invalid: %w", pattern, err))
		}
		c.inner().AddRoutes(route.Sources{Reserved: []route.Route{{Method: method, Path: path}}})
	}
}

// A SchemaProvider is a type that supplies its own JSON Schema. A type with a
// MarshalJSON or UnmarshalJSON method needs one to be described as anything but
// "any value". The method is called on the zero value.
type SchemaProvider interface {
	JSONSchema() []byte
}

// RegisterSchema gives the JSON Schema of a type that cannot be a
// [SchemaProvider], such as another package's decimal or an interface. It holds
// for every tool in c, whenever the tool was added.
func RegisterSchema[T any](c *Catalog, jsonSchema string) {
	t := reflect.TypeFor[T]()
	s, err := schema.Parse([]byte(jsonSchema))
	if err != nil {
		c.inner().AddFault(fmt.Errorf("the schema registered for %s is invalid; correct it: %w", t, err))
		return
	}
	c.inner().AddSchema(t, s)
}

// DescribeReply describes members of the struct T, by their JSON names, wherever
// a tool in c has a T in its reply. It takes the place of their doc tags, for a
// type that you would rather not change. [Tool].Tags does this for arguments.
func DescribeReply[T any](c *Catalog, members map[string]string) {
	c.inner().DescribeReply(reflect.TypeFor[T](), members)
}
