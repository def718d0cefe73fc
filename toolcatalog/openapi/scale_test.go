package openapi_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
)

// series writes format n times, with %[1]d as the count so far and %[2]d as the next.
func series(n int, format string) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, format+"%.0[3]s,", i, i+1, "")
	}
	return strings.TrimSuffix(b.String(), ",")
}

func TestWorkGrowsWithTheDocument(t *testing.T) {
	const base = `"B":{"discriminator":{"propertyName":"k"}`
	for name, schemas := range map[string]func(n int) string{
		"subtypes of a wide type": func(n int) string {
			return `"R":{"$ref":"#/definitions/B"},` + base + `,"properties":{` + series(n, `"%[1]d":{}`) + `}},` + series(n, `"%[1]d":{"allOf":[{"$ref":"#/definitions/B"}]}`)
		},
		"a chain of subtypes, each used": func(n int) string {
			return `"R":{"properties":{` + series(n, `"%[1]d":{"$ref":"#/definitions/%[1]d"}`) + `}},"0":{"discriminator":"k"},` +
				series(n, `"%[2]d":{"allOf":[{"$ref":"#/definitions/%[1]d"}]}`)
		},
		"one long enum, often described": func(n int) string {
			return `"R":{"properties":{` + series(n/8, `"%[1]d":{"$ref":"#/definitions/E","description":"d"}`) + `}},"E":{"type":"integer","enum":[` + series(4*n, `%[1]d`) + `]}`
		},
	} {
		allocated := func(n int) float64 {
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			set, _ := load(t, `{"swagger":"2.0","paths":{"/a":{"post":{"parameters":[{"in":"body","schema":{"$ref":"#/definitions/R"}}]}}},"definitions":{`+schemas(n)+`}}`, all)
			input(set.Tools[0])
			runtime.ReadMemStats(&after)
			return float64(after.TotalAlloc - before.TotalAlloc)
		}
		if growth := allocated(2200) / allocated(1100); growth > 3 {
			t.Errorf("%s: twice the document allocates %.1f times as much", name, growth)
		}
	}
}
