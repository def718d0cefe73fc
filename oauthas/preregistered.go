package oauthas

import (
	"context"
	"fmt"
	"strings"

	"github.com/portico/portico/cimd"
	"github.com/portico/portico/internal/inproc"
	"github.com/portico/portico/internal/page"
	"github.com/portico/portico/internal/redirect"
	"github.com/portico/portico/internal/startup"
)

// listedClient returns the pre-registered client with the id.
func (s *Server) listedClient(ctx context.Context, id string) (*cimd.Client, bool) {
	c, ok := s.preregistered[id]
	if !ok && id == inproc.ClientID && inproc.HasClient(ctx) { // mcptest, in process
		return &cimd.Client{ID: id, Name: "mcptest", RedirectURIs: []string{inproc.RedirectURI},
			AuthMethods: []string{methodNone}}, true
	}
	return &c, ok
}

// preregister checks Config.Clients and indexes it.
func preregister(list []cimd.Client) (map[string]cimd.Client, error) {
	byID := make(map[string]cimd.Client, len(list))
	var faults startup.Faults
	for i, c := range list {
		need := func(ok bool, problem string) {
			if !ok {
				faults.Addf("Config.Clients[%d] (%q): %s", i, c.ID, problem)
			}
		}
		hasKeys := c.JWKSURI != "" || len(c.JWKS) > 0
		if len(c.AuthMethods) == 0 {
			c.AuthMethods = []string{methodNone}
			if hasKeys {
				c.AuthMethods = []string{methodPrivateKeyJWT}
			}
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
				fmt.Sprintf("it cannot use %q: AuthMethods holds none, or private_key_jwt with JWKS or JWKSURI",
					method))
		}
		need(c.JWKSURI == "" || strings.HasPrefix(page.OriginOf(c.JWKSURI), "https:"), "JWKSURI must be an HTTPS URL")
		if len(c.JWKS) > 0 {
			err := checkKeySet(c)
			need(err == nil, fmt.Sprintf("JWKS must hold its public keys: %v", err))
		}
		byID[c.ID] = c
	}
	return byID, faults.Err()
}

func checkKeySet(c cimd.Client) error {
	resolver, err := cimd.New(cimd.Config{})
	if err == nil {
		_, err = resolver.Key(context.Background(), &cimd.Client{JWKS: c.JWKS}, "")
	}
	return err
}
