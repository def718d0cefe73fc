package argument

import (
	"slices"

	"github.com/portico/portico/internal/jsontree"
)

// schedulingArg is an argument that Gemini CLI adds to every tool for its own use, and then forwards.
const schedulingArg = "wait_for_previous"

// dropClientArgument returns sent and the sources of its members without the argument that is meant for the client
// alone. A tool that has an argument of that name keeps it.
func (r *rule) dropClientArgument(sent jsontree.Node, sources [][]byte) (jsontree.Node, [][]byte) {
	i := slices.IndexFunc(sent.Items, func(arg jsontree.Node) bool { return arg.Name == schedulingArg })
	if i < 0 || r.members[schedulingArg] != nil {
		return sent, sources
	}
	sent.Items = slices.Delete(sent.Items, i, i+1)
	return sent, slices.Delete(sources, i, i+1)
}
