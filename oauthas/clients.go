package oauthas

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/portico/portico/cimd"
	"github.com/portico/portico/internal/displayname"
	"github.com/portico/portico/internal/preset"
	"github.com/portico/portico/internal/redirect"
)

// The ways in which a client may authenticate.
const (
	methodNone          = "none"
	methodPrivateKeyJWT = "private_key_jwt"
)

// Label names the client for a list or a log, with what vouches for the name:
// "Claude (claude.ai)", or "Cursor (unverified)".
func (c Client) Label() string {
	switch {
	case c.Kind == RegisteredClient:
		return cmp.Or(c.Name, "Unnamed app") + " (unverified)"
	case c.Host != "" && c.Name != "":
		return c.Name + " (" + c.Host + ")"
	}
	return cmp.Or(c.Host, c.Name, c.ID)
}

// findClient returns the client with the id, if it lists redirectURI.
func (s *Server) findClient(ctx context.Context, id, redirectURI string) (Client, error) {
	found, kind, err := s.describeClient(ctx, id)
	if err != nil {
		return Client{}, err
	}
	if !redirect.Match(found.RedirectURIs, redirectURI) {
		return Client{}, invalidRequest("redirect_uri is not one that the client lists")
	}
	c := Client{ID: id, Kind: kind, Name: displayname.Clean(found.Name), Public: slices.Contains(found.AuthMethods, methodNone)}
	if slices.Contains(found.AuthMethods, methodPrivateKeyJWT) {
		c.JWKSURI, c.JWKS = found.JWKSURI, found.JWKS
	}
	if kind == DocumentClient {
		c.Host = hostOf(id)
	}
	return c, nil
}

func (s *Server) describeClient(ctx context.Context, id string) (*cimd.Client, ClientKind, error) {
	if c, ok := s.preregistered[id]; ok {
		return &c, PreregisteredClient, nil
	}
	switch {
	case id == preset.ClientID && preset.HasClient(ctx): // mcptest, in process
		return &cimd.Client{ID: id, Name: "mcptest", RedirectURIs: []string{preset.RedirectURI}, AuthMethods: []string{methodNone}}, PreregisteredClient, nil
	case strings.HasPrefix(id, registeredPrefix) && s.config.Registration:
		c, err := parseRegisteredID(id)
		return c, RegisteredClient, err
	case strings.Contains(id, "://"):
		c, err := s.config.Resolver.Resolve(ctx, id)
		return c, DocumentClient, resolverError(err)
	}
	return nil, "", invalidClient("client_id is not a known client or the URL of a client metadata document")
}

// resolverError tells an outage from a fault of the client.
func resolverError(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, cimd.ErrUnavailable), errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
		return unavailable(err.Error())
	}
	return invalidClient(err.Error())
}

// hostOf returns a URL's host and port, in the form that people compare.
func hostOf(uri string) string {
	u, err := url.Parse(uri)
	if err != nil {
		return ""
	}
	return strings.TrimSuffix(strings.ToLower(u.Host), ":443")
}

// preregister checks Config.Clients and indexes it.
func preregister(list []cimd.Client) (map[string]cimd.Client, error) {
	byID := make(map[string]cimd.Client, len(list))
	var errs []error
	for i, c := range list {
		need := func(ok bool, problem string) {
			if !ok {
				errs = append(errs, fmt.Errorf("Config.Clients[%d] (%q): %s", i, c.ID, problem))
			}
		}
		hasKeys := c.JWKSURI != "" || len(c.JWKS) > 0
		switch {
		case len(c.AuthMethods) > 0:
		case hasKeys:
			c.AuthMethods = []string{methodPrivateKeyJWT}
		default:
			c.AuthMethods = []string{methodNone}
		}
		_, taken := byID[c.ID]
		need(c.ID != "" && !taken, "give it an ID of its own")
		need(len(c.RedirectURIs) > 0, "list its RedirectURIs")
		for _, uri := range c.RedirectURIs {
			err := redirect.Check(uri)
			need(err == nil, fmt.Sprintf("%q: %v", uri, err))
		}
		for _, method := range c.AuthMethods {
			need(method == methodNone || (method == methodPrivateKeyJWT && hasKeys),
				fmt.Sprintf("it cannot use %q: AuthMethods holds none, or private_key_jwt with JWKS or JWKSURI", method))
		}
		need(c.JWKSURI == "" || strings.HasPrefix(originOf(c.JWKSURI), "https:"), "JWKSURI must be an HTTPS URL")
		if len(c.JWKS) > 0 {
			err := checkKeySet(c)
			need(err == nil, fmt.Sprintf("JWKS must hold its public keys: %v", err))
		}
		byID[c.ID] = c
	}
	return byID, errors.Join(errs...)
}

func checkKeySet(c cimd.Client) error {
	resolver, err := cimd.New(cimd.Config{})
	if err == nil {
		_, err = resolver.Key(context.Background(), &cimd.Client{JWKS: c.JWKS}, "")
	}
	return err
}
