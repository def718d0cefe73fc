package request

import (
	"encoding/json"
	"slices"

	"github.com/portico/portico/internal/jsontree"
	"github.com/portico/portico/internal/schema"
	"github.com/portico/portico/internal/tool"
)

// A bodyForm is one of the media types that a body can be sent in.
type bodyForm struct {
	param tool.Param     // the body's, with this form's schema and encoding
	flat  *schema.Schema // that schema's top level
}

func bodyForms(t *tool.Tool) (forms []bodyForm) {
	for _, p := range t.Params {
		for _, form := range p.Forms {
			p.Schema, p.Encoding, p.Parts = form.Schema, form.Encoding, form.Parts
			forms = append(forms, bodyForm{p, schema.NewCleaner().Flat(form.Schema)})
		}
	}
	return forms
}

// chooseForm returns the first of the forms that fit the value best, and the value to send in it.
func (c *call) chooseForm(p *tool.Param, raw json.RawMessage) (*tool.Param, json.RawMessage) {
	n, _ := jsontree.Parse(raw, 0) // a fault is found again when the value is written
	if form := c.formOf(tool.IsStrategicPatch); form != nil && n.Kind == jsontree.Object && hasDirective(n) {
		return &form.param, withoutRequest(n)
	}
	// As a merge patch it would change nothing, and succeed.
	if isPatchOperation(&n) && c.formOf(tool.IsJSONPatch) != nil && c.forms[0].flat.Property("op") == nil {
		c.refuse(p, p.Arg, "is one operation of a JSON Patch; put it in a list")
	}
	kind := schema.TypeOf(raw)
	best, least := p, -1
	for i := range c.forms {
		form := &c.forms[i]
		if !form.flat.Types.Allows(kind) {
			continue
		}
		if misfits := form.misfits(&n); least < 0 || misfits < least {
			best, least = &form.param, misfits
		}
	}
	return best, raw
}

func (c *call) formOf(isType func(string) bool) *bodyForm {
	for i := range c.forms {
		if isType(c.forms[i].param.MediaType) {
			return &c.forms[i]
		}
	}
	return nil
}

// misfits scores how badly n fits this form. Missing required members count most, and undeclared members count
// less. A list is taken for a JSON Patch unless another form accepts it and its items are not patch operations.
func (f *bodyForm) misfits(n *jsontree.Node) int {
	if n.Kind == jsontree.Array {
		isPatch := !slices.ContainsFunc(n.Items, func(item jsontree.Node) bool { return item.Get("op") == nil })
		if isPatch != tool.IsJSONPatch(f.param.MediaType) {
			return 1
		}
		return 0
	}
	count := 0
	for _, name := range f.flat.Required {
		if n.Get(name) == nil {
			count += len(n.Items) + 1
		}
	}
	for member := range n.Members() {
		if f.flat.Property(member.Name) == nil {
			count++
		}
	}
	return count
}
