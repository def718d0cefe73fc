// Package mcpapi serves a catalogue of tools as an MCP endpoint.
//
// A tool call becomes an HTTP request through the host's whole handler chain,
// in process and as the authenticated caller, so the API's own permissions,
// validation and audit apply to it. The endpoint is stateless: any replica can
// answer any request.
package mcpapi

import (
	"errors"
	"fmt"
	"net/http"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/portico/portico/internal/catalog"
	"github.com/portico/portico/internal/dispatch"
	"github.com/portico/portico/internal/lane"
	"github.com/portico/portico/internal/site"
	"github.com/portico/portico/internal/tool"
)

// Server is an MCP endpoint. It is safe for concurrent use.
type Server struct {
	config    Config
	sites     *site.Resolver
	origins   map[string]bool
	wrapped   sync.Map        // site.Site to the result of wrappedIssuers
	copied    map[string]bool // the headers that an inner request keeps
	tools     *toolTable
	prompts   map[string]*tool.Prompt
	budget    *dispatch.Budget
	telemetry *telemetry
	advisor   advisor
	sdk       *mcp.Server
	transport http.Handler
	lanes     lane.Pool

	// plain sends every request through the SDK's handler and every value through
	// its encoder, for the test that lanes and splicing change nothing.
	plain bool
}

// New returns a server, or every fault of the configuration and the catalogue
// at once.
func New(config Config) (*Server, error) {
	c := config.withDefaults()
	s := &Server{
		config: c,
		copied: copiedHeaders(c.CopyHeaders),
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
	s.newProtocol()
	return errors.Join(catalogErr, toolErr, s.addPrompts(set.Prompts), s.addSkills())
}

// Wrap returns a handler that answers the endpoint's own paths and passes
// every other request to next. Put it in front of the host's authentication,
// CSRF checks and catch-all pages: a call passes through those once, inside.
func (s *Server) Wrap(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { s.route(w, r, next) })
}

// ServeHTTP answers the endpoint's own paths, and any other with 404. They are
// Config.Path, and the same under /.well-known/oauth-protected-resource.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.route(w, r, http.NotFoundHandler())
}

// Close refuses new calls and waits, for at most Limits.Timeout, until the
// handlers of those in flight have returned.
func (s *Server) Close() error {
	s.lanes.Close()
	if !s.budget.Close(s.config.Limits.Timeout) {
		return errors.New("mcpapi: a handler is still running past its time-out")
	}
	return nil
}
