package apidoc

import (
	"maps"
	"slices"
	"strings"

	"github.com/portico/portico/internal/schema"
	"github.com/portico/portico/internal/tool"
)

// isSecret reports whether a security scheme names the parameter. A name such as
// api_key is a credential wherever it goes; one such as key, only where its scheme says.
func (d *Document) isSecret(name, in string) bool {
	if in == "formdata" {
		in = "query" // servers read the two as one
	}
	return slices.ContainsFunc(d.secrets[strings.ToLower(name)], func(place string) bool {
		return place == in || place == "" || tool.IsCredentialHeader(name)
	})
}

// querySecrets returns the credentials that the members of an object must not pose as.
func (d *Document) querySecrets() []tool.Param {
	var params []tool.Param
	for _, name := range slices.Sorted(maps.Keys(d.secrets)) {
		if name != "" && slices.Contains(d.secrets[name], "query") {
			params = append(params, tool.Param{Name: name, In: tool.InQuery,
				Schema: &schema.Schema{Types: schema.String}})
		}
	}
	return params
}
