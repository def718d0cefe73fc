// Package toolcatalog says which tools an MCP server offers.
//
// Most tools are routes that the API already has. [Toolset.HandleFunc] annotates
// one as it is registered, and [Toolset.Describe] one that is registered
// elsewhere. [AddFunc] adds a tool written as a Go function, which can [Call]
// the API as its caller, and [AddPrompt] adds a prompt.
//
// None of them returns an error. The server's constructor, or [Catalog.Check],
// reports every mistake at once.
//
// A [Snapshot] is what a server advertises. [Lint] finds what hosts would refuse
// in one, and [Diff] what would break its clients.
package toolcatalog

import (
	"fmt"
	"net/http"
	"reflect"
	"strings"

	"github.com/portico/portico/internal/catalog"
	"github.com/portico/portico/internal/route"
	"github.com/portico/portico/internal/schema"
	"github.com/portico/portico/internal/tool"
)

// A Catalog holds tools and prompts. It is safe for concurrent use. A server
// reads it once, when it is made.
type Catalog struct{ handle }

type handle = catalog.Handle

// New returns an empty catalogue.
func New() *Catalog { return new(Catalog) }

func (c *Catalog) inner() *catalog.Catalog { return catalog.Of(c) }

// Check returns every mistake in the catalogue, each with its fix. The server's
// constructor makes the same checks.
func (c *Catalog) Check() error {
	_, err := c.inner().Resolve()
	return err
}

// Route records one route of the router's complete list, as gin's and echo's
// Routes methods give it. An empty method matches any.
//
// With such a list, a tool that has no route is a mistake at start-up, and a
// path argument cannot steer a call to a route that is not a tool.
func (c *Catalog) Route(method, path string) {
	c.inner().ListRoute(tool.Route{Method: method, Path: path})
}

// WalkRoute is [Catalog.Route] in the form that chi.Walk takes:
//
//	chi.Walk(router, cat.WalkRoute)
func (c *Catalog) WalkRoute(method, path string, _ http.Handler, _ ...func(http.Handler) http.Handler) error {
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
		method, path := splitPattern(pattern)
		if _, err := route.Parse(path); err != nil {
			c.inner().AddProblem(fmt.Errorf("the reserved route %q is invalid: %w", pattern, err))
		}
		c.inner().AddRoute(tool.Route{Method: strings.ToUpper(method), Path: path})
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
		c.inner().AddProblem(fmt.Errorf("the schema registered for %s is invalid; correct it: %w", t, err))
		return
	}
	c.inner().AddSchema(t, s)
}
