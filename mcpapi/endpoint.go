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
	switch {
	case !ok:
	case caller.InToolCall(r.Context()):
		site.Problem(w, http.StatusForbidden, "a tool call cannot reach the MCP endpoint")
	case len(r.URL.RawQuery) > maxQuery:
		site.Problem(w, http.StatusRequestURITooLong, fmt.Sprintf("the query is longer than %d bytes", maxQuery))
	case metadata:
		s.serveMetadata(w, r, here)
	case s.admitOrigin(w, r, here):
		s.serveEndpoint(w, r, here)
	}
}

func (s *Server) serveEndpoint(w http.ResponseWriter, r *http.Request, here site.Site) {
	// A bad selection is reported only to a known caller, since the report
	// names the toolsets, but the challenge needs to know of read-only mode.
	chosen, selectionErr := s.tools.choose(r.URL.RawQuery, r.Header)
	id, forwarded, err := s.authenticate(r, here)
	refusal, refused := errors.AsType[*caller.RefusedError](err)
	switch {
	case refused:
		s.challenge(w, r, here, chosen.readOnly, refusal)
	case errors.Is(err, caller.ErrNotMine):
		s.challenge(w, r, here, chosen.readOnly, nil)
	case err != nil:
		// Never 401, on which a client would throw its credential away.
		s.config.Logger.ErrorContext(r.Context(), "an authenticator failed, so the client got 503; for a bad credential, return caller.Refuse", "error", err)
		w.Header().Set("Retry-After", "1")
		site.Problem(w, http.StatusServiceUnavailable, "the credential could not be checked; try again")
	case rebound(r, here):
		site.Problem(w, http.StatusForbidden, "the Host header is not this server's: a proxy in front must pass on the public host name")
	case selectionErr != nil:
		site.Problem(w, http.StatusBadRequest, selectionErr.Error())
	default:
		conn := s.newConnection(here, id, chosen, r.RemoteAddr)
		conn.http = &exchange{request: r, forwarded: forwarded}
		s.exchange(w, conn)
	}
}
