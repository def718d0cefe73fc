package oauthas

import (
	"context"
	"fmt"
	"slices"

	"github.com/portico/portico/cimd"
	"github.com/portico/portico/internal/inproc"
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

// preregister checks Config.Clients and indexes it. With enterprise sign-in, a client may have no use for a redirect.
func preregister(list []cimd.Client, enterprise bool) (map[string]cimd.Client, error) {
	byID := make(map[string]cimd.Client, len(list))
	var faults startup.Faults
	for i, c := range list {
		need := func(ok bool, problem string) {
			if !ok {
				faults.Addf("Config.Clients[%d] (%q): %s", i, c.ID, problem)
			}
		}
		_, taken := byID[c.ID]
		need(c.ID != "" && !taken, "give it an ID of its own")
		need(len(c.RedirectURIs) > 0 || enterprise, "list its RedirectURIs")
		for _, uri := range c.RedirectURIs {
			err := redirect.Check(uri)
			need(err == nil, fmt.Sprintf("%q: %v", uri, err))
		}
		for _, problem := range keyProblems(c.JWKSURI, c.JWKS) {
			need(false, problem)
		}
		for _, hash := range c.SecretHashes { // which is not repeated, since it may be the secret itself
			need(secretHashSyntax.MatchString(hash),
				"SecretHashes must hold what oauthas.HashSecret makes of a secret of at least 32 bytes")
		}
		possible := methodsOf(c)
		for _, method := range c.AuthMethods {
			need(method == methodNone || slices.Contains(possible, method),
				fmt.Sprintf("it cannot use %q: AuthMethods holds none, private_key_jwt with JWKS or JWKSURI, "+
					"or client_secret_basic with SecretHashes", method))
		}
		if len(c.AuthMethods) == 0 {
			c.AuthMethods = possible
		}
		takesSecret := slices.Contains(c.AuthMethods, methodSecretBasic) ||
			slices.Contains(c.AuthMethods, methodSecretPost)
		need(takesSecret || len(c.SecretHashes) == 0, "it has SecretHashes: add client_secret_basic to AuthMethods")
		byID[c.ID] = c
	}
	return byID, faults.Err()
}

// methodsOf returns the methods for which c has credentials, or none.
func methodsOf(c cimd.Client) (methods []string) {
	if c.JWKSURI != "" || len(c.JWKS) > 0 {
		methods = append(methods, methodPrivateKeyJWT)
	}
	if len(c.SecretHashes) > 0 {
		methods = append(methods, methodSecretBasic, methodSecretPost)
	}
	if len(methods) == 0 {
		return []string{methodNone}
	}
	return methods
}

// keyProblems checks the settings JWKSURI and JWKS, of a client or a provider, without the network.
func keyProblems(uri string, jwks []byte) (problems []string) {
	if err := cimd.CheckKeys(&cimd.Client{JWKSURI: uri}); uri != "" && err != nil {
		problems = append(problems, fmt.Sprintf("JWKSURI must be an HTTPS URL with a path: %v", err))
	}
	if err := cimd.CheckKeys(&cimd.Client{JWKS: jwks}); len(jwks) > 0 && err != nil {
		problems = append(problems, fmt.Sprintf("JWKS must hold its public keys: %v", err))
	}
	return problems
}
