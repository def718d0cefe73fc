package mcpapi

import (
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/internal/site"
)

// The query is echoed in the challenge and the metadata, so it is bounded.
const maxQuery = 2048

func (s *Server) route(w http.ResponseWriter, r *http.Request, next http.Handler) {
	at, metadata, err := s.match(r)
	if errors.Is(err, site.ErrElsewhere) {
		next.ServeHTTP(w, r)
		return
	}
	if err != nil {
		site.Refuse(w, r, err, s.config.Logger)
		return
	}
	if caller.InToolCall(r.Context()) {
		site.Problem(w, http.StatusForbidden, "a tool call cannot reach the MCP endpoint")
		return
	}
	if len(r.URL.RawQuery) > maxQuery {
		site.Problem(w, http.StatusRequestURITooLong, fmt.Sprintf("the query is longer than %d bytes", maxQuery))
		return
	}
	if metadata {
		s.serveMetadata(w, r, at)
		return
	}
	if admitted := s.admitOrigin(w, r, at.site); !admitted {
		return
	}
	if conn := s.connect(w, r, at); conn != nil {
		s.servePost(w, r, conn)
	}
}

// match finds the site of a request for the endpoint or for its metadata.
func (s *Server) match(r *http.Request) (at address, metadata bool, err error) {
	described, metadata := strings.CutPrefix(r.URL.EscapedPath(), site.ResourceMetadata)
	if !metadata {
		at.site, at.path, err = s.sites.Match(r, s.isEndpoint)
		return at, false, err
	}
	start := max(0, len(strings.TrimSuffix(described, "/"))-len(s.config.Path))
	if !s.isEndpoint(described[start:]) {
		return at, true, site.ErrElsewhere
	}
	here, err := s.sites.At(r, described[:start])
	return address{here, described[start:]}, true, err
}

func (s *Server) isEndpoint(path string) bool {
	return strings.EqualFold(strings.TrimSuffix(path, "/"), s.config.Path)
}

// connect finds out who is calling and which tools they chose. If it cannot, the
// request has been refused and the result is nil.
func (s *Server) connect(w http.ResponseWriter, r *http.Request, at address) *connection {
	here := at.site
	// A bad selection is reported only to a known caller, since the report
	// names the toolsets, but the challenge needs to know of read-only mode.
	chosen, selectionErr := s.tools.choose(r.URL.RawQuery, r.Header)
	id, forwarded, err := s.authenticate(r, here)
	if err != nil {
		s.turnAway(w, r, at, chosen, err)
		return nil
	}
	if rebound(r, here) {
		site.Problem(w, http.StatusForbidden,
			"the Host header is not this server's: a proxy in front must pass on the public host name")
		return nil
	}
	conn := s.newConnection(here, id, chosen, r.RemoteAddr)
	if selectionErr != nil {
		site.Problem(w, http.StatusBadRequest, s.tools.explainSelection(conn, selectionErr))
		return nil
	}
	conn.request, conn.path, conn.forwarded = r, at.path, forwarded
	return conn
}

// turnAway answers a request that could not be authenticated.
func (s *Server) turnAway(w http.ResponseWriter, r *http.Request, at address, chosen selection, err error) {
	if refusal, refused := errors.AsType[*caller.RefusedError](err); refused || errors.Is(err, caller.ErrNotMine) {
		s.challenge(w, r, at, chosen.readOnly, refusal)
		return
	}
	// Never answer 401 here, since the client would throw its credential away.
	s.config.Logger.ErrorContext(r.Context(),
		"an authenticator failed, so the client got 503; for a bad credential, return caller.Refuse", "error", err)
	w.Header().Set("Retry-After", "1")
	site.Problem(w, http.StatusServiceUnavailable, "the credential could not be checked; try again")
}
