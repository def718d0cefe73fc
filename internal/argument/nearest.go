package argument

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/portico/portico/internal/mistake"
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

	sent := letters(mistake.Clip(name, 64))
	names, distance := make([]string, len(r.Properties)), map[string]int{}
	for i, p := range r.Properties {
		valid := letters(p.Name)
		d := levenshtein.ComputeDistance(sent, valid)
		if min(len(sent), len(valid)) > 1 && (strings.Contains(sent, valid) || strings.Contains(valid, sent)) {
			d = min(d, 2) // "issue_id" for "id"
		}
		names[i], distance[p.Name] = p.Name, d
	}
	slices.SortStableFunc(names, func(a, b string) int { return distance[a] - distance[b] })
	if d := distance[names[0]]; d <= max(2, len(sent)/3) && d < len(sent) {
		return fmt.Sprintf("%s; did you mean %q?", reason, names[0])
	}
	return fmt.Sprintf("%s; the valid names, nearest first, are %s", reason, mistake.Series(names, 400))
}

var separators = strings.NewReplacer("_", "", "-", "", " ", "", ".", "")

// letters makes page_size and pageSize the same.
func letters(name string) string { return separators.Replace(strings.ToLower(name)) }
