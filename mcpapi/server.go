// Package mcpapi serves a catalogue of tools as an MCP endpoint.
//
// A tool call becomes an HTTP request through the host's whole handler chain,
// in process and as the authenticated caller, so the API's own permissions,
// validation and audit apply to it. The endpoint is stateless: any replica can
// answer any request. To set it up:
//
//	server, err := mcpapi.New(mcpapi.Config{
//		Name: "Tracker", PublicURL: "https://tracker.example.com", Catalog: catalog, API: api,
//		Auth: []caller.Authenticator{caller.Bearer(checkToken)},
//	})
//	...
//	defer server.Close()
//	log.Print(http.ListenAndServe(":8080", server.Wrap(api)))
//
// portico.New does this for you, and can add OAuth, API keys and confirmations.
package mcpapi

import (
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/portico/portico/internal/catalog"
	"github.com/portico/portico/internal/dispatch"
	"github.com/portico/portico/internal/site"
	"github.com/portico/portico/internal/tool"
)

// Server is an MCP endpoint. It is safe for concurrent use.
type Server struct {
	config      Config
	sites       *site.Resolver
	origins     map[string]bool
	wrapped     sync.Map        // site.Site to the result of wrappedIssuers
	copied      map[string]bool // the headers that an inner request keeps
	tools       *toolTable
	prompts     map[string]*tool.Prompt
	budget      *dispatch.Budget
	telemetry   *telemetry
	advisor     advisor
	sdk         *mcp.Server
	resultStart []byte // of every result in a stateless version, up to its resultType

	routesDirectly bool      // API is a router that has the tools' paths as they are written
	pathAdvice     sync.Once // see adviseOnPath
}

// New returns a server, or every fault of the configuration and the catalogue
// at once.
func New(config Config) (*Server, error) {
	c := config.withDefaults()
	s := &Server{
		config:      c,
		resultStart: statelessResultStart(&c),
		copied:      copiedHeaders(c.CopyHeaders),
		budget: dispatch.NewBudget(
			dispatch.Usage{Calls: c.Limits.CallerCalls, Bytes: c.Limits.CallerBytes},
			dispatch.Usage{Calls: c.Limits.ProcessCalls, Bytes: c.Limits.ProcessBytes}),
	}
	var siteErr, originErr, telemetryErr error
	s.sites, siteErr = site.NewResolver(c.PublicURL, c.Tenants, c.Gate)
	s.origins, originErr = parseOrigins(c.AllowedOrigins)
	s.telemetry, telemetryErr = newTelemetry(c.TracerProvider, c.MeterProvider)
	if err := errors.Join(c.check(), siteErr, originErr, telemetryErr, s.load()); err != nil {
		return nil, fmt.Errorf("mcpapi: %w", err)
	}
	return s, nil
}

// load reads the catalogue and the skills into the SDK's server.
func (s *Server) load() error {
	if s.config.Catalog == nil {
		return errors.New("no Catalog is set: pass the one from toolcatalog.New")
	}
	set, catalogErr := catalog.Of(s.config.Catalog).Resolve()
	var toolErr error
	s.tools, toolErr = newToolTable(&s.config, set)
	s.routesDirectly = routesDirectly(s.config, set.Tools)
	s.newSDK()
	return errors.Join(catalogErr, toolErr, s.addPrompts(set.Prompts), s.addSkills())
}

// Endpoint returns s. It exists so that package mcptest can take either a Server or a
// portico.Server.
func (s *Server) Endpoint() *Server { return s }

// Config returns the settings that the server runs with, defaults filled in.
func (s *Server) Config() Config { return s.config }

// Wrap returns a handler that answers the endpoint's own paths and passes every
// other request to next. Put it in front of the host's authentication, CSRF
// checks and catch-all pages. A tool call still passes through those, once, as
// its inner request.
func (s *Server) Wrap(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { s.route(w, r, next) })
}

// ServeHTTP answers the endpoint's own paths, and any other with 404. They are
// Config.Path, with or without the public URL's path in front, and its metadata
// under /.well-known/oauth-protected-resource.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.route(w, r, http.NotFoundHandler())
}

// Close refuses new calls, and waits until each call in flight has been passed
// to Audit and its handler has returned. It gives up, with an error, 5 seconds
// after the longest time-out of any tool. The calls that it refuses are not
// audited, so the host can close its database once Close returns.
func (s *Server) Close() error {
	longest := s.config.Limits.Timeout
	for _, e := range s.tools.catalog {
		longest = max(longest, e.Timeout)
	}
	if drained := s.budget.Close(longest + 5*time.Second); !drained {
		return errors.New("mcpapi: a handler or the Audit function is still running past its time-out")
	}
	return nil
}
