package apidoc

import (
	"cmp"
	"errors"
	"slices"

	"github.com/portico/portico/internal/schema"
	"github.com/portico/portico/internal/tool"
)

// queryString returns the arguments for a parameter that is the whole query: one
// for each of its members, or one object if it lists none.
func (d *Document) queryString(p parameter) ([]tool.Param, error) {
	exploded := tool.Encoding{Style: tool.Form, Explode: true}
	param := d.param(p)
	whole, forms := d.cleaner.Flat(param.Schema), d.contents(p.node)
	if len(forms) > 0 && essence(forms[0].name) != formType || whole.Types != 0 && whole.Types&schema.Object == 0 {
		if param.Required { // a call without it could act on every record
			return nil, errors.New("it needs a query string that is not a form, which a tool cannot send")
		}
		d.flaw(p.node, "a query string that is not a form is left out")
		return nil, nil
	}
	if len(whole.Properties) == 0 {
		whole.Types = schema.Object
		return []tool.Param{{Name: cmp.Or(p.name, "query"), In: tool.InQuery, Required: param.Required,
			Schema: whole, Encoding: exploded}}, nil
	}

	var parts map[string]tool.Encoding
	if len(forms) > 0 {
		parts = d.parts(forms[0].encoding)
	}
	var params []tool.Param
	for _, member := range whole.Properties {
		if d.isSecret(member.Name, "query") {
			continue
		}
		encoding, ok := parts[member.Name]
		if !ok {
			encoding = exploded
		}
		params = append(params, tool.Param{
			Name: member.Name, In: tool.InQuery, Schema: member.Schema,
			Required: slices.Contains(whole.Required, member.Name),
			PageSize: tool.IsPageSize(member.Name), Encoding: encoding,
		})
	}
	return params, nil
}
