package text

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

var separators = strings.NewReplacer("_", "", "-", "", " ", "", ".", "", "$", "", "[", "", "]", "")

// Fold gives one spelling to names that differ only in letter case and
// separators, such as page_size, pageSize and page[size].
func Fold(name string) string { return separators.Replace(strings.ToLower(name)) }

// Nearest returns names in order of likeness to sent, and reports whether the
// first is so like it that it was probably meant.
func Nearest(sent string, names []string) (sorted []string, near bool) {
	if len(names) == 0 {
		return nil, false
	}
	sent = Fold(Clip(sent, 64))
	distance := make(map[string]int, len(names))
	for _, name := range names {
		valid := Fold(name)
		d := levenshtein.ComputeDistance(sent, valid)
		if min(len(sent), len(valid)) > 1 && (strings.Contains(sent, valid) || strings.Contains(valid, sent)) {
			d = min(d, 2) // "issue_id" for "id"
		}
		distance[name] = d
	}
	sorted = slices.Clone(names)
	slices.SortStableFunc(sorted, func(a, b string) int { return distance[a] - distance[b] })
	d := distance[sorted[0]]
	return sorted, d <= max(2, len(sent)/3) && d < len(sent)
}
