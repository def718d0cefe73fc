package mcpapi

import (
	"net/http"

	"github.com/portico/portico/internal/site"
)

// An address is the endpoint as one request names it.
type address struct {
	site site.Site
	path string // below the site's, in the client's spelling
}

// dialled returns the endpoint's whole path and query as the client wrote them.
// Clients compare the metadata's resource with the URL that they dialled, byte
// for byte (RFC 9728 §3.3).
func (at address) dialled(r *http.Request) string {
	target := at.site.Path + at.path
	if r.URL.RawQuery != "" || r.URL.ForceQuery {
		target += "?" + r.URL.RawQuery
	}
	return target
}

func (at address) metadataURL(r *http.Request) string {
	return at.site.Origin + site.ResourceMetadata + at.dialled(r)
}

// serveMetadata answers with the protected resource metadata (RFC 9728).
func (s *Server) serveMetadata(w http.ResponseWriter, r *http.Request, at address) {
	if s.config.NoAuth {
		http.NotFound(w, r)
		return
	}
	site.CORS{Origin: site.AnyOrigin, Methods: "GET, HEAD"}.Allow(w.Header(), r)
	switch r.Method {
	case http.MethodOptions:
		w.WriteHeader(http.StatusNoContent)
	case http.MethodGet, http.MethodHead:
		chosen, _ := s.tools.choose(r.URL.RawQuery, r.Header) // the endpoint reports a bad choice
		urls, scopes := s.issuers(r, at.site, chosen.readOnly)
		w.Header().Add("Vary", "X-MCP-Readonly")
		site.JSON(w, http.StatusOK, struct {
			Resource      string   `json:"resource"`
			Name          string   `json:"resource_name"`
			Servers       []string `json:"authorization_servers,omitempty"`
			Scopes        []string `json:"scopes_supported,omitempty"`
			BearerMethods []string `json:"bearer_methods_supported"`
		}{at.site.Origin + at.dialled(r), s.config.Name, urls, scopes, []string{"header"}})
	default:
		w.Header().Set("Allow", "GET, HEAD, OPTIONS")
		site.Problem(w, http.StatusMethodNotAllowed, "the metadata is read with GET")
	}
}
