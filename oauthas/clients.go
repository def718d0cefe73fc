package oauthas

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"

	"github.com/portico/portico/cimd"
	"github.com/portico/portico/internal/redirect"
	"github.com/portico/portico/internal/text"
)

// Label names the client for a list or a log, and says whether the name is
// verified: "Claude (claude.ai)", or "Cursor (unverified)".
func (c Client) Label() string {
	switch {
	case c.Kind == RegisteredClient:
		return cmp.Or(c.Name, "Unnamed app") + " (unverified)"
	case c.Host != "" && c.Name != "":
		return c.Name + " (" + c.Host + ")"
	}
	return cmp.Or(c.Host, c.Name, c.ID)
}

// findClient returns the client with the id, and the redirect URI for its code. That
// is redirectURI, which the client must list. If redirectURI is empty, it is the
// client's only redirect URI.
func (s *Server) findClient(ctx context.Context, id, redirectURI string) (Client, string, error) {
	found, kind, err := s.describeClient(ctx, id)
	if err != nil {
		return Client{}, "", err
	}
	if redirectURI == "" && len(found.RedirectURIs) != 1 {
		return Client{}, "", invalidRequest("redirect_uri is missing, and the client does not list exactly one")
	}
	if redirectURI == "" { // OAuth 2.1 §4.1.1
		redirectURI = found.RedirectURIs[0]
	}
	if !redirect.Match(found.RedirectURIs, redirectURI) {
		return Client{}, "", invalidRequest("redirect_uri is not one that the client lists")
	}
	return factsOf(found, kind), redirectURI, nil
}

func factsOf(found *cimd.Client, kind ClientKind) Client {
	c := Client{
		ID: found.ID, Kind: kind, Name: text.DisplayName(found.Name),
		Public: slices.Contains(found.AuthMethods, methodNone),
	}
	if slices.Contains(found.AuthMethods, methodPrivateKeyJWT) {
		c.JWKSURI, c.JWKS = found.JWKSURI, found.JWKS
	}
	if kind == DocumentClient {
		c.Host = hostOf(found.ID)
	}
	return c
}

func (s *Server) describeClient(ctx context.Context, id string) (*cimd.Client, ClientKind, error) {
	switch listed, ok := s.listedClient(ctx, id); {
	case ok:
		return listed, PreregisteredClient, nil
	case strings.HasPrefix(id, registeredPrefix) && s.config.Registration:
		c, err := parseRegisteredID(id)
		return c, RegisteredClient, err
	case strings.Contains(id, "://"):
		c, err := s.resolveDocument(ctx, id)
		return c, DocumentClient, err
	}
	return nil, "", invalidClient("client_id is not a known client or the URL of a client metadata document")
}

func (s *Server) resolveDocument(ctx context.Context, id string) (*cimd.Client, error) {
	if s.config.Offline {
		c, err := s.config.Resolver.Pinned(id)
		if c == nil && err == nil {
			return nil, invalidClient("this server fetches no client metadata documents: " +
				"remove it from the app and add it again, or ask for a client id")
		}
		return c, resolverError(err)
	}
	c, err := s.config.Resolver.Resolve(ctx, id)
	if cimd.RetryAfter(err) > 0 {
		s.offlineAdvice.Do(func() {
			s.config.Logger.WarnContext(ctx, "oauthas: a client's metadata document could not be fetched; if this "+
				"server cannot reach the internet, set Config.Offline and Config.Registration", "client", id)
		})
	}
	return c, resolverError(err)
}

// outage is a 503 that tells how long cimd will wait before it fetches again.
func outage(description string, cause error) error {
	e := unavailable(description)
	e.retryAfter = cmp.Or(cimd.RetryAfter(cause), e.retryAfter)
	return e
}

// resolverError tells an outage from a fault of the client.
func resolverError(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, cimd.ErrUnavailable), errors.Is(err, context.Canceled),
		errors.Is(err, context.DeadlineExceeded):
		return outage(err.Error(), err)
	}
	return invalidClient(err.Error())
}

// hostOf returns a URL's host name and port, in the form that people compare.
func hostOf(uri string) string {
	u, err := url.Parse(uri)
	if err != nil {
		return ""
	}
	return strings.TrimSuffix(strings.ToLower(u.Host), ":443")
}
