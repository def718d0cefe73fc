package oauthas

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/portico/portico/internal/page"
	"github.com/portico/portico/internal/redirect"
	"github.com/portico/portico/internal/site"
)

const (
	requestTTL    = 10 * time.Minute
	codeTTL       = 60 * time.Second
	maxStateBytes = 2048
)

// authorize saves an authorization request and sends the browser to consent.
// Its errors are pages, never redirects: anyone can be a client and name any
// redirect URI, so that would be an open redirector (RFC 9700 §4.11.2).
func (s *Server) authorize(w http.ResponseWriter, r *http.Request, at site.Site) error {
	// Move first, or the cookie would be set where the consent page cannot read it.
	if moved := s.visit(w, r, at).MoveToSite(); moved {
		return nil
	}
	if err := s.limitAuthorize(r, at); err != nil {
		return err
	}
	params, err := parseParams(r.URL.RawQuery)
	if err != nil {
		return err
	}
	// Only a request that passes every cheap check can make us fetch a URL of its choice.
	if err := cmp.Or(checkAuthorization(params), s.checkResource(at, params)); err != nil {
		return err
	}
	client, redirectURI, err := s.findClient(r.Context(), params.Get("client_id"), params.Get("redirect_uri"))
	if err != nil {
		return err
	}
	handle := random()
	err = s.config.Store.CreateRequest(r.Context(), Request{
		ID: digest(handle),
		Grant: Grant{
			Tenant: at.Tenant, Client: client, Resource: s.resource(at), Access: askedFor(params.Get("scope")),
		},
		RedirectURI: redirectURI,
		State:       params.Get("state"),
		Challenge:   params.Get("code_challenge"),
		Browser:     digest(browserMark.Set(w, r, at)),
		ExpiresAt:   time.Now().Add(requestTTL),
	})
	if err != nil {
		return fmt.Errorf("saving an authorization request: %w", err)
	}
	s.purgeSome(r.Context())
	consentURL := cmp.Or(page.Absolute(at, s.config.ConsentURL), at.URL+s.config.Prefix+consentPath)
	page.SeeOther(w, page.WithQuery(consentURL, url.Values{"request": {handle}}))
	return nil
}

func checkAuthorization(params url.Values) error {
	switch {
	case params.Get("client_id") == "":
		return invalidRequest("client_id is missing")
	case params.Get("response_type") != "code":
		return badRequest("unsupported_response_type", "response_type must be code")
	case params.Get("code_challenge_method") != "S256":
		return invalidRequest("code_challenge_method must be S256")
	case !isBase64(params.Get("code_challenge"), sha256.Size):
		return invalidRequest("code_challenge must be a SHA-256 hash in 43 characters of base64url")
	case len(params.Get("state")) > maxStateBytes:
		return invalidRequest("state is longer than 2,048 bytes")
	case params.Get("redirect_uri") == "": // the client may have only one
		return nil
	}
	if err := redirect.Check(params.Get("redirect_uri")); err != nil {
		return invalidRequest(err.Error())
	}
	return nil
}
