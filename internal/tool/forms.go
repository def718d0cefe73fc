package tool

import (
	"regexp"

	"github.com/portico/portico/internal/text"
)

// MethodQuery is the safe method that has a body.
const MethodQuery = "QUERY"

// IsJSONPatch reports whether a content type is that of a JSON Patch.
func IsJSONPatch(contentType string) bool {
	return Essence(contentType) == "application/json-patch+json"
}

// IsStrategicPatch reports whether a content type is that of Kubernetes's strategic merge patch.
func IsStrategicPatch(contentType string) bool {
	return Essence(contentType) == "application/strategic-merge-patch+json"
}

var credentialCookie = regexp.MustCompile(`token|secret|passw|credential|sess|csrf|xsrf|jwt|` +
	`auth($|[^o]|ori[sz])|login|remember|saml|oidc|sso$|identity|ticket|antiforgery|` +
	`key$|sid$|^(user|userid|username|uid|role|admin|isadmin)$`)

// IsCredentialCookie reports whether a cookie of this name may say who the caller is.
func IsCredentialCookie(name string) bool {
	return IsCredentialHeader(name) || credentialCookie.MatchString(text.Fold(name))
}

// keepFirstForm drops all but the first form of a body. That is needed when a setting applies to one of its
// members, since another form, such as a JSON Patch, could reach the member by another name.
func (p *Param) keepFirstForm() {
	if p.Forms != nil {
		p.Schema, p.Forms = p.Forms[0].Schema, nil
	}
}
