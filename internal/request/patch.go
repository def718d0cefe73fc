package request

import (
	"slices"
	"strings"

	"github.com/portico/portico/internal/jsontree"
)

// isPatchOperation reports whether n is one operation of a JSON Patch.
func isPatchOperation(n *jsontree.Node) bool {
	return slices.Contains([]string{"add", "remove", "replace", "move", "copy", "test"}, n.Get("op").Str()) &&
		strings.HasPrefix(n.Get("path").Str(), "/")
}

// hasDirective reports whether n has, at any depth, a member that only a strategic merge patch gives a meaning.
func hasDirective(n jsontree.Node) bool {
	name, _, _ := strings.Cut(n.Name, "/")
	return slices.Contains([]string{"$patch", "$retainKeys", "$setElementOrder", "$deleteFromPrimitiveList"}, name) ||
		slices.ContainsFunc(n.Items, hasDirective)
}

// withoutRequest returns a strategic merge patch without the "$patch": "merge" that the model used to ask for
// one. Merging is the default, and Kubernetes refuses that directive.
func withoutRequest(n jsontree.Node) []byte {
	n.Items = slices.DeleteFunc(n.Items, func(m jsontree.Node) bool { return m.Name == "$patch" && m.Str() == "merge" })
	return n.AppendCompact(nil)
}
