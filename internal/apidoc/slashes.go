package apidoc

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/portico/portico/internal/jsontree"
	"github.com/portico/portico/internal/route"
	"github.com/portico/portico/internal/tool"
)

// slashMarks are the values of "slashes" in a path parameter's x-mcp.
var slashMarks = map[string]route.Slashes{
	"true": route.SlashesEncoded, "segments": route.SlashesSegments, "false": route.SlashesRefused,
}

// mark returns the parameter's x-mcp extension, in any letter case, or nil. One beside a $ref comes first.
func (p parameter) mark() *node { return markOf(p.entry, p.node) }

// checkMarks refuses a path parameter's x-mcp that is misspelt, since it would silently do nothing.
func checkMarks(declared []parameter) error {
	for _, p := range declared {
		mark := p.mark()
		if p.in != "path" || mark == nil {
			continue
		}
		valid := mark.Is(jsontree.Object)
		for n := range mark.Members() {
			valid = valid && n.Name == "slashes" && slashMarks[n.Text] != route.SlashesUnsaid
		}
		if !valid {
			return fmt.Errorf("the x-mcp of parameter %q is invalid; write {slashes: true} to send a slash as %%2F, "+
				"{slashes: segments} to send it as it is, or {slashes: false}", p.name)
		}
	}
	return nil
}

// slashes reads what a path parameter says of slashes, apart from what its schema's keywords show.
func (d *Document) slashes(p parameter) route.Slashes {
	if n := p.mark().Get("slashes"); n != nil {
		return slashMarks[n.Text]
	}
	if p.Get("x-multi-segment").True() || d.exampleHasSlash(p.node) || d.exampleHasSlash(d.lookup(p.Get("schema"))) {
		return route.SlashesEncoded
	}
	return route.SlashesUnsaid
}

// exampleHasSlash looks at the examples of a parameter or a schema.
func (d *Document) exampleHasSlash(holder *node) bool {
	examples := []*node{holder.Get("example"), holder.Get("x-example")}
	examples = slices.AppendSeq(examples, holder.Get("examples").Elements())
	for named := range holder.Get("examples").Members() {
		named = d.lookup(named)
		examples = append(examples, named.Get("value"), named.Get("dataValue"), named.Get("serializedValue"))
	}
	return slices.ContainsFunc(examples, func(n *node) bool {
		return strings.Contains(n.Str(), "/") || strings.Contains(strings.ToUpper(n.Str()), "%2F")
	})
}

// notes returns what the guards of other routes need to know of these path parameters.
func (d *Document) notes(params []tool.Param) *route.Notes {
	notes := &route.Notes{Enums: map[string][]string{}}
	for _, p := range params {
		if p.Slashes.Allowed() || p.Slashes == route.SlashesUnsaid && p.Schema.ShowsSlash() {
			notes.Slashes = append(notes.Slashes, p.Name)
		}
		if p.Style != tool.Simple || p.MediaType != "" {
			continue
		}
		for _, raw := range d.cleaner.Flat(p.Schema).Enum {
			member := string(raw)
			_ = json.Unmarshal(raw, &member) // a number stays as it is written
			notes.Enums[p.Name] = append(notes.Enums[p.Name], member)
		}
	}
	return notes
}
