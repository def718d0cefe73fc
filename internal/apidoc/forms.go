package apidoc

import (
	"cmp"
	"net/http"
	"slices"

	"github.com/portico/portico/internal/schema"
	"github.com/portico/portico/internal/tool"
)

// maxForms bounds the forms of one body that a model chooses among.
const maxForms = 8

// bodyOf returns the Param for a body that the API takes in these forms, which are in order of rank. A form
// after the first is kept only if a value can be recognised as meant for it.
func (op *Operation) bodyOf(all []media) tool.Param {
	d := op.doc
	var forms []tool.Param
	add := func(p tool.Param) {
		flat := d.cleaner.Flat(p.Schema)
		alike := func(other tool.Param) bool { return !tellsApart(d.cleaner.Flat(other.Schema), flat) }
		if len(forms) < maxForms && !slices.ContainsFunc(forms, alike) {
			forms = append(forms, p)
		}
	}
	patch, hasPatch := op.jsonPatch(all)
	for _, m := range all {
		if hasPatch && tool.IsJSONPatch(m.name) && (len(all) > 1 || d.isPatchList(m)) {
			continue
		}
		if hasPatch && d.isPatchList(m) { // the same list under a plain type, which ASP.NET would not read
			continue
		}
		if p := d.bodyParam(m); len(forms) == 0 || d.standsAlone(m, p) {
			add(p)
		}
	}
	if hasPatch {
		forms = append(forms, patch)
	}
	strategic, hasStrategic := d.strategicPatch(all, forms)
	if len(forms) == 1 && !hasStrategic {
		return forms[0]
	}
	p := forms[0]
	p.Forms, p.Schema = forms, &schema.Schema{}
	for i, form := range forms {
		about := "Sent as " + form.MediaType + ". "
		if i == 0 && hasStrategic {
			about += aboutStrategic
		}
		p.Schema.AnyOf = append(p.Schema.AnyOf, described(form.Schema, about+d.cleaner.Flat(form.Schema).Description))
	}
	if len(forms) == 1 {
		p.Schema = p.Schema.AnyOf[0]
	}
	if hasStrategic {
		p.Forms = append(p.Forms, strategic)
	}
	return p
}

const aboutStrategic = `A list in it replaces the whole list. To merge lists such as containers by key, add the ` +
	`member "$patch": "merge", which makes it a strategic merge patch. `

// strategicPatch returns the form for a strategic merge patch, if the operation takes one beside the chosen forms.
// Only a directive in the value tells it from the first of them, whose schema it shares.
func (d *Document) strategicPatch(all []media, chosen []tool.Param) (tool.Param, bool) {
	i := slices.IndexFunc(all, func(m media) bool { return tool.IsStrategicPatch(m.name) })
	if i < 0 || slices.ContainsFunc(chosen, func(p tool.Param) bool { return tool.IsStrategicPatch(p.MediaType) }) {
		return tool.Param{}, false
	}
	return d.bodyParam(all[i]), true
}

// standsAlone reports whether the form m, which p describes, has a schema of its own. XML that shares the schema of
// JSON does not.
func (d *Document) standsAlone(m media, p tool.Param) bool {
	declared := d.cleaner.Flat(d.schemaOf(m))
	if p.File {
		return isBinary(declared)
	}
	return declared.Types != 0 && declared.Types&^schema.Null == d.cleaner.Flat(p.Schema).Types&^schema.Null
}

// tellsApart reports whether some value matches the flat schema later and clearly does not match
// earlier.
func tellsApart(earlier, later *schema.Schema) bool {
	if earlier.Types == 0 {
		return false
	}
	if later.Types&^schema.Null&^earlier.Types != 0 {
		return true
	}
	return len(earlier.Properties) > 0 &&
		slices.ContainsFunc(later.Properties, func(p schema.Property) bool { return earlier.Property(p.Name) == nil })
}

// jsonPatch returns the form for a JSON Patch, if the operation really takes one. ASP.NET lists that type for every
// body, and Kubernetes describes it as an object.
func (op *Operation) jsonPatch(all []media) (tool.Param, bool) {
	d := op.doc
	i := slices.IndexFunc(all, func(m media) bool { return tool.IsJSONPatch(m.name) })
	if i < 0 {
		return tool.Param{}, false
	}
	if d.isPatchList(all[i]) {
		return d.bodyParam(all[i]), true
	}
	flat := d.cleaner.Flat(d.schemaOf(all[i]))
	plainToo := slices.ContainsFunc(all, func(m media) bool { return essence(m.name) == jsonType })
	if op.Method != http.MethodPatch || flat.Types&schema.Array != 0 || plainToo && len(flat.Properties) > 0 {
		return tool.Param{}, false
	}
	return tool.Param{Schema: patchSchema, Encoding: tool.Encoding{MediaType: essence(all[i].name)}}, true
}

// isPatchList reports whether m is described as a list of patch operations.
func (d *Document) isPatchList(m media) bool {
	flat := d.cleaner.Flat(d.schemaOf(m))
	if flat.Types&^schema.Null != schema.Array {
		return false
	}
	item := d.cleaner.Flat(flat.Items)
	return item.Property("op") != nil || tool.IsJSONPatch(m.name) && len(item.Properties) == 0 &&
		cmp.Or(item.Types, schema.Object) == schema.Object
}

// patchSchema describes a JSON Patch (RFC 6902).
var patchSchema = &schema.Schema{
	Types: schema.Array, Description: "A JSON Patch: operations that are applied in order.",
	Items: &schema.Schema{
		Types: schema.Object, Required: []string{"op", "path"},
		Properties: []schema.Property{
			{Name: "op", Schema: &schema.Schema{Types: schema.String,
				Description: "add, remove, replace, move, copy or test."}},
			{Name: "path", Schema: &schema.Schema{Types: schema.String,
				Description: "A JSON pointer, such as /a/0/b."}},
			{Name: "from", Schema: &schema.Schema{Types: schema.String,
				Description: "A JSON pointer, for move and copy."}},
			{Name: "value", Schema: &schema.Schema{Description: "For add, replace and test."}},
		},
	},
}

// schemaOf returns the schema of the whole of a body. With only an itemSchema, that is a list.
func (d *Document) schemaOf(m media) *schema.Schema {
	s := d.reader.Read(m.schema)
	if m.item == nil || !tool.IsSequenceType(m.name) {
		return s
	}
	return &schema.Schema{AllOf: []*schema.Schema{s}, Types: schema.Array, Items: d.reader.Read(m.item)}
}
