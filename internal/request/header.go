package request

import (
	"slices"
	"strings"
	"unicode"

	"github.com/portico/portico/internal/jsontree"
	"github.com/portico/portico/internal/tool"
)

const jsonType = "application/json"

func (c *call) setHeader(p *tool.Param, n jsontree.Node) {
	if isBlank(n) && !tool.IsJSONType(p.MediaType) {
		c.omit(p, p.Arg, n)
		return
	}
	value := c.expand(p, n)
	if hasControl(value) {
		c.refuse(p, p.Arg, "is sent as a header, so it must not contain a line break or other control character")
	}
	c.request.Header.Set(p.Name, strings.Trim(value, " \t")) // as it would be off the wire
}

func hasControl(s string) bool {
	return strings.ContainsFunc(s, func(r rune) bool { return r != '\t' && unicode.IsControl(r) })
}

// accept returns the Accept header. It prefers JSON if the tool declares it, and allows the tool's
// other types.
func accept(out tool.Output) string {
	types := out.MediaTypes
	if len(types) == 0 {
		if out.Schema != nil || out.NoContent {
			return jsonType
		}
		return jsonType + ", */*;q=0.5"
	}
	best := slices.IndexFunc(types, func(t string) bool { return tool.Essence(t) == jsonType })
	if best < 0 {
		best = slices.IndexFunc(types, tool.IsJSONType)
	}
	if best < 0 {
		return strings.Join(types, ", ")
	}
	ranked := []string{types[best]}
	for _, t := range types {
		if !tool.IsJSONType(t) { // another JSON type may have another shape than the output schema's
			ranked = append(ranked, t+";q=0.5")
		}
	}
	return strings.Join(ranked, ", ")
}
