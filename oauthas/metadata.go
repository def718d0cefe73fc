package oauthas

import (
	"net/http"
	"slices"

	"github.com/portico/portico/cimd"
	"github.com/portico/portico/internal/site"
)

func (s *Server) endpointURL(at site.Site, path string) string {
	return at.URL + s.config.Prefix + path
}

// metadata serves the server's description (RFC 8414).
func (s *Server) metadata(w http.ResponseWriter, _ *http.Request, at site.Site) error {
	authMethods := []string{methodNone, methodPrivateKeyJWT}
	if slices.ContainsFunc(s.config.Clients, func(c cimd.Client) bool { return len(c.SecretHashes) > 0 }) {
		authMethods = append(authMethods, methodSecretBasic, methodSecretPost)
	}
	document := map[string]any{
		"issuer":                                at.URL,
		"authorization_endpoint":                s.endpointURL(at, authorizePath),
		"token_endpoint":                        s.endpointURL(at, tokenPath),
		"revocation_endpoint":                   s.endpointURL(at, revokePath),
		"scopes_supported":                      ReadWrite.scopes(),
		"response_types_supported":              []string{"code"},
		"response_modes_supported":              []string{"query"},
		"grant_types_supported":                 s.grantTypes(),
		"code_challenge_methods_supported":      []string{"S256"},
		"client_id_metadata_document_supported": !s.config.Offline,

		"authorization_response_iss_parameter_supported":        true,
		"token_endpoint_auth_methods_supported":                 authMethods,
		"token_endpoint_auth_signing_alg_values_supported":      assertionAlgorithms,
		"revocation_endpoint_auth_methods_supported":            authMethods,
		"revocation_endpoint_auth_signing_alg_values_supported": assertionAlgorithms,
	}
	if s.config.Registration {
		document["registration_endpoint"] = s.endpointURL(at, registerPath)
	}
	if s.enterprise != nil {
		document["authorization_grant_profiles_supported"] = []string{idJAGProfile}
	}
	site.JSON(w, http.StatusOK, document)
	return nil
}
