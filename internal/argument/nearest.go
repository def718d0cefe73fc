package argument

import (
	"fmt"
	"maps"
	"slices"

	"github.com/portico/portico/internal/text"
	"github.com/portico/portico/internal/tool"
)

// unknown says what may have been meant by a name that r does not declare.
func (r *rule) unknown(name string, isArgument bool) string {
	reason := "is not a known member"
	if isArgument {
		reason = "is not an argument of this tool"
		if body := r.members[tool.BodyArg]; body != nil && body.members[name] != nil {
			return fmt.Sprintf("%s; put it inside %s", reason, tool.BodyArg)
		}
	}
	if len(r.Properties) == 0 {
		return reason + "; there are none"
	}

	names := make([]string, len(r.Properties))
	for i, p := range r.Properties {
		names[i] = p.Name
	}
	names, near := text.Nearest(name, names)
	if near {
		return fmt.Sprintf("%s; did you mean %q?", reason, names[0])
	}
	if body := r.members[tool.BodyArg]; isArgument && body != nil && len(body.members) > 0 {
		if members, near := text.Nearest(name, slices.Sorted(maps.Keys(body.members))); near {
			return fmt.Sprintf("%s; did you mean %q, inside %s?", reason, members[0], tool.BodyArg)
		}
	}
	return fmt.Sprintf("%s; the valid names, nearest first, are %s", reason, text.Series(names, 400))
}
