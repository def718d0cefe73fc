package schema

import (
	"regexp"
	"slices"
	"strings"

	"github.com/portico/portico/internal/jsontree"
)

// isIntOrString reports whether n is Kubernetes's type for a value such as a port, where 8080 is a number and "8080"
// would be a name.
func isIntOrString(n *jsontree.Node) bool {
	return n.Get("format").Str() == "int-or-string" || n.Get("x-kubernetes-int-or-string").True()
}

var rawJSONName = regexp.MustCompile(
	`(?i)(raw_?message|raw_?json|json_?raw|^(datatypes|types)\.json(b|text)?|^jsontext\.value)$`)

// isRawJSON reports whether n is a Go type that holds any JSON, which a generator has described by the bytes it is
// made of.
func (r *Reader) isRawJSON(n *jsontree.Node) bool {
	if !r.OpenAPI || n.Get("type").Str() != "array" || n.Get("items").Get("type").Str() != "integer" {
		return false
	}
	goType := n.Get("x-go-type")
	names := []string{n.Name, n.Get("x-go-name").Str(), goType.Str(), goType.Get("type").Str()}
	return slices.ContainsFunc(names, rawJSONName.MatchString) || n.Get("x-go-package").Str() == "encoding/json" ||
		strings.Contains(n.Get("title").Str()+n.Get("description").Str(), "RawMessage is a raw encoded JSON value")
}
