package apidoc

import (
	"regexp"
	"slices"
	"strings"

	"github.com/portico/portico/internal/schema"
	"github.com/portico/portico/internal/tool"
)

var keyType = regexp.MustCompile(`^([^\[\]]+)\[(?:string|integer|boolean|bool|u?int(?:32|64))\]$`)

// gatewayMap turns the query parameter by which a gRPC gateway describes a map into an object. It is named like
// labels[string], or has a description that says so.
func (d *Document) gatewayMap(p tool.Param, declared []parameter) tool.Param {
	flat := d.cleaner.Flat(p.Schema)
	name, match := p.Name, keyType.FindStringSubmatch(p.Name)
	if match != nil {
		name = match[1]
	}
	sibling := func(other parameter) bool {
		stem, _, _ := strings.Cut(other.name, "[")
		return other.in == "query" && other.name != p.Name && stem == name
	}
	saysSo := strings.Contains(flat.Description, "request variable of the map type")
	if p.In != tool.InQuery || match == nil && !saysSo || flat.Types&schema.Object != 0 ||
		slices.ContainsFunc(declared, sibling) {
		return p
	}
	value := *flat
	value.Description, value.Default = "", nil
	p.Name, p.Encoding = name, tool.Encoding{Style: tool.DeepObject, Explode: true}
	p.Schema = &schema.Schema{Types: schema.Object, Description: flat.Description, AdditionalProperties: &value}
	return p
}

// sendDefault lets the model leave out a required parameter that has a default, unless that breaks its own schema.
func (d *Document) sendDefault(p *tool.Param) {
	flat := d.cleaner.Flat(p.Schema)
	if p.Required && flat.Default != nil && schema.Validate(flat, flat.Default) == nil {
		p.SendDefault()
	}
}
