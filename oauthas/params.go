package oauthas

import (
	"bytes"
	"errors"
	"io"
	"mime"
	"net/http"
	"net/url"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/portico/portico/internal/page"
	"github.com/portico/portico/internal/site"
	"github.com/portico/portico/internal/text"
)

var errTooLarge = &refusal{
	status: http.StatusRequestEntityTooLarge, code: "invalid_request", description: "the request is larger than 32 KB",
}

// parseParams reads a query or a form. What it returns is text that any store can keep.
func parseParams(encoded string) (url.Values, error) {
	if len(encoded) > maxBodyBytes {
		return nil, errTooLarge
	}
	params, err := url.ParseQuery(encoded)
	if err != nil {
		return nil, invalidRequest("the parameters are not URL-encoded correctly")
	}
	for name, values := range params {
		for _, value := range values {
			if !utf8.ValidString(value) || strings.ContainsRune(value, 0) {
				return nil, invalidRequest("a parameter is not UTF-8 text")
			}
			// RFC 6749 §3.1 forbids repeats; RFC 8707 §2 allows them for resource.
			if value != values[0] && name != "resource" {
				return nil, invalidRequest("a parameter is given twice, with different values")
			}
		}
	}
	return params, nil
}

func readBody(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBodyBytes))
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return nil, errTooLarge
	}
	if err != nil {
		return nil, invalidRequest("the request's body could not be read")
	}
	return body, nil
}

// readForm returns the parameters in r's body, never those in its URL.
func readForm(w http.ResponseWriter, r *http.Request) (url.Values, error) {
	mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	if mediaType != "application/x-www-form-urlencoded" {
		return nil, invalidRequest("the body must be application/x-www-form-urlencoded")
	}
	if len(r.PostForm) > 0 { // the host's middleware has consumed the body
		return parseParams(r.PostForm.Encode())
	}
	body, err := readBody(w, r)
	if err != nil {
		return nil, err
	}
	return parseParams(string(body))
}

// readJSON decodes r's body into v, or refuses it with the given error code.
// Names must match exactly, and none may be repeated.
func readJSON(w http.ResponseWriter, r *http.Request, v any, code string, options ...json.Options) error {
	body, err := readBody(w, r)
	if err != nil {
		return err
	}
	err = json.Unmarshal(bytes.TrimPrefix(body, []byte("\ufeff")), v, options...)
	if err == nil {
		return nil
	}
	if errors.Is(err, jsontext.ErrDuplicateName) {
		return badRequest(code, "the body has a member twice")
	}
	wrong, ok := errors.AsType[*json.SemanticError](err)
	if !ok || wrong.JSONPointer == "" {
		return badRequest(code, "the body must be a JSON object")
	}
	member, _, _ := strings.Cut(string(wrong.JSONPointer[1:]), "/")
	if errors.Is(err, json.ErrUnknownName) {
		return badRequest(code, "the body has an unknown member: "+text.Clip(member, 64))
	}
	return badRequest(code, member+" has the wrong type")
}

// resource returns the canonical URL of the site's MCP endpoint.
func (s *Server) resource(at site.Site) string { return at.URL + s.config.MCPPath }

// owns reports whether g was made for this site's tenant and endpoint.
func (s *Server) owns(at site.Site, g Grant) bool {
	return (g.Tenant == at.Tenant || s.config.TenantFromLogin) && g.Resource == s.resource(at)
}

// checkResource accepts the spellings of the one resource that clients send:
// any letter case, a final slash, a query, or the bare origin or public URL.
func (s *Server) checkResource(at site.Site, params url.Values) error {
	for _, resource := range params["resource"] {
		if resource == "" { // as if omitted (RFC 6749 §3.1)
			continue
		}
		resource, _, _ = strings.Cut(resource, "?")
		u, err := url.Parse(resource)
		if err == nil && u.User == nil && u.Fragment == "" && page.OriginOf(resource) == at.Origin {
			path := strings.TrimSuffix(u.Path, "/")
			if path == "" || path == at.Path || strings.EqualFold(path, at.Path+s.config.MCPPath) {
				continue
			}
		}
		return badRequest("invalid_target", "resource must be "+s.resource(at))
	}
	return nil
}
