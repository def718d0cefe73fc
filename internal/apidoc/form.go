package apidoc

import (
	"slices"

	"github.com/portico/portico/internal/jsontree"
	"github.com/portico/portico/internal/schema"
	"github.com/portico/portico/internal/tool"
)

// parts reads an encoding object, if there is one.
func (d *Document) parts(encodings *node) map[string]tool.Encoding {
	parts := map[string]tool.Encoding{}
	for n := range encodings.Members() {
		e := d.encoding(n, "formdata")
		// With any of these three, OpenAPI ignores contentType.
		if n.Get("style") == nil && n.Get("explode") == nil && n.Get("allowReserved") == nil {
			e.Style = ""
			if types := n.Get("contentType").Str(); wellFormed(essence(types)) {
				e.MediaType = types
			}
		}
		parts[n.Name] = e
	}
	return parts
}

// form returns the Param for a form or multipart body.
func (d *Document) form(s *schema.Schema, mediaType string, encodings *node) tool.Param {
	p := tool.Param{Encoding: tool.Encoding{MediaType: mediaType}, Parts: d.parts(encodings)}
	p.Schema = d.cleaner.Flat(s)
	p.Schema.Types = schema.Object
	if mediaType == multipartType {
		d.markFiles(p.Schema, p.Parts)
		p.Schema.AnyOf = slices.Clone(p.Schema.AnyOf)
		for i, choice := range p.Schema.AnyOf {
			p.Schema.AnyOf[i] = d.cleaner.Flat(choice)
			d.markFiles(p.Schema.AnyOf[i], p.Parts)
		}
	}
	return p
}

// markFiles reshapes the members of flat that are files, and notes them in parts.
func (d *Document) markFiles(flat *schema.Schema, parts map[string]tool.Encoding) {
	flat.Properties = slices.Clone(flat.Properties)
	for i, member := range flat.Properties {
		if file := d.asFile(member.Schema, parts[member.Name].MediaType); file != nil {
			flat.Properties[i].Schema = file
			parts[member.Name] = tool.Encoding{MediaType: parts[member.Name].MediaType, File: true}
		}
	}
}

// asFile returns the schema by which a model sends s, if that is a file or a list
// of them. Since OpenAPI 3.1 the part's media type, or its lack of a type, may be all that says so.
func (d *Document) asFile(s *schema.Schema, mediaType string) *schema.Schema {
	opaque := !isAny(mediaType) && !isText(mediaType) && essence(mediaType) != formType
	isFile := func(flat *schema.Schema) bool {
		untyped := d.untypedIsFile && mediaType == "" && flat.Types == 0 && flat.AnyOf == nil && flat.Format == "" &&
			flat.ContentEncoding == "" && flat.Default == nil
		return isBinary(flat) || untyped || opaque && flat.Types&^schema.String == 0 && flat.Format == "" &&
			flat.ContentEncoding == ""
	}
	flat := d.cleaner.Flat(s)
	switch {
	case flat.ReadOnly:
		return nil
	case isFile(flat):
		return tool.FileSchema(flat.Description)
	case flat.Items != nil && isFile(d.cleaner.Flat(flat.Items)):
		flat.Items, flat.Default = tool.FileSchema(""), nil
		return flat
	default:
		return nil
	}
}

// formData gathers Swagger 2.0's formData parameters into one body.
func (op *Operation) formData(fields []parameter) tool.Param {
	d := op.doc
	s := &schema.Schema{Types: schema.Object, Closed: true}
	parts := map[string]tool.Encoding{}
	var defaults []jsontree.Node
	consumes := func(want string) bool {
		return slices.ContainsFunc(op.mediaTypes("consumes"), func(name string) bool { return essence(name) == want })
	}
	multipart := consumes(multipartType) && !consumes(formType)
	for _, field := range fields {
		member := d.param(field)
		s.Properties = append(s.Properties, schema.Property{Name: field.name, Schema: member.Schema})
		d.sendDefault(&member)
		if value, err := jsontree.Parse(member.Default, 0); err == nil {
			value.Name = field.name
			defaults = append(defaults, value)
		} else if member.Required {
			s.Required = append(s.Required, field.name)
		}
		parts[field.name] = member.Encoding
		multipart = multipart || d.asFile(member.Schema, "") != nil
	}
	p := tool.Param{Name: tool.BodyArg, In: tool.InBody, Required: s.Required != nil, Schema: s, Parts: parts,
		Encoding: tool.Encoding{MediaType: formType}}
	if defaults != nil {
		p.MemberDefaults = &tool.Defaults{Members: defaults}
	}
	if defaults != nil && !p.Required {
		p.Default = []byte("{}")
	}
	if multipart {
		p.MediaType = multipartType
		d.markFiles(s, parts)
	}
	return p
}
