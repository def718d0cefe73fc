package search_test

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/portico/portico/toolcatalog"
)

// plainBM25 is Okapi BM25 over each tool's name and description, with words
// split at anything but a letter or digit. It returns the top five.
func plainBM25(tools []toolcatalog.ToolInfo) func(query string) []string {
	const k1, b = 1.5, 0.75
	word := regexp.MustCompile(`[a-z0-9]+`)
	counts := map[string]map[int]float64{}
	lengths, mean := make([]float64, len(tools)), 0.0
	for i, tool := range tools {
		for _, w := range word.FindAllString(strings.ToLower(tool.Name+" "+tool.Description), -1) {
			if counts[w] == nil {
				counts[w] = map[int]float64{}
			}
			counts[w][i]++
			lengths[i]++
		}
		mean += lengths[i] / float64(len(tools))
	}
	return func(query string) []string {
		scores := map[string]float64{}
		for _, w := range word.FindAllString(strings.ToLower(query), -1) {
			having := float64(len(counts[w]))
			idf := math.Log(1 + (float64(len(tools))-having+0.5)/(having+0.5))
			for i, n := range counts[w] {
				scores[tools[i].Name] += idf * n * (k1 + 1) / (n + k1*(1-b+b*lengths[i]/mean))
			}
		}
		var names []string
		for name := range scores {
			names = append(names, name)
		}
		slices.SortFunc(names, func(x, y string) int {
			return cmp.Or(cmp.Compare(scores[y], scores[x]), cmp.Compare(x, y))
		})
		return names[:min(5, len(names))]
	}
}
