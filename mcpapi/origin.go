package mcpapi

import (
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/portico/portico/internal/site"
	"github.com/portico/portico/internal/startup"
)

// parseOrigins returns the origins as a browser writes them.
func parseOrigins(origins []string) (map[string]bool, error) {
	allowed := map[string]bool{}
	var faults startup.Faults
	for _, origin := range origins {
		// A browser extension or a desktop application has a scheme of its own.
		if u, err := url.Parse(origin); err == nil && u.Host != "" && !strings.HasPrefix(u.Scheme, "http") {
			allowed[strings.ToLower(u.Scheme+"://"+u.Host)] = true
			continue
		}
		parsed, err := site.Parse(origin)
		if err != nil {
			faults.Addf("AllowedOrigins: %w", err)
			continue
		}
		faults.AddIf(parsed.Path != "",
			"AllowedOrigins: %q has a path, which no browser sends: use %s", origin, parsed.Origin)
		allowed[parsed.Origin] = true
	}
	return allowed, faults.Err()
}

// admitOrigin checks the Origin header (Streamable HTTP, "Security") and
// applies CORS. It returns false if it has answered: with 403, or to a
// preflight, which carries no credential.
func (s *Server) admitOrigin(w http.ResponseWriter, r *http.Request, here site.Site) bool {
	origins := r.Header["Origin"]
	if len(origins) == 0 {
		return true
	}
	if origin := strings.ToLower(origins[0]); len(origins) > 1 || origin != here.Origin && !s.origins[origin] {
		w.Header().Add("Vary", "Origin")
		site.Problem(w, http.StatusForbidden, "this Origin is not allowed")
		return false
	}
	site.CORS{Origin: origins[0], Methods: "GET, POST, DELETE"}.Allow(w.Header(), r)
	if r.Method == http.MethodOptions {
		w.WriteHeader(http.StatusNoContent)
		return false
	}
	return true
}

// rebound reports whether r reached a loopback listener with an unexpected Host
// header, as it does after DNS rebinding. A proxy on the same machine sends the
// public name, a loopback one, or its own dotless name for the upstream.
func rebound(r *http.Request, here site.Site) bool {
	local, ok := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	if !ok || !local.IP.IsLoopback() || r.Host == here.Host {
		return false
	}
	name := hostname(r.Host)
	return strings.Contains(name, ".") && !site.IsLoopback(r.Host) && !strings.EqualFold(name, hostname(here.Host))
}

func hostname(host string) string { return (&url.URL{Host: host}).Hostname() }
