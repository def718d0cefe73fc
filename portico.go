package portico

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/portico/portico/apikey"
	"github.com/portico/portico/caller"
	"github.com/portico/portico/mcpapi"
	"github.com/portico/portico/oauthas"
)

// Server is the host's API with an MCP endpoint in front of it, and OAuth and
// API keys if they are configured. It is safe for concurrent use.
type Server struct {
	endpoint *mcpapi.Server
	oauth    *oauthas.Server
	keys     *apikey.Manager

	layers  []func(next http.Handler) http.Handler // innermost first
	paths   []ownPath                              // of OAuth and the pages
	closers []func() error                         // in the order of starting
	handler http.Handler
}

// New returns a server, or every fault of the configuration and the catalogue
// at once. It needs no network, and does not migrate the store.
func New(c Config) (*Server, error) {
	s, faults := new(Server), new(faults)
	auth := slices.Concat(s.addKeys(c, faults), s.addOAuth(c, faults), c.Auth)
	s.addAccount(c, faults)
	s.addEndpoint(c, auth, s.addApproval(c, faults), faults)
	c.checkPaths(faults)
	c.checkHidden(s.paths, faults)
	if err := faults.Err(); err != nil {
		return nil, errors.Join(fmt.Errorf("portico: %w", err), s.Close())
	}
	api := c.API
	if api == nil { // every tool is a function
		api = http.NotFoundHandler()
	}
	s.handler = s.Wrap(s.once(api))
	return s, nil
}

// standIn takes the place of a part that has faults, so that the endpoint's own are still found.
var standIn = []caller.Authenticator{caller.AuthenticatorFunc(nil)}

func (s *Server) addKeys(c Config, faults *faults) []caller.Authenticator {
	if c.Keys == nil {
		return nil
	}
	keys, err := apikey.New(c.forKeys(faults))
	if err != nil {
		faults.addPart(err)
		return standIn
	}
	s.keys, s.layers, s.closers = keys, append(s.layers, keys.Middleware), append(s.closers, keys.Close)
	return []caller.Authenticator{keys}
}

func (s *Server) addOAuth(c Config, faults *faults) []caller.Authenticator {
	if c.OAuth == nil {
		return nil
	}
	s.paths = append(s.paths, c.oauthPaths()...)
	oauth, err := oauthas.New(c.forOAuth(faults))
	if err != nil {
		faults.addPart(err)
		return standIn
	}
	s.oauth, s.layers, s.closers = oauth, append(s.layers, oauth.Wrap), append(s.closers, oauth.Close)
	return []caller.Authenticator{oauth}
}

func (s *Server) addEndpoint(c Config, auth []caller.Authenticator, confirmer mcpapi.Confirmer, faults *faults) {
	if len(auth) == 0 && !c.Endpoint.NoAuth {
		faults.Addf("nobody can sign in: set OAuth, Keys or Auth, or Endpoint.NoAuth to let anyone call every tool")
		auth = standIn
	}
	endpoint, err := mcpapi.New(c.forEndpoint(auth, confirmer, faults))
	if err != nil {
		faults.addPart(err)
		return
	}
	s.endpoint, s.layers, s.closers = endpoint, append(s.layers, endpoint.Wrap), append(s.closers, endpoint.Close)
}

// ServeHTTP answers Portico's own paths, and passes every other request to Config.API.
// A request with a good API key goes on with the key's [caller.Identity].
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.handler.ServeHTTP(w, r) }

// Wrap is [Server.ServeHTTP] as middleware: other requests go to next. It is for a
// host whose outermost handler serves more than Config.API does.
func (s *Server) Wrap(next http.Handler) http.Handler {
	for _, layer := range s.layers {
		next = layer(next)
	}
	return next
}

type passedOn struct{ by *Server }

// once answers 404 to a request that comes back, as it does if the server is mounted on its own API.
func (s *Server) once(api http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Context().Value(passedOn{s}) != nil {
			http.NotFound(w, r)
			return
		}
		marked := r.WithContext(context.WithValue(r.Context(), passedOn{s}, true))
		// Copy these back: net/http uses the original request to remove uploaded files, and tracing
		// middleware reads its pattern.
		defer func() { r.MultipartForm, r.Pattern = marked.MultipartForm, marked.Pattern }()
		api.ServeHTTP(w, marked)
	})
}

// Endpoint returns the MCP endpoint.
func (s *Server) Endpoint() *mcpapi.Server { return s.endpoint }

// OAuth returns the authorization server, to list and revoke sessions. It is nil without Config.OAuth.
func (s *Server) OAuth() *oauthas.Server { return s.oauth }

// Keys returns the manager that creates and revokes API keys. It is nil without Config.Keys.
func (s *Server) Keys() *apikey.Manager { return s.keys }

// Close refuses new tool calls, and waits for those in flight and for the writes
// that they began. The host can then close its database.
func (s *Server) Close() (err error) {
	for _, closer := range slices.Backward(s.closers) {
		err = errors.Join(err, closer())
	}
	return err
}
