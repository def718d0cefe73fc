package site

import (
	"errors"
	"log/slog"
	"net/http"
	"regexp"
	"strings"
)

// The discovery documents. A site's path goes after them, not before (RFC 8414 §3.1, RFC 9728 §3.1).
const (
	ServerMetadata   = "/.well-known/oauth-authorization-server"
	ResourceMetadata = "/.well-known/oauth-protected-resource"
)

// maxDepth is the most segments that a site's path may have.
const maxDepth = 8

// ErrElsewhere means that a request is for one of the host's own paths.
var ErrElsewhere = errors.New("not a path of this site")

var plainPath = regexp.MustCompile(`^(/[A-Za-z0-9_~@-][A-Za-z0-9._~@-]*)+$`)

// IsPlainPath reports whether a setting is a path like /mcp, which every proxy, browser and client writes alike.
func IsPlainPath(path string) bool { return plainPath.MatchString(path) }

// Holds reports whether path is the site's own path, or below it.
func (s Site) Holds(path string) bool {
	rest, ok := strings.CutPrefix(path, s.Path)
	return ok && (rest == "" || rest[0] == '/')
}

// Match finds the site of a request for one of a handler's paths. owns says which
// paths those are, relative to the site's path, and the result own is the one that
// was requested. A proxy in front may have kept the site's path or stripped it.
//
// The error is [ErrElsewhere] for any other request, or one of [Resolver.Resolve]'s.
func (r *Resolver) Match(req *http.Request, owns func(path string) bool) (s Site, own string, err error) {
	whole := req.URL.EscapedPath()
	if owns(whole) {
		s, err = r.Resolve(req)
		return s, whole, err
	}
	if r.lookup == nil && r.fixed.Path == "" {
		return Site{}, "", ErrElsewhere
	}
	for start, depth := 0, 0; depth < maxDepth && start < len(whole); depth++ {
		length := strings.IndexByte(whole[start+1:], '/')
		if length < 0 {
			break
		}
		start += 1 + length
		if !owns(whole[start:]) {
			continue
		}
		s, err = r.At(req, whole[:start])
		if !errors.Is(err, ErrElsewhere) {
			return s, whole[start:], err
		}
	}
	return Site{}, "", ErrElsewhere
}

// At is [Resolver.Resolve] for a request that names a site's path, as one for a
// discovery document does. If that is not the site's, the error is [ErrElsewhere].
func (r *Resolver) At(req *http.Request, path string) (Site, error) {
	if r.lookup == nil && path != r.fixed.Path {
		return Site{}, ErrElsewhere
	}
	s, err := r.Resolve(req)
	noSuchTenant := r.lookup != nil && path != "" && errors.Is(err, ErrUnknown)
	if noSuchTenant || err == nil && path != s.Path {
		return Site{}, ErrElsewhere
	}
	return s, err
}

// Refuse answers a request whose site could not be found: with 404, or with 503 if the host's
// Tenants function failed.
func Refuse(w http.ResponseWriter, req *http.Request, err error, log *slog.Logger) {
	if errors.Is(err, ErrUnknown) {
		http.NotFound(w, req)
		return
	}
	log.ErrorContext(req.Context(), "the Tenants function failed", "error", err)
	Problem(w, http.StatusServiceUnavailable, "the site could not be looked up; try again")
}

// withoutDiscovery rewrites a request for a discovery document as a request for
// the path that the document describes, because that is where a Tenants
// function looks for the tenant.
func withoutDiscovery(req *http.Request) *http.Request {
	for _, document := range []string{ServerMetadata, ResourceMetadata} {
		if rest, ok := strings.CutPrefix(req.URL.Path, document); ok && strings.HasPrefix(rest, "/") {
			return withPath(req, rest)
		}
	}
	return req
}

func withPath(req *http.Request, path string) *http.Request {
	req = req.Clone(req.Context())
	req.URL.Path, req.URL.RawPath = path, ""
	return req
}
