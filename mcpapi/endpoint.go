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
	path, metadata := strings.CutPrefix(r.URL.EscapedPath(), metadataPrefix)
	if !strings.EqualFold(strings.TrimSuffix(path, "/"), s.config.Path) {
		next.ServeHTTP(w, r)
		return
	}
	here, ok := s.sites.Admit(w, r, s.config.Logger)
	if !ok {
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
		s.serveMetadata(w, r, here)
		return
	}
	if !s.admitOrigin(w, r, here) {
		return
	}
	if conn := s.connect(w, r, here); conn != nil {
		s.servePost(w, r, conn)
	}
}

// connect finds out who is calling and which tools they chose. If it cannot, the
// request has been refused and the result is nil.
func (s *Server) connect(w http.ResponseWriter, r *http.Request, here site.Site) *connection {
	// A bad selection is reported only to a known caller, since the report
	// names the toolsets, but the challenge needs to know of read-only mode.
	chosen, selectionErr := s.tools.choose(r.URL.RawQuery, r.Header)
	id, forwarded, err := s.authenticate(r, here)
	if err != nil {
		s.turnAway(w, r, here, chosen, err)
		return nil
	}
	if rebound(r, here) {
		site.Problem(w, http.StatusForbidden,
			"the Host header is not this server's: a proxy in front must pass on the public host name")
		return nil
	}
	if selectionErr != nil {
		site.Problem(w, http.StatusBadRequest, selectionErr.Error())
		return nil
	}
	conn := s.newConnection(here, id, chosen, r.RemoteAddr)
	conn.request, conn.forwarded = r, forwarded
	return conn
}

// turnAway answers a request that could not be authenticated.
func (s *Server) turnAway(w http.ResponseWriter, r *http.Request, here site.Site, chosen selection, err error) {
	if refusal, refused := errors.AsType[*caller.RefusedError](err); refused || errors.Is(err, caller.ErrNotMine) {
		s.challenge(w, r, here, chosen.readOnly, refusal)
		return
	}
	// Never 401, on which a client would throw its credential away.
	s.config.Logger.ErrorContext(r.Context(),
		"an authenticator failed, so the client got 503; for a bad credential, return caller.Refuse", "error", err)
	w.Header().Set("Retry-After", "1")
	site.Problem(w, http.StatusServiceUnavailable, "the credential could not be checked; try again")
}
